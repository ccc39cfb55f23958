//! A flag that stops long work from another thread.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// A flag that cancels work, shared by all its clones. Work that sees it raised ends with [`Error::Cancelled`] and
/// changes nothing.
#[derive(Clone, Default)]
#[doc(alias = "CancellationToken")]
pub struct Cancel {
    raised: Arc<AtomicBool>,
    rule: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Cancel {
    /// Asks the work to stop.
    pub fn raise(&self) {
        self.raised.store(true, Ordering::SeqCst);
    }

    /// Lets work run again.
    pub fn lower(&self) {
        self.raised.store(false, Ordering::SeqCst);
    }

    /// Returns a `Cancel` that shares this flag, but lets `rule` decide. The rule is told whether this `Cancel`
    /// would stop the work, and returns whether to stop it. That is how a caller adds a deadline or a grace period.
    pub fn with_rule(&self, rule: impl Fn(bool) -> bool + Send + Sync + 'static) -> Self {
        let inner = self.clone();
        Self { raised: Arc::clone(&self.raised), rule: Some(Arc::new(move || rule(inner.check().is_err()))) }
    }

    /// Fails if the work is to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let stops = self.rule.as_ref().map_or_else(|| self.raised.load(Ordering::Relaxed), |rule| rule());
        if stops { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Cancel").field("raised", &self.raised).finish_non_exhaustive()
    }
}
