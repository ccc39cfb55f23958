//! The preview worker: rebuilds a picture with each pane's coder, coarse first.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{GRACE, Job, Link, RightOfWay};
use crate::coding::{METHOD, Method};
use crate::data::Picture;
use crate::experiment::{Comparison, Entrant, Outcome};
use crate::files::Source;
use crate::{Error, Result};

const BETWEEN_REPORTS: Duration = Duration::from_millis(120);

#[derive(Debug, Clone)]
pub struct PreviewWish {
    /// A new number starts afresh.
    pub number: u64,
    /// The training steps behind the dictionary.
    pub steps: usize,
    pub source: Source,
    pub entrants: Vec<Entrant>,
    /// Show only the end. For a newer dictionary, which should not blur a finished picture.
    pub quietly: bool,
}

/// All that the window shows of a comparison.
#[derive(Debug, Clone)]
pub struct Panes {
    pub number: u64,
    pub steps: usize,
    /// Counts the reports.
    pub version: u64,
    pub name: String,
    pub original: Result<Arc<Picture>>,
    /// The original's black and white.
    pub range: [f32; 2],
    pub methods: Vec<Method>,
    pub outcomes: Vec<Result<Arc<Outcome>>>,
    pub is_final: bool,
}

pub struct PreviewJob {
    number: Option<u64>,
    reports: u64,
    picture: Option<(Source, Result<Arc<Picture>>)>,
    comparisons: Vec<Result<Comparison>>,
    /// When the last report was made, and how long it took.
    reported: Option<(Instant, Duration)>,
    right_of_way: RightOfWay,
}

impl PreviewJob {
    pub fn new(right_of_way: RightOfWay) -> Self {
        Self {
            number: None,
            reports: 0,
            picture: None,
            comparisons: Vec::new(),
            reported: None,
            right_of_way,
        }
    }

    fn original(&mut self, source: &Source) -> Result<Arc<Picture>> {
        self.picture.take_if(|(known, _)| known != source);
        self.picture.get_or_insert_with(|| (source.clone(), source.open_picture().map(Arc::new))).1.clone()
    }

    /// Steps the pane that is furthest behind, and returns whether there was one.
    fn step(&mut self, cancel: &crate::Cancel) -> Result<bool> {
        let share = |pane: &Result<Comparison>| pane.as_ref().map_or(1.0, Comparison::share_done);
        let behind = self.comparisons.iter_mut().min_by(|one, other| share(one).total_cmp(&share(other)));
        let Some(pane) = behind.filter(|pane| share(pane) < 1.0) else { return Ok(false) };
        if let Ok(comparison) = pane
            && let Err(error) = unless_cancelled(comparison.step(cancel))?
        {
            *pane = Err(error);
        }
        Ok(true)
    }
}

/// Cancellation ends the job's turn; any other failure belongs to one pane.
fn unless_cancelled<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        other => Ok(other),
    }
}

impl Job for PreviewJob {
    /// `None` while nobody is looking.
    type Wish = Option<PreviewWish>;
    type Shown = Panes;

    fn advance(&mut self, wish: &Self::Wish, link: &Link<Panes>) -> Result<bool> {
        self.right_of_way.store(wish.as_ref().is_some_and(|wish| !wish.quietly), Ordering::Relaxed);
        let Some(wish) = wish else { return Ok(false) };
        let original = self.original(&wish.source);
        let is_awaited = !wish.quietly && (self.number != Some(wish.number) || self.reported.is_none());
        let cancel = if is_awaited { link.cancel.after(GRACE) } else { link.cancel.clone() };
        if self.number != Some(wish.number) {
            let start = |entrant: &Entrant| {
                unless_cancelled(
                    original.clone().and_then(|original| Comparison::new(original, entrant.clone(), &cancel)),
                )
            };
            self.comparisons = wish.entrants.iter().map(start).collect::<Result<_>>()?;
            (self.number, self.reported) = (Some(wish.number), None);
        }
        while self.step(&cancel)? && !self.comparisons.iter().flatten().all(Comparison::is_whole) {}

        let is_final = self.comparisons.iter().flatten().all(|comparison| comparison.share_done() >= 1.0);
        let is_due = self.reported.is_none_or(|(then, took)| then.elapsed() >= BETWEEN_REPORTS.max(4 * took));
        if is_final || (is_due && !wish.quietly) {
            let started = Instant::now();
            let outcome =
                |pane: &Result<Comparison>| pane.as_ref().map_err(Error::clone)?.outcome().map(Arc::new);
            self.reports += 1;
            link.show(Panes {
                number: wish.number,
                steps: wish.steps,
                version: self.reports,
                name: wish.source.name(),
                range: original.as_ref().map_or([0.0, 1.0], |original| original.range()),
                methods: wish.entrants.iter().map(|entrant| entrant.settings.get(&METHOD)).collect(),
                original,
                outcomes: self.comparisons.iter().map(outcome).collect(),
                is_final,
            });
            self.reported = Some((Instant::now(), started.elapsed()));
        }
        self.right_of_way.fetch_and(!is_final, Ordering::Relaxed);
        Ok(!is_final)
    }
}
