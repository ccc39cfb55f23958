//! `atomscope encode`.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use super::flags::{self, Choices};
use super::report::{Report, with_progress};
use crate::Result;
use crate::coding::METHOD;
use crate::data::{PATCH, SEED, STRIDE};
use crate::experiment::Encoding;
use crate::files::{self, CodesFormat, Source};
use crate::learning::catalogue;
use crate::settings::Value;

pub fn command() -> Command {
    Command::new("encode")
        .about("Find the sparse codes of signals")
        .arg(
            flags::path("signals", "SIGNALS", "A .npy table with one signal a row, or a picture")
                .required(true),
        )
        .arg(
            flags::path(
                "dict",
                "FILE",
                "A model, whose preparation and settings apply, or a table with one atom a row",
            )
            .long("dict")
            .required(true),
        )
        .arg(
            flags::path("out", "codes.npz", "Where to write the codes: .npz (sparse), .npy or .csv")
                .long("out")
                .required(true),
        )
        .args([flags::transpose(), flags::json()])
        .args(flags::choosing())
        .args(flags::settings(&[catalogue::coding(), vec![&PATCH.spec, &STRIDE.spec, &SEED.spec]].concat()))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let path = |name| flags.get_one::<PathBuf>(name).map(PathBuf::as_path);
    let [signals, dict, out] = ["signals", "dict", "out"].map(|name| path(name).expect("required"));
    let (format, choices) = (CodesFormat::of(out)?, Choices::read(flags)?);
    files::check_output(out, &[signals, dict].into_iter().chain(path("config")).collect::<Vec<&Path>>())?;
    let model = files::read_dictionary(dict)?;
    let settings = choices.over(&model.settings);
    let method = settings.get(&METHOD);
    choices.check_all_apply(
        &[method.settings().concat(), vec![&METHOD.spec, &PATCH.spec, &STRIDE.spec, &SEED.spec]].concat(),
        method.name(),
    )?;

    let source = Source::File { path: signals.to_owned(), transpose: flags.get_flag("transpose") };
    let mut encoding = Encoding::new(&source, &model, &settings)?;
    if let Some(shape) = encoding.patch_shape() {
        choices.check_matches(&PATCH.spec, Value::Count(shape.width))?;
    }
    with_progress("Coding", || encoding.step())?;
    format.write(out, &encoding.codes)?;
    let mut report = Report::default();
    report.add("signals", encoding.score.signals);
    report.add("seconds", encoding.seconds);
    report.add_score(&encoding.coder, &encoding.score, &encoding.remarks);
    Ok(report)
}
