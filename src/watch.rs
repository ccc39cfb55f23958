//! How long work reports its progress, and learns that it is to stop.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Cancel, Result};

/// Hears what long work is doing, from any of its threads, and can stop it.
#[derive(Default)]
pub struct Watch<'a> {
    /// Stops the work.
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

/// Work that has no progress to report takes only the flag.
impl Deref for Watch<'_> {
    type Target = Cancel;

    fn deref(&self) -> &Cancel {
        &self.cancel
    }
}

impl<'a> Watch<'a> {
    /// `report` is told the name of a stage, and the share of that stage that is done.
    pub fn new(cancel: Cancel, report: impl Fn(&str, f64) + Sync + 'a) -> Self {
        Self { cancel, report: Some(Box::new(report)) }
    }

    /// Reports, and fails if the work is to stop.
    pub(crate) fn tell(&self, stage: &str, share: f64) -> Result<()> {
        self.report.iter().for_each(|report| report(stage, share));
        Ok(self.cancel.check()?)
    }

    /// The same, with `name` before that of each stage.
    pub(crate) fn within<'b>(&'b self, name: &'b str) -> Watch<'b> {
        Watch::new(self.cancel.clone(), move |stage, share| {
            drop(self.tell(&format!("{name}: {stage}"), share))
        })
    }

    /// Begins a stage of so many `parts`, and returns what to call as they are done.
    pub(crate) fn stage<'b>(
        &'b self,
        name: &'b str,
        parts: usize,
    ) -> impl Fn(usize) -> Result<()> + Sync + 'b {
        let done = AtomicUsize::new(0);
        // Whoever counts the first part learns of a cancellation.
        self.tell(name, 0.0).ok();
        move |more| self.tell(name, (done.fetch_add(more, Ordering::Relaxed) + more) as f64 / parts as f64)
    }
}
