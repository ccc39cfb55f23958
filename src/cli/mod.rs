//! The commands. They read flags, call a job in a loop, and print; they compute nothing.

mod compare;
mod encode;
mod flags;
mod report;
mod train;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};

use crate::settings::Settings;
use crate::{Error, Result};

/// What the window is asked to open with.
pub struct WindowRequest {
    /// Pictures, tables or a model.
    pub files: Vec<PathBuf>,
    /// The name of the tab to show first.
    pub tab: Option<String>,
    /// Those chosen by flags.
    pub settings: Settings,
}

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
    ])
}

/// Runs the command line of this process, and calls `open_window` if it names no command.
pub fn main(open_window: impl FnOnce(WindowRequest) -> Result<()>) -> ExitCode {
    match run(&command().get_matches(), open_window) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("atomscope: {error}");
            ExitCode::from(if matches!(error, Error::Input(_) | Error::Diverged { .. }) { 2 } else { 1 })
        }
    }
}

fn run(matches: &ArgMatches, open_window: impl FnOnce(WindowRequest) -> Result<()>) -> Result<()> {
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
        _ => {
            let (files, tab) = (flags::paths(flags, "files"), flags.get_one("tab").cloned());
            return open_window(WindowRequest {
                files,
                tab,
                settings: flags::Choices::read(flags)?.over(&Settings::default()),
            });
        }
    };
    // On one of the pool's threads, so that no step has to wake another and wait for it.
    rayon::scope(|_| job(flags))?.print(flags.get_flag("json"))
}
