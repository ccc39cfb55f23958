//! The worker behind the Compare tab. It runs each pane's coder on the image, and reports a coarse result
//! before it codes the overlapping patches that refine it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::cache::Cache;
use super::{Connection, GRACE_PERIOD, PreviewPriority, Service, unless_cancelled};
use crate::data::{Image, Region};
use crate::deadline::Deadline;
use crate::files::Source;
use crate::jobs::{Atoms, Comparison, Crop, Degradation, Entrant, Outcome, Problem};
use crate::reports::Label;
use crate::{Cancel, Result};

/// The shortest time between two reports of unfinished results.
const REPORT_INTERVAL: Duration = Duration::from_millis(250);
/// How long the worker pauses after its first report, to let the window draw it.
const TIME_TO_DRAW: Duration = Duration::from_millis(40);

/// The part of the image that the window shows. It is shared and not requested, so that panning cancels no work.
#[derive(Debug, Clone, Default)]
pub struct InView(Arc<Mutex<Region>>);

impl InView {
    pub fn get(&self) -> Region {
        *self.0.lock().expect("copying cannot panic")
    }

    pub fn set(&self, region: Region) {
        *self.0.lock().expect("copying cannot panic") = region;
    }
}

/// What the Compare tab asks its worker to compute.
#[derive(Debug, Clone)]
pub struct PreviewRequest {
    /// Identifies the request. When the number changes, the worker starts again.
    pub number: u64,
    /// How many steps the dictionary has been trained for, if it is that of the live run.
    pub steps: Option<usize>,
    pub source: Source,
    pub damage: Degradation,
    /// The dictionary and the settings of each pane.
    pub entrants: Vec<Entrant>,
    pub labels: Vec<Label>,
    /// Whether to report only the final result. This is set when only the live dictionary has changed, so that
    /// a finished image is not replaced by a coarse one.
    pub final_only: bool,
}

/// The result so far of one coder in the comparison.
#[derive(Debug, Clone)]
pub struct Pane {
    pub label: Label,
    /// The reconstruction and its scores, or `None` until every pixel has an estimate.
    pub outcome: Result<Option<Arc<Outcome>>>,
    pub share_done: f64,
    /// Whether the pane is still learning its own dictionary.
    pub is_learning: bool,
}

/// The results so far of all the coders in a comparison.
#[derive(Debug, Clone)]
pub struct Panes {
    /// The number of the request that this answers.
    pub number: u64,
    pub steps: Option<usize>,
    /// Increases with each report, so that the window knows when to renew its textures.
    pub version: u64,
    pub name: String,
    pub problem: Result<Arc<Problem>>,
    pub panes: Vec<Pane>,
}

impl Panes {
    /// Returns the fraction of its work that the slowest pane has done.
    pub fn share_done(&self) -> f64 {
        self.panes.iter().map(|pane| pane.share_done).fold(1.0, f64::min)
    }
}

/// The comparisons that are in progress for one request, with one for each pane.
struct PreviewJob {
    number: u64,
    comparisons: Vec<Result<Comparison>>,
    /// Ignores newer requests during the grace period, so that the first answer has a chance to appear.
    cancel: Cancel,
    /// When the next report is due. The first report in which every pane covers the image does not wait for
    /// this.
    next_report: Instant,
    /// Whether a report has been sent in which every pane covers the whole image.
    has_shown_all: bool,
}

impl PreviewJob {
    fn all_are(&self, holds: impl Fn(&Comparison) -> bool) -> bool {
        self.comparisons.iter().flatten().all(holds)
    }

    /// Advances the pane that is furthest behind, so that all the panes improve together.
    fn step(&mut self, in_view: Region) -> Result<()> {
        self.comparisons.iter_mut().flatten().for_each(|comparison| comparison.prefer(in_view));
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

/// An image, cropped if the whole would not fit in memory, with the part that was kept and the offset that was
/// subtracted from its samples.
type FittedImage = ((Arc<Image>, Option<Crop>), f64);

/// The state that the preview worker keeps between requests.
pub struct PreviewService {
    /// The image, keyed by its source and by the number of panes, which decides how much of it fits in memory.
    image: Cache<(Source, usize), Result<FittedImage>>,
    /// The image with its noise or mask applied, so that a change of coder does not apply them again.
    problem: Cache<(Source, usize, Degradation), Result<Arc<Problem>>>,
    job: Option<PreviewJob>,
    /// The last two reports, newest first. Holding them here means that their large images are freed on this
    /// thread, and not on the window's.
    reports: [Option<Panes>; 2],
    preview_priority: PreviewPriority,
    in_view: InView,
}

impl PreviewService {
    pub fn new(preview_priority: PreviewPriority, in_view: InView) -> Self {
        Self {
            image: Cache::default(),
            problem: Cache::default(),
            job: None,
            reports: [None, None],
            preview_priority,
            in_view,
        }
    }

    /// Sends the window the current result of every pane.
    fn report(
        &mut self,
        request: &PreviewRequest,
        problem: Result<Arc<Problem>>,
        connection: &Connection<Panes>,
    ) {
        // The window no longer holds the older report, so dropping it frees memory for the new one.
        self.reports[1] = None;
        let Some(job) = &mut self.job else { return };
        let last = self.reports[0].as_ref();
        let started = Instant::now();
        let pane = |(index, (comparison, label)): (usize, (&Result<Comparison>, &Label))| {
            let label = label.clone();
            let comparison = match comparison {
                Ok(comparison) => comparison,
                Err(error) => {
                    return Pane { label, outcome: Err(error.clone()), share_done: 1.0, is_learning: false };
                }
            };
            let share_done = comparison.share_done();
            let before = last.filter(|last| last.number == request.number).map(|last| &last.panes[index]);
            let outcome = match before {
                Some(before) if before.share_done >= 1.0 || !comparison.is_whole() => before.outcome.clone(),
                _ => comparison.is_whole().then(|| comparison.outcome().map(Arc::new)).transpose(),
            };
            Pane { label, outcome, share_done, is_learning: comparison.is_learning() }
        };
        let panes = job.comparisons.par_iter().zip(&request.labels).enumerate().map(pane).collect();
        let version = last.map_or(0, |last| last.version + 1);
        let panes = Panes {
            number: request.number,
            steps: request.steps,
            version,
            name: request.source.name(),
            problem,
            panes,
        };
        connection.publish(panes.clone());
        job.has_shown_all |= job.all_are(Comparison::is_whole);
        job.next_report = Instant::now() + REPORT_INTERVAL.max(4 * started.elapsed());
        self.reports = [Some(panes), self.reports[0].take()];
    }
}

impl Service for PreviewService {
    /// `None` means that the Compare tab is hidden, so the work stops.
    type Request = Option<PreviewRequest>;
    type Output = Panes;

    fn advance(&mut self, request: &Self::Request, connection: &Connection<Panes>) -> Result<bool> {
        self.preview_priority
            .store(request.as_ref().is_some_and(|request| !request.final_only), Ordering::Relaxed);
        self.job.take_if(|job| request.as_ref().is_none_or(|request| request.number != job.number));
        let Some(request) = request else { return Ok(false) };
        let panes = request.entrants.len();
        let problem = self.problem.get((request.source.clone(), panes, request.damage.clone()), || {
            let open = || {
                let (image, origin) = request.source.open_image_and_origin()?;
                Ok((Crop::that_fits(image, panes)?, origin))
            };
            let ((image, part), origin) = self.image.get((request.source.clone(), panes), open)?;
            Ok(Arc::new(Problem::of_part(image, part, &request.damage)?.with_origin(origin)))
        });
        let job = match &mut self.job {
            Some(job) => job,
            none => {
                let cancel =
                    connection.cancel.after(if request.final_only { Duration::ZERO } else { GRACE_PERIOD });
                // If one pane's atoms are grey, so are those that are made for the others. Each then codes the same
                // number of channels with its k non-zeros.
                let are_grey = request.entrants.iter().any(|entrant| {
                    matches!(&entrant.atoms, Atoms::Given(model) if model.layout().is_some_and(|shape| shape.channels == 1))
                });
                let start = |entrant: &Entrant| {
                    unless_cancelled(|| {
                        let entrant =
                            Entrant { settings: entrant.settings.where_applicable(), ..entrant.clone() };
                        Comparison::with_atoms_of(problem.clone()?, entrant, are_grey, &cancel)?
                            .with_previews()
                    })
                };
                let comparisons = request.entrants.iter().map(start).collect::<Result<_>>()?;
                let next_report = Instant::now() + 2 * REPORT_INTERVAL;
                none.insert(PreviewJob {
                    number: request.number,
                    comparisons,
                    cancel,
                    next_report,
                    has_shown_all: false,
                })
            }
        };
        job.step(self.in_view.get())?;
        let is_final = job.all_are(|comparison| comparison.share_done() >= 1.0);
        let is_due =
            Instant::now() >= job.next_report || (!job.has_shown_all && job.all_are(Comparison::is_whole));
        if is_final || (is_due && !request.final_only) {
            let is_first = !job.has_shown_all;
            self.report(request, problem, connection);
            // With software rendering, the window needs the cores for a moment to draw the first answer.
            std::thread::sleep(if is_first { TIME_TO_DRAW } else { Duration::ZERO });
        }
        self.preview_priority.fetch_and(!is_final, Ordering::Relaxed);
        Ok(!is_final)
    }
}
