//! The flags that name files, and say how to read them.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, value_parser};

use super::flags::switch;
use crate::Result;
use crate::files::{self, Decimal, ReadOptions, Source};
use crate::learning::Model;

const HEADING: &str = "Reading files";

fn option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help)
}

fn decimal(name: &'static str, help: &'static str) -> Arg {
    option(name, "MARK", help).ignore_case(true).value_parser(PossibleValuesParser::new(Decimal::NAMES))
}

fn header(name: &'static str, help: &'static str) -> Arg {
    option(name, "yes|no", help).ignore_case(true).value_parser(["yes", "no"]).hide_possible_values(true)
}

pub fn reading_flags() -> [Arg; 7] {
    [
        switch("transpose", "Read a table's signals from its columns"),
        option("array", "NAME", "Which array of a .npz, .mat or .h5 file, or which sheet of a workbook"),
        option(
            "columns",
            "LIST",
            "Which columns of a table: all, or names, numbers from 1 and ranges, as in 2-5,8",
        ),
        decimal("decimal", "The decimal mark of a text table, if it cannot be detected"),
        header("header", "Whether a text table's first row is a header, if that cannot be detected"),
        option("axes", "LETTERS", "What an array's axes are, as in nhw, hwn, nchw or hwc: n counts images, h and w are their sides, and c is colour"),
        option("page", "N", "Which page of a TIFF stack, from 1").value_parser(value_parser!(usize)),
    ]
    .map(|flag| flag.help_heading(HEADING))
}

pub fn label_flag() -> Arg {
    option("label", "COLUMN", "The name or number of the column that holds a table's labels")
        .help_heading(HEADING)
}

/// Returns the flags that say how to read a table of atoms. They mirror [`reading_flags`], with `dict-` in
/// front.
pub fn dictionary_flags() -> [Arg; 6] {
    [
        switch("dict-transpose", "Read a table's atoms from its columns"),
        option("dict-array", "NAME", "Which array holds the atoms"),
        option("dict-columns", "LIST", "Which columns of the table of atoms").hide_short_help(true),
        decimal("dict-decimal", "The decimal mark in the table of atoms").hide_short_help(true),
        header("dict-header", "Whether the first row of the table of atoms is a header")
            .hide_short_help(true),
        option("dict-axes", "LETTERS", "What the axes of the array of atoms are").hide_short_help(true),
    ]
    .map(|flag| flag.help_heading(HEADING))
}

fn prefixed_reading(flags: &ArgMatches, prefix: &str) -> ReadOptions {
    let text = |name: &str| flags.get_one::<String>(&format!("{prefix}{name}")).cloned();
    ReadOptions {
        transpose: flags.get_flag(&format!("{prefix}transpose")),
        array: text("array"),
        columns: text("columns"),
        decimal: text("decimal").and_then(|name| Decimal::named(&name)),
        header: text("header").map(|answer| answer.eq_ignore_ascii_case("yes")),
        axes: text("axes"),
        page: flags.get_one("page").copied().filter(|_| prefix.is_empty()),
        label: flags.try_get_one("label").ok().flatten().cloned(),
    }
}

pub fn reading(flags: &ArgMatches) -> ReadOptions {
    prefixed_reading(flags, "")
}

pub fn paths(flags: &ArgMatches, name: &str) -> Vec<PathBuf> {
    flags.get_many(name).into_iter().flatten().cloned().collect()
}

/// Returns the data that the argument called `name` refers to, with the flags for reading it.
pub fn source(flags: &ArgMatches, name: &str) -> Result<Option<Source>> {
    flags.get_one::<PathBuf>(name).map(|path| Source::named(path, &reading(flags))).transpose()
}

/// Returns the file of atoms that the flag called `name` refers to, with the `--dict-` flags for reading it.
pub fn dictionary(flags: &ArgMatches, name: &str) -> Option<Source> {
    flags.get_one::<PathBuf>(name).map(|path| Source::File(path.clone(), prefixed_reading(flags, "dict-")))
}

/// Reads `--dict`, if it is given.
pub fn read_dictionary(flags: &ArgMatches) -> Result<Option<Model>> {
    dictionary(flags, "dict").map(|source| files::read_dictionary(&source)).transpose()
}

/// Returns every file that the command reads, and so must not overwrite.
pub fn all<'a>(flags: &'a ArgMatches, data: &'a [Source]) -> Vec<&'a Path> {
    let others = ["resume", "start-from", "config", "dict", "mask"]
        .map(|name| flags.try_get_one::<PathBuf>(name).ok().flatten());
    others.into_iter().flatten().map(PathBuf::as_path).chain(data.iter().filter_map(Source::path)).collect()
}
