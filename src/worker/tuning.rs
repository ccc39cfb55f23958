//! The worker behind the Tune tab. It runs a sweep or estimates its time, follows a sweep that another process
//! is writing to a folder, or searches for a setting.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Connection, Service, unless_cancelled};
use crate::jobs::{
    Cell, Goal, Job, Plan, Results, Runner, Search, SearchResult, Sweep, SweepFolder, Sweeping,
};
use crate::{Result, Watch};

/// The shortest time between two reports of a sweep's results.
const REPORT_INTERVAL: Duration = Duration::from_millis(300);
/// How often a watched folder is checked for new results.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The most `f32` values of atoms that are kept for display over all the runs of a sweep, which is 256 MB.
const MAX_ATOM_VALUES: usize = 1 << 26;

/// What the Tune tab asks its worker to do.
#[derive(Debug, Clone)]
pub enum TuningRequest {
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
pub enum TuningOutput {
    /// The estimated time of the whole sweep, in seconds.
    Estimate(f64),
    Results(Arc<Results>),
    /// A search is under way, and this fraction of it is done.
    Searching(f64),
    SearchResult(SearchResult),
}

/// The job that the tuning worker has in progress.
enum TuningJob {
    Sweep(Box<Sweeping>, Results),
    Folder(SweepFolder),
    Search(Box<Search>),
}

/// The state that the tuning worker keeps between steps.
#[derive(Default)]
pub struct TuningService {
    runner: Runner,
    /// The job in progress, with the number of the request that started it.
    work: Option<(u64, TuningJob)>,
    /// How many values of atoms have been counted against [`MAX_ATOM_VALUES`] for this job.
    atom_values_seen: usize,
    last_report: Option<Instant>,
}

impl Service for TuningService {
    /// A request with its number. When the number changes, the worker drops its job and starts the new one.
    type Request = (u64, TuningRequest);
    type Output = (u64, Result<TuningOutput>);

    fn advance(
        &mut self,
        (number, request): &Self::Request,
        connection: &Connection<Self::Output>,
    ) -> Result<bool> {
        self.work.take_if(|(known, _)| known != number);
        let (output, has_more_work) = match unless_cancelled(|| self.step(*number, request, connection))? {
            Ok((output, has_more_work)) => (output.map(Ok), has_more_work),
            Err(error) => (Some(Err(error)), false),
        };
        if let Some(output) = output {
            connection.publish((*number, output));
            self.last_report = Some(Instant::now());
        }
        Ok(has_more_work)
    }
}

impl TuningService {
    /// Starts or advances the job. Returns any output for the window, and whether there is more to do.
    fn step(
        &mut self,
        number: u64,
        request: &TuningRequest,
        connection: &Connection<(u64, Result<TuningOutput>)>,
    ) -> Result<(Option<TuningOutput>, bool)> {
        let cancel = &connection.cancel;
        let since = self.last_report.map_or(Duration::MAX, |then| then.elapsed());
        let Some((_, work)) = &mut self.work else {
            let work = match request {
                TuningRequest::Idle => return Ok((None, false)),
                TuningRequest::Estimate(sweep) => {
                    return Ok((
                        Some(TuningOutput::Estimate(
                            self.runner.estimate(sweep, cancel)? * sweep.grid.runs() as f64,
                        )),
                        false,
                    ));
                }
                TuningRequest::Run(sweep) => {
                    let mut results = Results::new(&sweep.grid, &self.runner.base(sweep, cancel)?);
                    results.auto_error = self.runner.auto_error(sweep, cancel)?;
                    let job =
                        Sweeping::new(self.runner.clone(), sweep.clone(), (0..sweep.grid.runs()).collect());
                    TuningJob::Sweep(Box::new(job), results)
                }
                TuningRequest::Watch(path) => TuningJob::Folder(SweepFolder::open(path)?),
                TuningRequest::Find(plan, goal) => {
                    TuningJob::Search(Box::new(Search::new(self.runner.start(plan, cancel)?, *goal)?))
                }
            };
            self.work = Some((number, work));
            self.atom_values_seen = 0;
            self.last_report = None;
            return Ok((None, true));
        };
        let watch = Watch::from(cancel.clone());
        match work {
            TuningJob::Sweep(job, results) => {
                job.step(&watch)?;
                for mut cell in job.finished.drain(..) {
                    if let Some(atoms) = &cell.atoms {
                        self.atom_values_seen += atoms.len();
                        if self.atom_values_seen > MAX_ATOM_VALUES {
                            cell.atoms = None;
                        }
                    }
                    results.cells.insert(cell.run, cell);
                }
                let has_more_work = job.share_done() < 1.0;
                Ok((
                    (since >= REPORT_INTERVAL || !has_more_work)
                        .then(|| TuningOutput::Results(Arc::new(results.clone()))),
                    has_more_work,
                ))
            }
            TuningJob::Folder(_) if since < POLL_INTERVAL => {
                std::thread::sleep(POLL_INTERVAL / 20);
                Ok((None, true))
            }
            TuningJob::Folder(folder) => {
                let has_changed = folder.refresh() || self.last_report.is_none();
                // The window shows only the first seed's atoms, and those runs are numbered first.
                for run in (0..folder.results.grid.points()).filter(|_| has_changed) {
                    let Some(cell) = folder.results.cells.get(&run) else { continue };
                    if cell.atoms.is_none()
                        && self.atom_values_seen <= MAX_ATOM_VALUES
                        && let Some(atoms) = folder.atoms(run)
                    {
                        let cell = Cell::clone(cell);
                        self.atom_values_seen += atoms.len();
                        folder.results.cells.insert(run, Cell { atoms: Some(Arc::new(atoms)), ..cell });
                    }
                }
                self.last_report = Some(Instant::now());
                Ok((
                    has_changed.then(|| TuningOutput::Results(Arc::new(folder.results.clone()))),
                    folder.results.cells.len() < folder.results.grid.runs(),
                ))
            }
            TuningJob::Search(search) => {
                search.step(&watch)?;
                let share = search.share_done();
                Ok((
                    Some(
                        search
                            .found
                            .clone()
                            .map_or(TuningOutput::Searching(share), TuningOutput::SearchResult),
                    ),
                    share < 1.0,
                ))
            }
        }
    }
}
