//! The command that repeats a run.

use std::path::{Path, PathBuf};

use crate::catalogue;
use crate::coding::{METHOD, Method};
use crate::error::require;
use crate::files::{Listing, SAMPLE_PREFIX, SavedModel, Source};
use crate::jobs::SettingsChange;
use crate::learning::START;
use crate::settings::{Settings, Value};
use crate::{Error, Result};

/// A POSIX shell command that reproduces the run's atoms bit for bit, including every change of settings during the
/// run.
pub fn repeating_command(saved: &SavedModel) -> Result<String> {
    require!(
        !saved.provenance.has_changed_data,
        "this run continued on other data than it began with, so no single command repeats it"
    );
    let mut words = vec!["atomscope".to_owned(), "train".to_owned()];
    if saved.sources != Source::default_samples() {
        words.extend(data_words(&saved.sources));
    }
    if let Some(source) = &saved.provenance.first_atoms {
        words.extend(["--start-from".to_owned(), word(source)]);
        words.extend(source.reading().flags().iter().map(|flag| flag.replacen("--", "--dict-", 1)));
    }
    let mut steerings = steerings(saved).into_iter();
    for (spec, value) in steerings.next().into_iter().flat_map(|first| first.changes) {
        match value.filter(|_| *spec != START.spec || saved.provenance.first_atoms.is_none()) {
            Some(value @ Value::Switch(_)) => words.push(format!("--{}={value}", spec.key)),
            Some(value) => words.extend([format!("--{}", spec.key), value.to_string()]),
            None => {}
        }
    }
    words.extend(steerings.flat_map(|steering| ["--then".to_owned(), steering.to_string()]));
    words.extend(["--steps", &saved.progress.steps.to_string(), "--out", "repeated.npz"].map(str::to_owned));
    shlex::try_join(words.iter().map(String::as_str)).map_err(Error::input)
}

/// The settings that the run began with, followed by each later change that affected it.
fn steerings(saved: &SavedModel) -> Vec<SettingsChange> {
    let mut steerings = Vec::<SettingsChange>::new();
    let mut old = Settings::default();
    let mut has_encoder = false;
    for change in &saved.progress.changes {
        has_encoder |= change.settings.get(&METHOD) == Method::Fase;
        let new = change.settings.only(&catalogue::in_training(&change.settings, has_encoder));
        let steering = SettingsChange::between(change.step, &old, &new);
        old = new;
        // If a slider was dragged while the run was paused, only its last value matters. Other changes are all kept,
        // because one such as choosing FASE has a lasting effect: it creates the encoder.
        let is_drag = |last: &mut SettingsChange| {
            let both = (&last.changes[..], &steering.changes[..]);
            last.step == steering.step
                && matches!(both, ([(one, Some(Value::Number(_)))], [(other, Some(_))]) if one == other)
        };
        if steerings.len() > 2 && steerings[steerings.len() - 2].step == steering.step {
            steerings.pop_if(is_drag);
        }
        if steerings.is_empty() || !steering.changes.is_empty() {
            steerings.push(steering);
        }
    }
    steerings
}

/// The command's arguments for `sources`. Their folder is named in their place if they are all that it holds.
fn data_words(sources: &[Source]) -> Vec<String> {
    let reading =
        sources.iter().find(|source| source.path().is_some()).map(Source::reading).unwrap_or_default();
    let folders =
        sources.first().and_then(Source::path).into_iter().flat_map(Path::ancestors).skip(1).take(2);
    let mut folders = folders.filter(|folder| {
        sources.len() > 1
            && sources.iter().all(|source| source.path().is_some_and(|path| path.starts_with(folder)))
    });
    let folder = folders.next().filter(|&folder| {
        Listing::of(&[folder.into()], &reading).is_ok_and(|listing| listing.sources == sources)
    });
    let names =
        folder.map_or_else(|| sources.iter().map(word).collect(), |folder| vec![word(&Source::file(folder))]);
    [names, reading.flags()].concat()
}

/// The argument that names `source`. A path is made absolute, so that it cannot be mistaken for a flag and does not
/// depend on the working directory.
fn word(source: &Source) -> String {
    let full = |path: &Path| {
        std::path::absolute(path).unwrap_or_else(|_| PathBuf::from(path)).to_string_lossy().into_owned()
    };
    source.path().map_or_else(|| format!("{SAMPLE_PREFIX}{}", source.name()), full)
}
