//! Cancellation by the clock, which the engine does not read.

use std::time::Instant;

use crate::Cancel;

pub trait Deadline {
    /// The same flag, ignored for a while. Under a stream of new requests, short work then still finishes.
    #[cfg(feature = "gui")]
    fn after(&self, grace: std::time::Duration) -> Cancel;

    /// The same flag, which also counts as raised once so many `seconds` have passed.
    fn within(&self, seconds: f64) -> Cancel;
}

impl Deadline for Cancel {
    #[cfg(feature = "gui")]
    fn after(&self, grace: std::time::Duration) -> Cancel {
        let started = Instant::now();
        self.with_rule(move |is_raised| is_raised && started.elapsed() >= grace)
    }

    fn within(&self, seconds: f64) -> Cancel {
        let started = Instant::now();
        self.with_rule(move |is_raised| is_raised || started.elapsed().as_secs_f64() >= seconds)
    }
}
