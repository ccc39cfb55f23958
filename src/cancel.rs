//! A flag that stops long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Clones share one flag. Work that sees it raised ends with [`Error::Cancelled`] and changes nothing.
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    raised: Arc<AtomicBool>,
    ignored_until: Option<Instant>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// Asks the work to stop.
    pub fn raise(&self) {
        self.raised.store(true, Ordering::SeqCst);
    }

    /// Lets work run again.
    pub(crate) fn lower(&self) {
        self.raised.store(false, Ordering::SeqCst);
    }

    /// The same flag, ignored for a while. Under a stream of new requests, short work still finishes.
    pub(crate) fn after(&self, grace: Duration) -> Self {
        Self { ignored_until: Some(Instant::now() + grace), ..self.clone() }
    }

    /// The same flag, which also counts as raised once so many `seconds` have passed.
    pub(crate) fn within(&self, seconds: f64) -> Self {
        let wait = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        Self { deadline: wait.and_then(|wait| Instant::now().checked_add(wait)), ..self.clone() }
    }

    /// Fails once the flag is raised.
    pub fn check(&self) -> Result<()> {
        let is_heeded = || self.ignored_until.is_none_or(|until| Instant::now() >= until);
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || (self.raised.load(Ordering::Relaxed) && is_heeded()) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}
