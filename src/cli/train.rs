//! `atomscope train`, which learns a dictionary and saves it as a model or a scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgMatches, Command};

use super::flags::{self, SettingFlags};
use super::learning::{learn_with_callback, learning_flags, plan};
use super::report::{Report, shortest};
use super::{inputs, progress};
use crate::coding::METHOD;
use crate::data::PATCH;
use crate::documents::CheckpointFile;
use crate::error::require;
use crate::export::Export;
use crate::files::{self, Listing};
use crate::jobs::Training;
use crate::learning::{Limit, UPDATE};
use crate::{Cancel, Error, Result, interrupt};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);
/// The seconds allowed for the final scoring when the run has a time limit or has been interrupted.
const QUICK_SCORING_SECONDS: f64 = 0.4;

pub fn command() -> Command {
    Command::new("train")
        .about("Learn a dictionary from images or tables")
        .arg(flags::path("data", "DATA", "Images, folders, long signals, tables with one signal per row, or sample:NAME. By default, the bundled photographs").num_args(0..))
        .arg(flags::path("out", "model.npz", "Where to write the model. A name that ends in .atomscope writes a scene, which holds the training curves too").long("out").required(true))
        .arg(flags::path("export", "DIR", "Also write the dictionary, plots, atom sheet, film, settings and command to this folder").long("export"))
.arg(flags::json())
        .args(learning_flags())
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let out = flags.get_one::<PathBuf>("out").expect("required");
    let setting_flags = SettingFlags::read(flags)?;
    let listing = Listing::of(&inputs::paths(flags, "data"), &inputs::reading(flags))?;
    let mut report = Report::default();
    report.warnings.extend(listing.note());
    let plan = plan(flags, &setting_flags, listing.sources)?;
    let runs = format!(
        "{} with the {} update",
        plan.settings.get(&METHOD).name(),
        plan.settings.get(&UPDATE).name()
    );
    setting_flags.check_all_apply(&plan.settings_in_use(), &runs)?;
    let is_named_well = files::is_scene(out) || files::extension(out) == "npz";
    require!(
        is_named_well,
        "{}: a model is written as .npz, and a scene as .atomscope: end --out in one of these",
        out.display()
    );
    let inputs = inputs::all(flags, &plan.sources);
    let folder = flags.get_one::<PathBuf>("export");
    if let Some(folder) = folder {
        files::create_folder(folder)?;
    }
    files::check_output(out, &inputs)?;

    let mut training = Training::new(&plan, &Cancel::default())?;
    report.warnings.extend_from_slice(&training.loaded.warnings);
    if setting_flags.typed.is_chosen(&PATCH.spec) && training.trainer.data().shape.is_none() {
        report
            .warnings
            .push("--patch does not act on a table: --columns picks one column as a long signal".to_owned());
    }
    // The export folder is checked now, so that a problem with it is not found after hours of training.
    let protected = [&inputs[..], &[out.as_path()]].concat();
    if let Some(folder) = folder {
        Export::claim_folder(folder, &exports(&training, out, folder)?, &protected)?;
    }

    let cancel = interrupt::defer_to_flag();
    let seconds = learn_and_save(&mut training, flags, out, &cancel, &mut report)?;
    if let Some(folder) = folder {
        progress::stage("Exporting");
        Export::Folder(exports(&training, out, folder)?).write(
            folder,
            &protected,
            &Default::default(),
            &cancel,
        )?;
    }
    progress::stage("Scoring");
    let whole =
        if flags.contains_id("seconds") { Err(Error::Cancelled) } else { training.score_until(&cancel) };
    let (score, diagnostics) = match whole {
        Err(Error::Cancelled) => training.score_within(QUICK_SCORING_SECONDS),
        scored => scored,
    }?;
    let steps = training.trainer.progress().steps;
    report.add("steps", steps);
    report.add("seconds", seconds);
    report
        .add("scored_on", if training.trainer.data().held_out.is_empty() { "training" } else { "held-out" });
    if let Some(recovery) = training.recovery() {
        report.add("planted_atoms", recovery.planted);
        report.add("found", recovery.found);
        report.add("mean_cosine", shortest(recovery.mean_cosine));
    }
    match score.signals {
        0 => report
            .warnings
            .push("there was no time to score the model: use `atomscope encode` to score it".to_owned()),
        _ => report.add_score(&training.trainer.coder()?, &score, &diagnostics),
    }
    Ok(report)
}

/// Trains, with periodic checkpoints, and saves the run even if it is interrupted or fails after some steps.
/// Returns the seconds of training.
fn learn_and_save(
    training: &mut Training,
    flags: &ArgMatches,
    out: &Path,
    cancel: &Cancel,
    report: &mut Report,
) -> Result<f64> {
    let first_step = training.trainer.progress().steps;
    let mut checkpoints = CheckpointFile::new(out, CHECKPOINT_INTERVAL);
    let (seconds, ended) = learn_with_callback(training, flags, Limit::LevelledOff, cancel, |training| {
        if let Err(error) = checkpoints.keep_up(training) {
            progress::say(format_args!("warning: a checkpoint failed, and training goes on: {error}"));
        }
    });
    progress::stage("Saving");
    let steps = training.trainer.progress().steps;
    let is_timed_out =
        steps == first_step && flags.get_one::<f64>("seconds").is_some_and(|&limit| limit > 0.0);
    let how = match ended {
        Ok(()) if !is_timed_out => return checkpoints.save_finished(training).map(|()| seconds),
        Ok(()) => Ok("no step was finished in time"),
        Err(Error::Cancelled) => Ok("interrupted"),
        // Nothing was learned, so any earlier model with the same name is left in place.
        Err(error) if steps == first_step => return Err(error),
        Err(error) => Err(error),
    };
    checkpoints.save_unfinished(training)?;
    let earlier =
        checkpoints.earlier.map(|copy| format!(". The file that had its name is now {}", copy.display()));
    let earlier = earlier.unwrap_or_default();
    let out = out.display();
    let how = how.map_err(|error| {
        Error::Input(format!("{error}. The last good model, of step {steps}, is in {out}{earlier}"))
    })?;
    report
        .warnings
        .push(format!("{how}: the model of step {steps} is saved, and --resume goes on from it{earlier}"));
    Ok(seconds)
}

/// Returns the exports of the run. The model is left out if `--out` already writes it to `folder`.
fn exports(training: &Training, out: &Path, folder: &Path) -> Result<Vec<Export>> {
    let mut exports = Export::of_run(&Arc::new(training.record()));
    let place = |folder: &Path| std::path::absolute(folder).and_then(std::fs::canonicalize).ok();
    if place(&out.with_file_name(".")) == place(folder) {
        let is_out = |export: &Export| {
            out.file_stem().is_some_and(|stem| stem == export.naming().0) && export.suits(out)
        };
        require!(
            exports.iter().all(|export| !is_out(export) || matches!(export, Export::Model(_))),
            "{}: --export would write another file of that name: give the model another name",
            out.display()
        );
        exports.retain(|export| !is_out(export));
    }
    Ok(exports)
}
