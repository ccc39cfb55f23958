//! The tuning worker: estimates and runs sweeps, follows one in a folder, and searches.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Link, Service, unless_cancelled};
use crate::jobs::{Cell, Found, Goal, Job, Plan, Results, Runner, Search, Sweep, SweepFolder, Sweeping};
use crate::{Result, Watch};

const BETWEEN_REPORTS: Duration = Duration::from_millis(300);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// The most numbers kept of the atoms of a sweep's runs: 256 MB.
const MOST_KEPT: usize = 1 << 26;

#[derive(Debug, Clone)]
pub enum Tuning {
    Idle,
    Estimate(Sweep),
    Run(Sweep),
    Watch(PathBuf),
    Find(Plan, Goal),
}

#[derive(Debug, Clone)]
pub enum Tuned {
    /// Of a whole sweep, in seconds.
    Estimate(f64),
    Results(Arc<Results>),
    /// The share that is done.
    Searching(f64),
    Found(Found),
}

enum Work {
    Sweep(Box<Sweeping>, Results),
    Folder(SweepFolder),
    Search(Box<Search>),
}

#[derive(Default)]
pub struct TuningService {
    runner: Runner,
    /// With the number of its request.
    work: Option<(u64, Work)>,
    numbers_kept: usize,
    last_report: Option<Instant>,
}

impl Service for TuningService {
    /// A new number starts afresh.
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
    /// Returns anything to show, and whether there is more to do.
    fn step(
        &mut self,
        number: u64,
        request: &Tuning,
        link: &Link<(u64, Result<Tuned>)>,
    ) -> Result<(Option<Tuned>, bool)> {
        let (cancel, since) = (&link.cancel, self.last_report.map_or(Duration::MAX, |then| then.elapsed()));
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
            (self.work, self.numbers_kept, self.last_report) = (Some((number, work)), 0, None);
            return Ok((None, true));
        };
        let watch = Watch::from(cancel.clone());
        let mut has_room = |count: usize| {
            self.numbers_kept += count;
            self.numbers_kept <= MOST_KEPT
        };
        match work {
            Work::Sweep(job, results) => {
                job.step(&watch)?;
                for mut cell in job.finished.drain(..) {
                    if cell.atoms.as_ref().is_some_and(|atoms| !has_room(atoms.len())) {
                        cell.atoms = None;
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
                let has_news = folder.refresh() || self.last_report.is_none();
                // The first seed's atoms are the ones that are shown.
                for run in (0..folder.results.grid.points()).filter(|_| has_news) {
                    let bare =
                        folder.results.cells.get(&run).filter(|cell| cell.atoms.is_none() && has_room(0));
                    if let Some((cell, atoms)) =
                        bare.and_then(|cell| Some((Cell::clone(cell), folder.atoms(run)?)))
                    {
                        has_room(atoms.len());
                        folder.results.cells.insert(run, Cell { atoms: Some(Arc::new(atoms)), ..cell });
                    }
                }
                self.last_report = Some(Instant::now());
                Ok((
                    has_news.then(|| Tuned::Results(Arc::new(folder.results.clone()))),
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
