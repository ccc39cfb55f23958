//! The `atomscope` command line, whose entry point is [`main`].
//!
//! Each command parses its flags, runs a job from the library and prints a report. The commands compute nothing
//! themselves, so they give the same numbers as the window. Results go to standard output, and progress and
//! warnings go to standard error.

mod classify;
mod compare;
mod completions;
mod encode;
mod export;
mod flags;
mod info;
mod inputs;
mod learning;
mod progress;
mod report;
mod reproduce;
mod restore;
mod sweep;
mod train;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};

use crate::documents::Opening;
use crate::settings::Settings;
use crate::{Error, Result, catalogue, interrupt};

/// Declares the whole command line: the flags of the window, and every subcommand.
fn command() -> Command {
    let window = Command::new("atomscope")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Watch sparse coding happen. With no command, opens the window.")
        .args_conflicts_with_subcommands(true)
        .arg(
            Arg::new("files").value_name("FILE").num_args(0..).value_parser(value_parser!(PathBuf)).help(
                "Images, tables, a model, a scene, a lesson or a sweep's folder to open. By default, the bundled photographs",
            ),
        )
        .arg(
            Arg::new("tab")
                .long("tab")
                .value_name("NAME")
                .help("The tab to show first: train, compare, inspect, tune, classify or lessons"),
        );
    let hidden = flags::settings(&catalogue::all()).into_iter().map(|flag| flag.hide_short_help(true));
    window
        .args(inputs::reading_flags())
        .arg(inputs::label_flag())
        .args(flags::general_flags())
        .args(hidden)
        .subcommands([
            train::command(),
            encode::command(),
            compare::command(),
            restore::denoise_command(),
            restore::inpaint_command(),
            sweep::sweep_command(),
            sweep::find_command(),
            classify::command(),
            reproduce::command(),
            info::command(),
            export::command(),
            completions::command(),
        ])
}

/// Parses this process's arguments, runs the command that they name, and returns the exit code.
///
/// If they name no command, it calls `open_window` with what the arguments ask to open and the value of
/// `--tab`. The `atomscope` binary passes `gui::open`.
///
/// The exit code is 0 on success, 2 for a mistake in the input or the flags, and 1 for a failure of the system
/// or an interruption. For `--help`, `--version` or arguments that cannot be parsed, the process exits without
/// returning.
///
/// Call it only once, since it installs a handler for Ctrl+C and sets up rayon's global thread pool.
pub fn main(open_window: impl FnOnce(Opening, Option<&str>) -> Result<()>) -> ExitCode {
    let ended = run(&command().get_matches(), open_window);
    progress::clear();
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            progress::say(&error);
            ExitCode::from(
                if matches!(error, Error::System(_) | Error::SavedElsewhere { .. } | Error::Cancelled) {
                    1
                } else {
                    2
                },
            )
        }
    }
}

fn run(matches: &ArgMatches, open_window: impl FnOnce(Opening, Option<&str>) -> Result<()>) -> Result<()> {
    let (name, flags) = matches.subcommand().unwrap_or(("", matches));
    interrupt::listen()?;
    let threads = flags.try_get_one::<u16>("threads").ok().flatten().copied().unwrap_or(0);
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
        "sweep" => sweep::sweep,
        "find" => sweep::find,
        "classify" => classify::run,
        "reproduce" => reproduce::run,
        "info" => info::run,
        "export" => export::run,
        "completions" => completions::run,
        _ => {
            let setting_flags = flags::SettingFlags::read(flags)?;
            let tab = flags.get_one::<String>("tab").map(String::as_str);
            let is_classifying = tab.is_some_and(|name| name.eq_ignore_ascii_case("classify"));
            let open = if is_classifying { Opening::for_classifying } else { Opening::of };
            let mut opening =
                open(&inputs::paths(flags, "files"), &inputs::reading(flags), &Settings::default())?;
            opening.plan.settings = setting_flags.over(&opening.plan.settings);
            return open_window(opening, tab);
        }
    };
    progress::stage("Reading");
    // The job runs on one of the pool's threads, so that its parallel steps need not wake another thread and
    // wait.
    let report = rayon::scope(|_| job(flags))?;
    progress::clear();
    report.print(flags.get_flag("json"))
}
