//! `atomscope export`, which writes the dictionary, plots or settings of a saved run.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command};

use super::report::Report;
use super::{flags, inputs, progress};
use crate::documents::Scene;
use crate::export::Export;
use crate::{Cancel, Error, Result};

/// The names of the exports. Only `atomscope encode` writes the first two. They are listed so that asking for
/// one gives an error that says so.
const NAMES: [&str; 14] = [
    "codes",
    "signals",
    "dictionary",
    "atoms",
    "atom-curves",
    "model",
    "settings",
    "command",
    "learning",
    "objective",
    "sparsity",
    "optimality",
    "held-out-error",
    "recovery",
];

pub fn command() -> Command {
    let what = format!(
        "What to export: one of {}. By default, the one that matches the name of the --out file, or else the first that can be written with its extension",
        NAMES[2..].join(", ")
    );
    Command::new("export")
        .about("Write a model's or a scene's dictionary, figures, settings or command")
        .arg(flags::path("file", "FILE", "A model or a scene").required(true))
        .arg(
            flags::path(
                "out",
                "FILE",
                "The file to write, whose extension chooses the format. A path with no extension is a folder, and every export is written into it",
            )
            .long("out")
            .required(true),
        )
        .args([Arg::new("what").long("what").value_name("NAME").help(what), flags::json()])
        .args(flags::look_flags())
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let [file, out] = ["file", "out"].map(|name| flags.get_one::<PathBuf>(name).expect("required"));
    let record = Scene::read(file)?.runs.swap_remove(0);
    let named = NAMES.into_iter().find(|name| {
        out.extension().is_some() && out.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    });
    let all = Export::of_run(&record);
    let what = flags.get_one::<String>("what").map(String::as_str).or(named);
    let is_wanted = |export: &&Export| {
        what.map_or(export.suits(out), |what| what.eq_ignore_ascii_case(export.naming().0))
    };
    let export = if out.extension().is_none() || out.is_dir() {
        Some(all.iter().filter(|export| what.is_none() || is_wanted(export)).cloned().collect::<Vec<_>>())
            .filter(|some| !some.is_empty())
            .map(Export::Folder)
    } else {
        all.iter().find(is_wanted).cloned()
    };
    let export = export.ok_or_else(|| {
        let offer = |export: &Export| format!("{} (.{})", export.naming().0, export.naming().1.join(", ."));
        let plots = if record.past.history.points.is_empty() {
            ". Plots and the film need a scene, or train --export"
        } else {
            ""
        };
        Error::in_file(
            file,
            format_args!(
                "it gives only {}. `atomscope encode` writes codes{plots}",
                all.iter().map(offer).collect::<Vec<_>>().join(", ")
            ),
        )
    })?;
    progress::stage("Exporting");
    export.write(
        out,
        &[inputs::all(flags, &record.saved.sources), vec![file]].concat(),
        &flags::look(flags)?,
        &Cancel::default(),
    )?;
    let mut report = Report::default();
    report.add("wrote", export.naming().0);
    Ok(report)
}
