//! Cancellation that depends on time. It is here because the engine never reads a clock.

use std::time::Instant;

use crate::Cancel;

pub trait Deadline {
    /// A copy of the flag that is ignored until `grace` has passed. This lets short work finish even while new requests
    /// keep cancelling it.
    #[cfg(feature = "gui")]
    fn after(&self, grace: std::time::Duration) -> Cancel;

    /// A copy of the flag that also counts as raised once `seconds` have passed.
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
