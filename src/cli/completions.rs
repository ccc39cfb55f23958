//! `atomscope completions`, which prints a shell's completion script.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::flags;
use super::report::Report;
use crate::Result;
use crate::catalogue;
use crate::settings::Range;

pub fn command() -> Command {
    let shell = Arg::new("shell").value_name("SHELL").required(true).ignore_case(true);
    Command::new("completions")
        .about("Print a script that completes commands, flags and their values in a shell")
        .args([shell.value_parser(value_parser!(Shell)), flags::json()])
}

/// Tells clap the names that each setting accepts, so that they are completed. Ordinary parsing does without
/// them, because the settings check their own values.
fn with_names(command: Command) -> Command {
    let named = |flag: Arg| match catalogue::find(flag.get_id().as_str()).map(|spec| &spec.range) {
        Ok(Range::Choice(names)) => flag.value_parser(PossibleValuesParser::new(*names)),
        _ => flag,
    };
    command.mut_args(named).mut_subcommands(with_names)
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let shell = *flags.get_one::<Shell>("shell").expect("required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_names(super::command()), "atomscope", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    let mut report = Report::from_text(script.clone());
    report.add("script", script);
    Ok(report)
}
