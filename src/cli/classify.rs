//! `atomscope classify`, which trains a classifier on sparse features and scores it.

use std::path::PathBuf;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::flags::{self, SettingFlags};
use super::progress::with_progress_bar;
use super::report::Report;
use super::{inputs, learning};
use crate::Result;
use crate::catalogue;
use crate::export::Export;
use crate::files::{self, DIGITS, Source};
use crate::jobs::Recipe;
use crate::settings::Settings;

pub fn command() -> Command {
    let data = "The labelled data: a folder that holds a folder of images for each class, the files of MNIST or CIFAR, or a table with a label column. By default, the bundled digits";
    Command::new("classify")
        .about("Learn features and a classifier on labelled data, and score them on its test set")
        .args([
            flags::path("dataset", "DATASET", data),
            flags::path("out", "DIR", "A folder in which to write confusion.csv, answers.csv and the atoms")
                .long("out"),
            flags::switch(
                "validate",
                "Score on a validation split of the training set, and leave the test set unused",
            ),
            flags::json(),
            inputs::label_flag(),
        ])
        .args(learning::limit_flags())
        .args(inputs::reading_flags())
        .args(flags::general_flags())
        .args(flags::settings(&catalogue::all()))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let setting_flags = SettingFlags::read(flags)?;
    let mut report = Report::default();
    let source = inputs::source(flags, "dataset")?.unwrap_or(Source::Sample(DIGITS));
    let chosen = setting_flags.over(&Settings::default());
    let (data, warnings) =
        with_progress_bar(&Default::default(), |watch| files::read_labelled(&source, &chosen, watch))?;
    report.warnings = warnings;
    let has_test = !data.test.labels.is_empty();
    let validates = flags.get_flag("validate");
    let data =
        data.split(&chosen).and_then(|data| if validates { data.validation(&chosen) } else { Ok(data) });
    let data = data.map_err(|error| source.blame(error))?;

    let mut recipe = Recipe::new(&data, &chosen)?;
    recipe.limit = learning::limit(flags).unwrap_or(recipe.limit);
    let runs =
        format!("the {} features and the {} classifier", recipe.features.name(), recipe.classifier.name());
    setting_flags.check_all_apply(&recipe.settings_in_use(), &runs)?;
    let folder = flags.get_one::<PathBuf>("out");
    let inputs = inputs::all(flags, std::slice::from_ref(&source));
    if let Some(folder) = folder {
        // The folder is checked first, so that a problem with it is reported before the long work and not
        // after.
        let tables = ["confusion", "answers"].map(|name| Export::Table(name, Vec::new()));
        Export::claim_folder(folder, &tables, &inputs)?;
    }
    let trial = with_progress_bar(&Default::default(), |watch| recipe.run(&data, watch))?;
    if let Some(folder) = folder {
        Export::Folder(trial.exports(&data)).write(
            folder,
            &inputs,
            &Default::default(),
            &Default::default(),
        )?;
    }

    report.warnings.extend(
        (trial.mean_nonzeros == Some(0.0)).then(|| "every code is zero: give a smaller --lambda".to_owned()),
    );
    report.add("features", recipe.features.name());
    report.add("classifier", recipe.classifier.name());
    report.add("feature_count", trial.feature_count);
    if let Some(nonzeros) = trial.mean_nonzeros {
        report.add("mean_nonzeros", nonzeros);
    }
    report.add("training_examples", data.training.labels.len());
    report.add("test_examples", data.test.labels.len());
    report.add(
        "scored_on",
        if validates {
            "a validation split"
        } else if has_test {
            "the test part"
        } else {
            "a held-out split"
        },
    );
    report.add("test_error", trial.confusion.error());
    report.add("class_accuracy", trial.confusion.class_accuracy());
    report.add("seconds", trial.seconds);
    if flags.get_flag("json") {
        report.add("classes", data.classes);
        report.add("confusion", json!(trial.confusion));
    } else {
        report.add("commonest_mistakes", trial.commonest_mistakes(&data.classes));
    }
    Ok(report)
}
