//! Restoring a file's pages: learning a dictionary for each, coding it, and summing up.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;

use crate::catalogue;
use crate::cli::compare::{finish, read_dictionary};
use crate::cli::flags::Choices;
use crate::cli::progress::during;
use crate::cli::report::Report;
use crate::cli::{inputs, learning};
use crate::coding::METHOD;
use crate::data::{Image, PATCH, STRIDE};
use crate::files::{self, Editable, Page, Source};
use crate::jobs::{Plan, Problem, Training};
use crate::learning::{Limit, Model};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// What both commands do with their pages, and what has come of it so far.
pub struct Restoration<'a> {
    flags: &'a ArgMatches,
    choices: Choices,
    pub source: Source,
    /// `--dict`, once it has been read.
    given: Option<Model>,
    pages: usize,
    method: &'static str,
    /// The mean non-zeros of each page that was coded.
    nonzeros: Vec<f64>,
    seconds: f64,
    outliers: usize,
    warnings: Vec<String>,
}

impl<'a> Restoration<'a> {
    pub fn open(flags: &'a ArgMatches) -> Result<(Self, Editable)> {
        let (source, choices) = (inputs::source(flags, "picture")?.expect("required"), Choices::read(flags)?);
        let out = flags.get_one::<PathBuf>("out").expect("required");
        files::check_output(out, &inputs::all(flags, std::slice::from_ref(&source)))?;
        let original = during("Reading", || Editable::read(&source))?;
        let warnings = original
            .warnings()
            .iter()
            .map(|warning| source.blame(Error::input(warning)).to_string())
            .collect();
        let pages = original.page_count();
        let restoration = Self {
            flags,
            choices,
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

    /// Writes `original` to `--out`, with the problem solved that `pose` makes of each page.
    pub fn run(mut self, original: Editable, mut pose: impl FnMut(&Page) -> Result<Problem>) -> Result<Self> {
        original.rewrite(self.flags.get_one::<PathBuf>("out").expect("required"), |pages| {
            let problems = during("Examining", || {
                pages.iter().map(|page| pose(page).map(Arc::new)).collect::<Result<Vec<_>>>()
            })?;
            self.solve(&problems, pages[0].index)
        })?;
        Ok(self)
    }

    /// Solves some `problems`, from that of the page with the index `first` on, with one dictionary.
    fn solve(&mut self, problems: &[Arc<Problem>], first: usize) -> Result<Vec<Arc<Image>>> {
        let damaged: Vec<&Problem> =
            problems.iter().map(Arc::as_ref).filter(|problem| !problem.has_nothing_to_restore()).collect();
        let (leader, others) =
            damaged.split_first().map_or((&*problems[0], &[][..]), |(leader, others)| (*leader, others));
        let mut settings = self.choices.over(&leader.best_method().chosen_in(&Settings::default()));
        let (method, plan) = (settings.get(&METHOD), leader.learning_plan(others, &settings)?);
        self.method = method.name();
        if self.given.is_none() {
            self.given = read_dictionary(self.flags, &self.choices, &[method], &leader.observed)?;
        }
        let side = match &self.given {
            Some(model) => model.patch_shape(&leader.observed)?.width,
            None => {
                let apply = [catalogue::in_training(&plan.settings, false), vec![&STRIDE.spec]].concat();
                self.choices.check_all_apply(&apply, method.name())?;
                plan.settings.get(&PATCH)
            }
        };
        if !settings.is_chosen(&STRIDE.spec) {
            settings = settings.with(&STRIDE, leader.suited_stride().min(side))?;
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
        let (plan, cancel) =
            (learning::started_as_asked(self.flags, &self.choices, plan)?, Cancel::default());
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
        let outcome = finish(problem, model.clone(), settings.clone(), &self.source, page.as_deref())?;
        self.nonzeros.push(outcome.mean_nonzeros);
        self.seconds += outcome.seconds;
        self.outliers += problem.outliers();
        // Each page would say much the same.
        if self.nonzeros.len() == 1 {
            self.warnings.extend(outcome.warnings);
        }
        Ok(Arc::new(outcome.picture))
    }

    /// `begin` adds the command's own results.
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
