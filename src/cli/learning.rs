//! The flags of every command that learns a dictionary, and the training loop that those commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::flags::{self, SettingFlags};
use super::inputs;
use super::progress::with_progress_bar;
use crate::catalogue;
use crate::documents::Scene;
use crate::files::{self, Source};
use crate::jobs::{Fitting, Job, Origin, Plan, SettingsChange, Training};
use crate::learning::Limit;
use crate::settings::Settings;
use crate::{Cancel, Result};

pub fn limit_flags() -> [Arg; 2] {
    [
        Arg::new("steps")
            .long("steps")
            .value_name("T")
            .value_parser(value_parser!(usize))
            .help("Take this many steps; by default, train until the objective levels off"),
        Arg::new("seconds")
            .long("seconds")
            .value_name("S")
            .value_parser(flags::parse_non_negative)
            .conflicts_with("steps")
            .help("Train for this long"),
    ]
}

pub fn learning_flags() -> Vec<Arg> {
    let own = [
        flags::path(
            "resume",
            "MODEL",
            "Resume training from this model. It uses the model's own data unless other data is given",
        )
        .long("resume"),
        flags::path("start-from", "FILE", "Start from the atoms of this model or table")
            .long("start-from")
            .conflicts_with_all(["resume", "start"]),
        Arg::new("then")
            .long("then")
            .value_name("STEP:KEY=VALUE,...")
            .action(ArgAction::Append)
            .value_parser(SettingsChange::from_str)
            .help(
                "Change settings after the given number of steps, as in 500:lambda=0.5. It may be repeated",
            ),
    ];
    [
        limit_flags().to_vec(),
        own.to_vec(),
        inputs::reading_flags().to_vec(),
        inputs::dictionary_flags().to_vec(),
        flags::general_flags().to_vec(),
        flags::settings(&[catalogue::coding(), catalogue::training()].concat()),
    ]
    .concat()
}

/// Returns the run that the flags ask for. If `sources` is empty, it learns from the resumed model's data, or
/// else from the bundled photographs.
pub fn plan(flags: &ArgMatches, setting_flags: &SettingFlags, sources: Vec<Source>) -> Result<Plan> {
    let mut plan = with_requested_start(
        flags,
        setting_flags,
        Plan { sources, settings: setting_flags.over(&Settings::default()), ..Plan::default() },
    )?;
    if plan.sources.is_empty() {
        plan.sources = plan.saved().map_or_else(Source::default_samples, |saved| {
            Source::reread(&saved.sources, &inputs::reading(flags))
        });
    }
    Ok(plan)
}

/// Applies `--resume` or `--start-from` to the plan `fresh`, and keeps its data.
pub fn with_requested_start(flags: &ArgMatches, setting_flags: &SettingFlags, fresh: Plan) -> Result<Plan> {
    let Some(path) = flags.get_one::<PathBuf>("resume") else {
        return Ok(Plan {
            origin: inputs::dictionary(flags, "start-from").map_or(Origin::Fresh, Origin::Atoms),
            ..fresh
        });
    };
    let resumed = Plan::continuing(Scene::read(path)?.runs.swap_remove(0));
    Ok(Plan { sources: fresh.sources, settings: setting_flags.over(&resumed.settings), ..resumed })
}

pub fn limit(flags: &ArgMatches) -> Option<Limit> {
    flags
        .get_one("steps")
        .copied()
        .map(Limit::Steps)
        .or(flags.get_one("seconds").copied().map(Limit::Seconds))
}

/// Trains to the limit that the flags set, or to `otherwise` if they set none. Returns the seconds that
/// training took, even if it failed, and how it ended.
pub fn learn(
    training: &mut Training,
    flags: &ArgMatches,
    otherwise: Limit,
    cancel: &Cancel,
) -> (f64, Result<()>) {
    learn_with_callback(training, flags, otherwise, cancel, |_| {})
}

/// Trains as [`learn`] does, and calls `after_step` after each step.
pub fn learn_with_callback(
    training: &mut Training,
    flags: &ArgMatches,
    otherwise: Limit,
    cancel: &Cancel,
    mut after_step: impl FnMut(&Training),
) -> (f64, Result<()>) {
    let steerings = flags.get_many("then").into_iter().flatten().cloned().collect();
    let mut job = Fitting::new(training, limit(flags).unwrap_or(otherwise)).steered_by(steerings);
    if wants_curves(flags) {
        job = job.with_curves();
    }
    let ended = with_progress_bar(cancel, |watch| {
        job.run_and(watch, |job| {
            after_step(job.training);
            Ok(())
        })
    });
    (job.seconds(), ended)
}

/// Returns whether the output includes training curves, which take extra time to measure.
fn wants_curves(flags: &ArgMatches) -> bool {
    let path = |name| flags.try_get_one::<PathBuf>(name).ok().flatten();
    path("export").is_some() || path("out").is_some_and(|out| files::is_scene(out))
}
