//! Progress reporting and cancellation for long computations.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Cancel, Result};

/// Receives progress reports from a computation, from any of its threads, and can cancel it.
#[derive(Default)]
#[doc(alias = "progress")]
pub struct Watch<'a> {
    /// The flag that cancels the computation.
    pub cancel: Cancel,
    report: Option<Box<Report<'a>>>,
}

type Report<'a> = dyn Fn(&str, f64) + Sync + 'a;

impl From<Cancel> for Watch<'_> {
    /// A watch that can stop the work, and does not follow its progress.
    fn from(cancel: Cancel) -> Self {
        Self { cancel, report: None }
    }
}

/// This lets a watch be passed to a function that takes only a [`Cancel`] flag.
impl Deref for Watch<'_> {
    type Target = Cancel;

    fn deref(&self) -> &Cancel {
        &self.cancel
    }
}

impl<'a> Watch<'a> {
    /// A watch that calls `report` with the name of the current stage, and the share of that stage that is done.
    pub fn new(cancel: Cancel, report: impl Fn(&str, f64) + Sync + 'a) -> Self {
        Self { cancel, report: Some(Box::new(report)) }
    }

    /// Reports progress, and fails if the computation has been cancelled.
    pub(crate) fn tell(&self, stage: &str, share: f64) -> Result<()> {
        if let Some(report) = &self.report {
            report(stage, share);
        }
        Ok(self.cancel.check()?)
    }

    /// A watch that forwards to this one, with `name` put before the name of each stage.
    pub(crate) fn within<'b>(&'b self, name: &'b str) -> Watch<'b> {
        Watch::new(self.cancel.clone(), move |stage, share| {
            drop(self.tell(&format!("{name}: {stage}"), share))
        })
    }

    /// Begins a stage that has this many `parts`. Returns a function to call with the number of parts that have just
    /// finished.
    pub(crate) fn stage<'b>(
        &'b self,
        name: &'b str,
        parts: usize,
    ) -> impl Fn(usize) -> Result<()> + Sync + 'b {
        let done = AtomicUsize::new(0);
        // A cancellation can be ignored here, because the first call of the returned function reports it.
        self.tell(name, 0.0).ok();
        move |more| self.tell(name, (done.fetch_add(more, Ordering::Relaxed) + more) as f64 / parts as f64)
    }
}
