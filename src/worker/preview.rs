//! The preview worker: runs each pane's coder on the image, coarse first.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::remembered::Remembered;
use super::{GRACE, Link, RightOfWay, Service, unless_cancelled};
use crate::coding::{METHOD, Method};
use crate::data::Image;
use crate::deadline::Deadline;
use crate::files::Source;
use crate::jobs::{Comparison, Damage, Entrant, Outcome, Part, Problem};
use crate::{Cancel, Result};

const BETWEEN_REPORTS: Duration = Duration::from_millis(250);
const TIME_TO_DRAW: Duration = Duration::from_millis(40);

#[derive(Debug, Clone)]
pub struct PreviewRequest {
    /// A new number starts afresh.
    pub number: u64,
    /// The training steps behind the dictionary, if it is the live one.
    pub steps: Option<usize>,
    pub source: Source,
    pub damage: Damage,
    pub entrants: Vec<Entrant>,
    /// Show only the end. For a newer dictionary, which should not blur a finished image.
    pub quietly: bool,
}

#[derive(Debug, Clone)]
pub struct Pane {
    pub method: Method,
    /// `None` until there is an answer for every pixel.
    pub outcome: Result<Option<Arc<Outcome>>>,
    pub share_done: f64,
    pub is_learning: bool,
}

/// All that the window shows of a comparison.
#[derive(Debug, Clone)]
pub struct Panes {
    /// Of the request that it answers.
    pub number: u64,
    pub steps: Option<usize>,
    /// Counts the reports.
    pub version: u64,
    pub name: String,
    pub problem: Result<Arc<Problem>>,
    pub panes: Vec<Pane>,
}

impl Panes {
    pub fn share_done(&self) -> f64 {
        self.panes.iter().map(|pane| pane.share_done).fold(1.0, f64::min)
    }
}

/// The work for one request.
struct Round {
    number: u64,
    comparisons: Vec<Result<Comparison>>,
    /// Heeds no newer request until the first answer has had its chance.
    cancel: Cancel,
    /// When the next report is due, unless it is the first with every pane whole.
    next_report: Instant,
    has_shown_all: bool,
}

impl Round {
    fn all_are(&self, holds: impl Fn(&Comparison) -> bool) -> bool {
        self.comparisons.iter().flatten().all(holds)
    }

    /// Steps the pane that is furthest behind.
    fn step(&mut self) -> Result<()> {
        let progress = |pane: &Result<Comparison>| {
            pane.as_ref().map_or(2.0, |pane| f64::from(pane.is_whole()) + pane.share_done())
        };
        if let Some(pane) =
            self.comparisons.iter_mut().min_by(|one, other| progress(one).total_cmp(&progress(other)))
            && let Ok(comparison) = pane
            && let Err(error) = unless_cancelled(|| comparison.step(&self.cancel))?
        {
            *pane = Err(error);
        }
        Ok(())
    }
}

/// An image, or as much of it as there is room to compare, and what was taken off its samples.
type Fitted = ((Arc<Image>, Option<Part>), f64);

pub struct PreviewService {
    /// Each is for a source and a number of panes.
    image: Remembered<(Source, usize), Result<Fitted>>,
    problem: Remembered<(Source, usize, Damage), Result<Arc<Problem>>>,
    round: Option<Round>,
    /// The last two, newest first, so that large images are freed here and not by the window.
    reports: [Option<Panes>; 2],
    right_of_way: RightOfWay,
}

impl PreviewService {
    pub fn new(right_of_way: RightOfWay) -> Self {
        Self {
            image: Remembered::default(),
            problem: Remembered::default(),
            round: None,
            reports: [None, None],
            right_of_way,
        }
    }

    fn report(&mut self, request: &PreviewRequest, problem: Result<Arc<Problem>>, link: &Link<Panes>) {
        // The window has long since let go of the older report, and the next one needs its memory.
        self.reports[1] = None;
        let (Some(round), last, started) = (&mut self.round, self.reports[0].as_ref(), Instant::now()) else {
            return;
        };
        let pane = |(index, (comparison, entrant)): (usize, (&Result<Comparison>, &Entrant))| {
            let method = entrant.settings.get(&METHOD);
            let comparison = match comparison {
                Ok(comparison) => comparison,
                Err(error) => {
                    return Pane { method, outcome: Err(error.clone()), share_done: 1.0, is_learning: false };
                }
            };
            let (share_done, before) = (
                comparison.share_done(),
                last.filter(|last| last.number == request.number).map(|last| &last.panes[index]),
            );
            let outcome = match before {
                Some(before) if before.share_done >= 1.0 || !comparison.is_whole() => before.outcome.clone(),
                _ => comparison.is_whole().then(|| comparison.outcome().map(Arc::new)).transpose(),
            };
            Pane { method, outcome, share_done, is_learning: comparison.is_learning() }
        };
        let panes = round.comparisons.par_iter().zip(&request.entrants).enumerate().map(pane).collect();
        let version = last.map_or(0, |last| last.version + 1);
        let panes = Panes {
            number: request.number,
            steps: request.steps,
            version,
            name: request.source.name(),
            problem,
            panes,
        };
        link.show(panes.clone());
        round.has_shown_all |= round.all_are(Comparison::is_whole);
        round.next_report = Instant::now() + BETWEEN_REPORTS.max(4 * started.elapsed());
        self.reports = [Some(panes), self.reports[0].take()];
    }
}

impl Service for PreviewService {
    /// `None` while nobody is looking.
    type Request = Option<PreviewRequest>;
    type Shown = Panes;

    fn advance(&mut self, request: &Self::Request, link: &Link<Panes>) -> Result<bool> {
        self.right_of_way.store(request.as_ref().is_some_and(|request| !request.quietly), Ordering::Relaxed);
        self.round.take_if(|round| request.as_ref().is_none_or(|request| request.number != round.number));
        let Some(request) = request else { return Ok(false) };
        let panes = request.entrants.len();
        let problem = self.problem.get((request.source.clone(), panes, request.damage.clone()), || {
            let open = || {
                let (image, origin) = request.source.open_image_and_origin()?;
                Ok((Part::that_fits(image, panes)?, origin))
            };
            let ((image, part), origin) = self.image.get((request.source.clone(), panes), open)?;
            Ok(Arc::new(Problem::of_part(image, part, &request.damage)?.with_origin(origin)))
        });
        let round = match &mut self.round {
            Some(round) => round,
            none => {
                let cancel = link.cancel.after(if request.quietly { Duration::ZERO } else { GRACE });
                let start = |entrant: &Entrant| {
                    unless_cancelled(|| {
                        let entrant =
                            Entrant { settings: entrant.settings.where_applicable(), ..entrant.clone() };
                        Comparison::new(problem.clone()?, entrant, &cancel)?.watched()
                    })
                };
                let comparisons = request.entrants.iter().map(start).collect::<Result<_>>()?;
                let next_report = Instant::now() + 2 * BETWEEN_REPORTS;
                none.insert(Round {
                    number: request.number,
                    comparisons,
                    cancel,
                    next_report,
                    has_shown_all: false,
                })
            }
        };
        round.step()?;
        let is_final = round.all_are(|comparison| comparison.share_done() >= 1.0);
        let is_due = Instant::now() >= round.next_report
            || (!round.has_shown_all && round.all_are(Comparison::is_whole));
        if is_final || (is_due && !request.quietly) {
            let is_first = !round.has_shown_all;
            self.report(request, problem, link);
            // Under software rendering, drawing the first answer needs the cores for a moment.
            std::thread::sleep(if is_first { TIME_TO_DRAW } else { Duration::ZERO });
        }
        self.right_of_way.fetch_and(!is_final, Ordering::Relaxed);
        Ok(!is_final)
    }
}
