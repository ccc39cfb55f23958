//! The work that `denoise` and `inpaint` share: learning a dictionary for a file's pages, coding them, and
//! totalling the results.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;

use crate::catalogue;
use crate::cli::compare::{finish_method, read_dictionary, start_method};
use crate::cli::flags::SettingFlags;
use crate::cli::progress::with_spinner;
use crate::cli::report::Report;
use crate::cli::{inputs, learning};
use crate::coding::METHOD;
use crate::data::{Image, PATCH, STRIDE};
use crate::files::{self, Page, RestorableFile, Source};
use crate::jobs::{Plan, Problem, Training};
use crate::learning::{Limit, Model};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// The state of a `denoise` or `inpaint` command, with its totals over the pages that have been restored so
/// far.
pub struct Restoration<'a> {
    flags: &'a ArgMatches,
    setting_flags: SettingFlags,
    pub source: Source,
    /// The dictionary that `--dict` gives, once it has been read.
    given: Option<Model>,
    pages: usize,
    method: &'static str,
    /// The mean number of non-zeros in a code, for each page that was coded.
    nonzeros: Vec<f64>,
    seconds: f64,
    outliers: usize,
    warnings: Vec<String>,
}

impl<'a> Restoration<'a> {
    pub fn open(flags: &'a ArgMatches) -> Result<(Self, RestorableFile)> {
        let source = inputs::source(flags, "image")?.expect("required");
        let setting_flags = SettingFlags::read(flags)?;
        let out = flags.get_one::<PathBuf>("out").expect("required");
        files::check_output(out, &inputs::all(flags, std::slice::from_ref(&source)))?;
        let original = with_spinner("Reading", || RestorableFile::read(&source))?;
        let warnings = original
            .warnings()
            .iter()
            .map(|warning| source.blame(Error::input(warning)).to_string())
            .collect();
        let pages = original.page_count();
        let restoration = Self {
            flags,
            setting_flags,
            source,
            given: None,
            pages,
            method: "",
            nonzeros: Vec::new(),
            seconds: 0.0,
            outliers: 0,
            warnings,
        };
        Ok((restoration, original))
    }

    /// Restores each page of `original` and writes the result to `--out`. `make_problem` turns a page into the
    /// denoising or inpainting problem to solve.
    pub fn run(
        mut self,
        original: RestorableFile,
        mut make_problem: impl FnMut(&Page) -> Result<Problem>,
    ) -> Result<Self> {
        original.rewrite(self.flags.get_one::<PathBuf>("out").expect("required"), |pages| {
            let problems = with_spinner("Examining", || {
                pages.iter().map(|page| make_problem(page).map(Arc::new)).collect::<Result<Vec<_>>>()
            })?;
            self.solve(&problems, pages[0].index)
        })?;
        Ok(self)
    }

    /// Solves the `problems` of consecutive pages with one dictionary. `first` is the index of the first of
    /// those pages.
    fn solve(&mut self, problems: &[Arc<Problem>], first: usize) -> Result<Vec<Arc<Image>>> {
        let damaged: Vec<&Problem> =
            problems.iter().map(Arc::as_ref).filter(|problem| !problem.has_nothing_to_restore()).collect();
        let (first_damaged, others) = damaged
            .split_first()
            .map_or((&*problems[0], &[][..]), |(first_damaged, others)| (*first_damaged, others));
        let mut settings =
            self.setting_flags.over(&first_damaged.best_method().chosen_in(&Settings::default()));
        let method = settings.get(&METHOD);
        let plan = first_damaged.learning_plan(others, &settings)?;
        self.method = method.name();
        if self.given.is_none() {
            self.given =
                read_dictionary(self.flags, &self.setting_flags, &[method], &first_damaged.observed)?;
        }
        let side = match &self.given {
            Some(model) => model.patch_shape(&first_damaged.observed)?.width,
            None => {
                let apply = [catalogue::in_training(&plan.settings, false), vec![&STRIDE.spec]].concat();
                self.setting_flags.check_all_apply(&apply, method.name())?;
                plan.settings.get(&PATCH)
            }
        };
        if !settings.is_chosen(&STRIDE.spec) {
            settings = settings.with(&STRIDE, first_damaged.suited_stride().min(side))?;
        }
        if damaged.is_empty() {
            return Ok(problems.iter().map(|problem| Arc::clone(&problem.observed)).collect());
        }
        let model = match &self.given {
            Some(model) => model.clone(),
            None => self.learn(plan)?,
        };
        (first..)
            .zip(problems)
            .map(|(index, problem)| self.restore(problem, index, &model, &settings))
            .collect()
    }

    fn learn(&mut self, plan: Plan) -> Result<Model> {
        let plan = learning::with_requested_start(self.flags, &self.setting_flags, plan)?;
        let cancel = Cancel::default();
        let mut training = Training::new(&plan, &cancel).map_err(|error| self.source.blame(error))?;
        let limit = Limit::Steps(Problem::learning_steps(&plan.settings));
        let (seconds, ended) = learning::learn(&mut training, self.flags, limit, &cancel);
        self.seconds += seconds;
        ended.map(|()| training.trainer.model().clone())
    }

    fn restore(
        &mut self,
        problem: &Arc<Problem>,
        index: usize,
        model: &Model,
        settings: &Settings,
    ) -> Result<Arc<Image>> {
        if problem.has_nothing_to_restore() {
            return Ok(Arc::clone(&problem.observed));
        }
        let page = (self.pages > 1).then(|| format!("Page {} of {}", index + 1, self.pages));
        let outcome = finish_method(
            start_method(problem, model.clone(), settings.clone(), &self.source)?,
            page.as_deref(),
        )?;
        self.nonzeros.push(outcome.mean_nonzeros);
        self.seconds += outcome.seconds;
        self.outliers += problem.outliers();
        // Only the first page's warnings are kept, since the other pages would repeat them.
        if self.nonzeros.len() == 1 {
            self.warnings.extend(outcome.warnings);
        }
        Ok(Arc::new(outcome.picture))
    }

    /// Builds the report. `begin` adds the results that are particular to the command, which come first.
    pub fn report(self, begin: impl FnOnce(&mut Report)) -> Report {
        let mut report = Report::default();
        begin(&mut report);
        report.add("pages", self.pages);
        report.add("method", self.method);
        report.add(
            "mean_nonzeros",
            self.nonzeros.iter().sum::<f64>() / self.nonzeros.len().max(1) as f64 + 0.0,
        );
        report.add("seconds", self.seconds);
        report.warnings = self.warnings;
        report.warnings.extend(Problem::warning_of(self.outliers));
        report
    }
}
