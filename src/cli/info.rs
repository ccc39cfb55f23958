//! `atomscope info`, which describes a file as Atomscope reads it.

use std::path::PathBuf;

use clap::{ArgMatches, Command};

use super::report::{Report, shortest};
use super::{flags, inputs};
use crate::Result;
use crate::documents::FileInfo;
use crate::error::require;
use crate::files::{self, Listing, TableFormat};
use crate::numbers::plural;

pub fn command() -> Command {
    Command::new("info")
        .about("Describe what a file holds, and how Atomscope reads it")
        .arg(
            flags::path("file", "FILE", "An image, a folder of them, a table, a model or a scene")
                .required(true),
        )
        .arg(
            flags::path(
                "out",
                "as-read.npy",
                "Write the file's values as they were read, or a model's atoms, to this table",
            )
            .long("out"),
        )
        .arg(flags::json())
        .args(inputs::reading_flags())
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let listing = Listing::of(&inputs::paths(flags, "file"), &inputs::reading(flags))?;
    let mut report = Report::default();
    let out = flags.get_one::<PathBuf>("out");
    let sources = &listing.sources;
    let format = out.map(|out| TableFormat::of(out)).transpose()?;
    if let Some(out) = out {
        require!(
            sources.len() == 1,
            "--out writes one file's values, and this folder has {}: name one",
            sources.len()
        );
        files::check_output(out, &inputs::all(flags, sources))?;
    }
    let file_info = FileInfo::of(&sources[0], out.is_some())?;
    sources[1..].iter().try_for_each(|source| FileInfo::of(source, false).map(drop))?;
    if let (Some(out), Some(format), Some(values)) = (out, format, &file_info.values) {
        format.write(out, "values", values)?;
    }
    report.add("kind", file_info.kind);
    report.add("shape", file_info.shape);
    if flags.get_one::<PathBuf>("file").is_some_and(|path| path.is_dir()) {
        report.add("files", sources.len());
        report.add("skipped", listing.skipped);
        report.add(
            "holds",
            format!(
                "{}; the first, {}, is {}",
                plural(sources.len(), "file"),
                sources[0].name(),
                file_info.summary
            ),
        );
    } else {
        report.add("holds", file_info.summary);
    }
    report.add("range", file_info.range.map(shortest).to_vec());
    report.add("read_as", file_info.info.notes);
    report.warnings = [file_info.info.warnings, Vec::from_iter(listing.note())].concat();
    Ok(report)
}
