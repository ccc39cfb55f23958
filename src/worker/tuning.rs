//! The worker behind the Tune tab. It runs a sweep or estimates its time, follows a sweep that another process
//! is writing to a folder, or searches for a setting.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Link, Service, unless_cancelled};
use crate::jobs::{Cell, Found, Goal, Job, Plan, Results, Runner, Search, Sweep, SweepFolder, Sweeping};
use crate::{Result, Watch};

/// The shortest time between two reports of a sweep's results.
const BETWEEN_REPORTS: Duration = Duration::from_millis(300);
/// How often a watched folder is checked for new results.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// The most `f32` values of atoms that are kept for display over all the runs of a sweep, which is 256 MB.
const MOST_KEPT: usize = 1 << 26;

/// What the Tune tab asks its worker to do.
#[derive(Debug, Clone)]
pub enum Tuning {
    Idle,
    /// Estimate how long the sweep would take, without running all of it.
    Estimate(Sweep),
    Run(Sweep),
    /// Follow the results that a sweep writes to this folder.
    Watch(PathBuf),
    /// Search for the settings that meet the goal.
    Find(Plan, Goal),
}

/// What the tuning worker reports to the window.
#[derive(Debug, Clone)]
pub enum Tuned {
    /// The estimated time of the whole sweep, in seconds.
    Estimate(f64),
    Results(Arc<Results>),
    /// A search is under way, and this fraction of it is done.
    Searching(f64),
    Found(Found),
}

/// The job that the tuning worker has in progress.
enum Work {
    Sweep(Box<Sweeping>, Results),
    Folder(SweepFolder),
    Search(Box<Search>),
}

/// The state that the tuning worker keeps between steps.
#[derive(Default)]
pub struct TuningService {
    runner: Runner,
    /// The job in progress, with the number of the request that started it.
    work: Option<(u64, Work)>,
    /// How many values of atoms have been counted against [`MAX_ATOM_VALUES`] for this job.
    numbers_kept: usize,
    last_report: Option<Instant>,
}

impl Service for TuningService {
    /// A request with its number. When the number changes, the worker drops its job and starts the new one.
    type Request = (u64, Tuning);
    type Shown = (u64, Result<Tuned>);

    fn advance(&mut self, (number, request): &Self::Request, link: &Link<Self::Shown>) -> Result<bool> {
        self.work.take_if(|(known, _)| known != number);
        let (shown, goes_on) = match unless_cancelled(|| self.step(*number, request, link))? {
            Ok((shown, goes_on)) => (shown.map(Ok), goes_on),
            Err(error) => (Some(Err(error)), false),
        };
        if let Some(shown) = shown {
            link.show((*number, shown));
            self.last_report = Some(Instant::now());
        }
        Ok(goes_on)
    }
}

impl TuningService {
    /// Starts or advances the job. Returns any output for the window, and whether there is more to do.
    fn step(
        &mut self,
        number: u64,
        request: &Tuning,
        link: &Link<(u64, Result<Tuned>)>,
    ) -> Result<(Option<Tuned>, bool)> {
        let cancel = &link.cancel;
        let since = self.last_report.map_or(Duration::MAX, |then| then.elapsed());
        let Some((_, work)) = &mut self.work else {
            let work = match request {
                Tuning::Idle => return Ok((None, false)),
                Tuning::Estimate(sweep) => {
                    return Ok((
                        Some(Tuned::Estimate(
                            self.runner.estimate(sweep, cancel)? * sweep.grid.runs() as f64,
                        )),
                        false,
                    ));
                }
                Tuning::Run(sweep) => {
                    let results = Results::new(&sweep.grid, &self.runner.base(sweep, cancel)?);
                    let job =
                        Sweeping::new(self.runner.clone(), sweep.clone(), (0..sweep.grid.runs()).collect());
                    Work::Sweep(Box::new(job), results)
                }
                Tuning::Watch(path) => Work::Folder(SweepFolder::open(path)?),
                Tuning::Find(plan, goal) => {
                    Work::Search(Box::new(Search::new(self.runner.start(plan, cancel)?, *goal)?))
                }
            };
            self.work = Some((number, work));
            self.numbers_kept = 0;
            self.last_report = None;
            return Ok((None, true));
        };
        let watch = Watch::from(cancel.clone());
        match work {
            Work::Sweep(job, results) => {
                job.step(&watch)?;
                for mut cell in job.finished.drain(..) {
                    if let Some(atoms) = &cell.atoms {
                        self.numbers_kept += atoms.len();
                        if self.numbers_kept > MOST_KEPT {
                            cell.atoms = None;
                        }
                    }
                    results.cells.insert(cell.run, cell);
                }
                let goes_on = job.share_done() < 1.0;
                Ok((
                    (since >= BETWEEN_REPORTS || !goes_on).then(|| Tuned::Results(Arc::new(results.clone()))),
                    goes_on,
                ))
            }
            Work::Folder(_) if since < BETWEEN_LOOKS => {
                std::thread::sleep(BETWEEN_LOOKS / 20);
                Ok((None, true))
            }
            Work::Folder(folder) => {
                let has_changed = folder.refresh() || self.last_report.is_none();
                // The window shows only the first seed's atoms, and those runs are numbered first.
                for run in (0..folder.results.grid.points()).filter(|_| has_changed) {
                    let Some(cell) = folder.results.cells.get(&run) else { continue };
                    if cell.atoms.is_none()
                        && self.numbers_kept <= MOST_KEPT
                        && let Some(atoms) = folder.atoms(run)
                    {
                        let cell = Cell::clone(cell);
                        self.numbers_kept += atoms.len();
                        folder.results.cells.insert(run, Cell { atoms: Some(Arc::new(atoms)), ..cell });
                    }
                }
                self.last_report = Some(Instant::now());
                Ok((
                    has_changed.then(|| Tuned::Results(Arc::new(folder.results.clone()))),
                    folder.results.cells.len() < folder.results.grid.runs(),
                ))
            }
            Work::Search(search) => {
                search.step(&watch)?;
                let share = search.share_done();
                Ok((Some(search.found.clone().map_or(Tuned::Searching(share), Tuned::Found)), share < 1.0))
            }
        }
    }
}
