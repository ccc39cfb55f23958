//! The commands. They read flags, call a job in a loop, and print; they compute nothing.

mod compare;
mod encode;
mod flags;
mod report;
mod restore;
mod train;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};

use crate::experiment::Plan;
use crate::settings::Settings;
use crate::{Error, Result};

fn command() -> Command {
    let window = Command::new("atomscope")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Watch sparse coding happen. With no command, opens the window.")
        .args_conflicts_with_subcommands(true)
        .arg(
            Arg::new("files")
                .value_name("FILE")
                .num_args(0..)
                .value_parser(value_parser!(PathBuf))
                .help("Pictures, tables or a model to open; the bundled photographs if none"),
        )
        .arg(Arg::new("tab").long("tab").value_name("NAME").help("The tab to show first: train or compare"));
    let hidden = flags::settings(&crate::learning::catalogue::all())
        .into_iter()
        .map(|flag| flag.hide_short_help(true));
    window.args(flags::choosing()).args(hidden).subcommands([
        train::command(),
        encode::command(),
        compare::command(),
        restore::denoise_command(),
        restore::inpaint_command(),
    ])
}

/// Runs the command line of this process, and if it names no command, calls `open_window` with
/// the run and the tab that it asks for.
pub fn main(open_window: impl FnOnce(Plan, Option<&str>) -> Result<()>) -> ExitCode {
    match run(&command().get_matches(), open_window) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("atomscope: {error}");
            ExitCode::from(if matches!(error, Error::Input(_) | Error::Diverged { .. }) { 2 } else { 1 })
        }
    }
}

fn run(matches: &ArgMatches, open_window: impl FnOnce(Plan, Option<&str>) -> Result<()>) -> Result<()> {
    let (name, flags) = matches.subcommand().unwrap_or(("", matches));
    let threads = flags.get_one::<u16>("threads").copied().unwrap_or(0);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.into())
        .build_global()
        .map_err(|error| Error::System(error.to_string()))?;
    let job = match name {
        "train" => train::run,
        "encode" => encode::run,
        "compare" => compare::run,
        "denoise" => restore::denoise,
        "inpaint" => restore::inpaint,
        _ => {
            let choices = flags::Choices::read(flags)?;
            let mut plan = Plan::opening(&flags::paths(flags, "files"), &Settings::default())?;
            plan.settings = choices.over(&plan.settings);
            return open_window(plan, flags.get_one::<String>("tab").map(String::as_str));
        }
    };
    // On one of the pool's threads, so that no step has to wake another and wait for it.
    rayon::scope(|_| job(flags))?.print(flags.get_flag("json"))
}
