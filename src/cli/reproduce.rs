//! `atomscope reproduce`, which reruns an experiment from one of the papers.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command};
use serde_json::{Map, Value as Json, json};

use super::flags;
use super::progress::with_progress_bar;
use super::report::Report;
use crate::Result;
use crate::data::SEED;
use crate::papers::{Reproduction, Rerun};
use crate::settings::Typed;

pub fn command() -> Command {
    let name = Arg::new("name")
        .value_name("NAME")
        .ignore_case(true)
        .value_parser(PossibleValuesParser::new(Reproduction::NAMES));
    Command::new("reproduce")
        .about("Rerun an experiment from one of the papers, and show the results beside the published ones")
        .args([
            name.requires("out").help("The experiment to run. Leave it out to list them all"),
            flags::path("data", "DIR", "The experiment's data set, or a folder that holds it").long("data"),
            flags::path(
                "out",
                "DIR",
                "The folder for the table and the figures. Results that an earlier run left there are reused",
            )
            .long("out"),
            flags::switch("quick", "Run a reduced version, which takes under a minute"),
            flags::threads(),
            flags::json(),
        ])
        .args(flags::settings(&[&SEED.spec]))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let Some(reproduction) = flags.get_one::<String>("name").and_then(|name| Reproduction::named(name))
    else {
        return Ok(list());
    };
    let path = |name| flags.get_one::<PathBuf>(name).map(PathBuf::as_path);
    let seed =
        flags.get_one::<String>(SEED.spec.key).map_or(Ok(SEED.spec.default), |text| SEED.spec.parse(text))?;
    let rerun = Rerun {
        data: path("data"),
        out: path("out").expect("a name requires it"),
        is_quick: flags.get_flag("quick"),
        seed: usize::from_value(seed),
    };
    let findings = with_progress_bar(&Default::default(), |watch| reproduction.run(rerun, watch))?;

    let mut report = Report::from_text(findings.to_string());
    let value = |cell: &String| {
        if cell.is_empty() { Json::Null } else { cell.parse().map_or_else(|_| json!(cell), Json::Number) }
    };
    let row = |row: &Vec<String>| {
        findings.table[0].iter().cloned().zip(row.iter().map(value)).collect::<Map<_, _>>()
    };
    report.add("name", reproduction.name());
    report.add("rows", findings.table[1..].iter().map(row).collect::<Vec<_>>());
    report.add(
        "targets",
        findings
            .targets
            .iter()
            .map(|(target, reached)| json!({ "target": target, "reached": reached }))
            .collect::<Vec<_>>(),
    );
    report.add("assumptions", findings.assumptions);
    report.add("figures", findings.figures);
    report.add("seconds", findings.seconds);
    report.add("cells_resumed", findings.cells_resumed);
    Ok(report)
}

fn list() -> Report {
    let line =
        |each: &Reproduction| format!("{:<19}{} (data: {})\n", each.name(), each.title(), each.folders()[0]);
    let entry = |each: &Reproduction| json!({ "name": each.name(), "title": each.title(), "data": each.folders()[0] });
    let mut report = Report::from_text(Reproduction::ALL.iter().map(line).collect());
    report.add("reproductions", Reproduction::ALL.iter().map(entry).collect::<Vec<_>>());
    report
}
