//! `atomscope encode`, which finds the sparse codes of signals on a given dictionary.

use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgMatches, Command};

use super::flags::{self, SettingFlags};
use super::inputs;
use super::progress::with_progress_bar;
use super::report::Report;
use crate::Result;
use crate::catalogue;
use crate::coding::METHOD;
use crate::data::{PATCH, SEED, STRIDE};
use crate::error::require;
use crate::files::{self, TableFormat};
use crate::jobs::{Encoding, Job};
use crate::settings::Value;

pub fn command() -> Command {
    let dictionary = "The dictionary: a model, whose preprocessing and settings are used, or a table with one atom per row";
    let preprocessed =
        "Also write the signals that were coded, after patch extraction and preprocessing, to this table";
    Command::new("encode")
        .about("Find the sparse codes of signals")
        .arg(
            flags::path("signals", "SIGNALS", "A table with one signal per row, a long signal, or an image")
                .required(true),
        )
        .arg(flags::path("dict", "FILE", dictionary).long("dict").required(true))
        .arg(
            flags::path(
                "out",
                "codes.npz",
                "Where to write the codes: sparse in .npz or .mat, dense in .npy or .csv",
            )
            .long("out")
            .required(true),
        )
        .args([flags::path("prepared", "FILE", preprocessed).long("prepared"), flags::json()])
        .args(inputs::reading_flags())
        .args(inputs::dictionary_flags())
        .args(flags::general_flags())
        .args(flags::settings(&[catalogue::coding(), vec![&PATCH.spec, &STRIDE.spec, &SEED.spec]].concat()))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let out = flags.get_one::<PathBuf>("out").expect("required");
    let preprocessed = flags.get_one::<PathBuf>("prepared");
    let source = inputs::source(flags, "signals")?.expect("required");
    let setting_flags = SettingFlags::read(flags)?;
    require!(preprocessed != Some(out), "--prepared and --out name one file: give two different paths");
    for path in preprocessed.into_iter().chain([out]) {
        TableFormat::of(path)?;
        files::check_output(path, &inputs::all(flags, std::slice::from_ref(&source)))?;
    }
    // Loading a dictionary is mostly computing its Gram matrix, which counts as coding time.
    let started = Instant::now();
    let model = inputs::read_dictionary(flags)?.expect("required");
    let loading = started.elapsed().as_secs_f64();
    let settings = setting_flags.over(&model.settings);
    let method = settings.get(&METHOD);
    setting_flags.check_all_apply(
        &[method.settings().concat(), vec![&METHOD.spec, &PATCH.spec, &STRIDE.spec, &SEED.spec]].concat(),
        method.name(),
    )?;

    let mut encoding = Encoding::new(&source, &model, &settings)?;
    if let Some(shape) = encoding.patch_shape() {
        setting_flags.check_matches(&PATCH.spec, Value::Count(shape.width))?;
    }
    if preprocessed.is_some() {
        encoding.keep_preprocessed();
    }
    with_progress_bar(&Default::default(), |watch| encoding.run(watch))?;
    TableFormat::of(out)?.write_codes(out, &encoding.codes)?;
    if let Some((path, signals)) = preprocessed.zip(encoding.preprocessed.as_ref()) {
        TableFormat::of(path)?.write(path, "signals", signals)?;
    }
    let mut report = Report::default();
    report.warnings.extend_from_slice(encoding.warnings());
    report.add("signals", encoding.score.signals);
    report.add("seconds", loading + encoding.seconds);
    report.add_score(&encoding.coder, &encoding.score, &encoding.diagnostics);
    Ok(report)
}
