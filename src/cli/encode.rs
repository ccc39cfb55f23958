//! `atomscope encode`.

use std::path::PathBuf;

use clap::{ArgMatches, Command};

use super::flags::{self, Choices};
use super::inputs;
use super::progress::with_progress;
use super::report::Report;
use crate::Result;
use crate::coding::METHOD;
use crate::data::{PATCH, SEED, STRIDE};
use crate::error::require;
use crate::experiment::Encoding;
use crate::files::{self, TableFormat};
use crate::learning::catalogue;
use crate::settings::Value;

pub fn command() -> Command {
    let dictionary = "A model, whose preparation and settings apply, or a table with one atom a row";
    let prepared = "Also write the signals as they were coded, cut up and prepared, as a table";
    Command::new("encode")
        .about("Find the sparse codes of signals")
        .arg(
            flags::path("signals", "SIGNALS", "A table with one signal a row, a long signal, or a picture")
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
        .args([flags::path("prepared", "FILE", prepared).long("prepared"), flags::json()])
        .args(inputs::reading_flags())
        .args(inputs::dictionary_flags())
        .args(flags::choosing())
        .args(flags::settings(&[catalogue::coding(), vec![&PATCH.spec, &STRIDE.spec, &SEED.spec]].concat()))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let (out, prepared) =
        (flags.get_one::<PathBuf>("out").expect("required"), flags.get_one::<PathBuf>("prepared"));
    let (source, choices) = (inputs::source(flags, "signals")?.expect("required"), Choices::read(flags)?);
    require!(prepared != Some(out), "--prepared and --out name one file: give two");
    for path in prepared.into_iter().chain([out]) {
        TableFormat::of(path)?;
        files::check_output(path, &inputs::all(flags, std::slice::from_ref(&source)))?;
    }
    let model = inputs::read_dictionary(flags)?.expect("required");
    let settings = choices.over(&model.settings);
    let method = settings.get(&METHOD);
    choices.check_all_apply(
        &[method.settings().concat(), vec![&METHOD.spec, &PATCH.spec, &STRIDE.spec, &SEED.spec]].concat(),
        method.name(),
    )?;

    let mut encoding = Encoding::new(&source, &model, &settings)?;
    if let Some(shape) = encoding.patch_shape() {
        choices.check_matches(&PATCH.spec, Value::Count(shape.width))?;
    }
    if prepared.is_some() {
        encoding.keep_prepared();
    }
    with_progress("Coding", || encoding.step())?;
    TableFormat::of(out)?.write_codes(out, &encoding.codes)?;
    if let Some((path, signals)) = prepared.zip(encoding.prepared.as_ref()) {
        TableFormat::of(path)?.write(path, "signals", signals)?;
    }
    let mut report = Report::default();
    report.warnings.extend_from_slice(encoding.warnings());
    report.add("signals", encoding.score.signals);
    report.add("seconds", encoding.seconds);
    report.add_score(&encoding.coder, &encoding.score, &encoding.remarks);
    Ok(report)
}
