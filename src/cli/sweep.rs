//! `atomscope sweep` and `atomscope find`.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::flags::{self, SettingFlags};
use super::progress::{self, with_progress_bar};
use super::report::{Report, chosen};
use super::{compare, inputs, learning};
use crate::catalogue::{self, Preset};
use crate::coding::{K, METHOD, Method};
use crate::data::{PATCH, PatchShape};
use crate::documents::Scene;
use crate::error::require;
use crate::export::Export;
use crate::files::{Listing, SavedModel, Source};
use crate::jobs::{Goal, Grid, Job, Plan, Runner, Search, Status, Sweep, SweepFolder, Sweeping, Varied};
use crate::learning::Limit;
use crate::numbers::{duration, plural};
use crate::{Cancel, Error, Result, interrupt};

/// The shortest time between two rewrites of results.csv. It is rebuilt from all the runs, which would be slow
/// after each of many quick ones.
const TABLE_INTERVAL: Duration = Duration::from_secs(2);

fn with_data(command: Command) -> Command {
    let data = flags::path(
        "data",
        "DATA",
        "The data, as for train. If --dict is a model, the default is that model's own data",
    )
    .num_args(0..);
    command.args([data, flags::json()]).args(learning::learning_flags())
}

/// Parses the I/N of `--shard`.
fn shard(text: &str) -> std::result::Result<[usize; 2], &'static str> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some([index.parse().ok()?, count.parse().ok()?]));
    numbers.filter(|&[index, count]| (1..=count).contains(&index)).ok_or("give I/N, with I from 1 to N")
}

pub fn sweep_command() -> Command {
    let count = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name("N").value_parser(value_parser!(u32).range(1..)).help(help)
    };
    let vary = "A setting and its values: k=2,4,8, or a range FROM:TO:COUNT, with :log for logarithmic spacing. It may be repeated";
    with_data(
        Command::new("sweep")
            .about("Train or re-code over a grid of settings, and score each on held-out data"),
    )
    .args([
        Arg::new("vary")
            .long("vary")
            .value_name("KEY=VALUES")
            .action(ArgAction::Append)
            .value_parser(Varied::from_str)
            .help(vary),
        flags::path("out", "DIR", "The sweep's folder. Runs that it already has are not redone")
            .long("out")
            .required(true),
        compare::dictionary_flag()
            .help("Do not train: only code with this model or table of atoms, at each setting"),
        count("seeds", "Repeat each run with this many seeds"),
        count("signals", "With --dict, how many held-out signals to code; 2,000 by default").requires("dict"),
        Arg::new("shard")
            .long("shard")
            .value_name("I/N")
            .value_parser(shard)
            .help("Do only the Ith of every N runs, as one task of a job array"),
        flags::switch("one-at-a-time", "Vary each setting alone, and not in every combination"),
        flags::switch("dry-run", "Only say how many runs there are, and about how long they take"),
    ])
}

pub fn find_command() -> Command {
    let what = "lambda: the λ that gives a mean of --k non-zeros. eta: FSA's largest stable step. best: the coder and update that learn best at --k within --seconds";
    let command = Command::new("find").about("Search for λ, η, or the best way to learn");
    with_data(
        command.arg(
            Arg::new("what")
                .value_name("WHAT")
                .required(true)
                .ignore_case(true)
                .value_parser(["lambda", "eta", "best"])
                .help(what),
        ),
    )
    .arg(
        compare::dictionary_flag()
            .help("The dictionary, as a model or a table of atoms. By default, one is first learned"),
    )
}

/// Returns the run that the flags describe. With `--dict`, it has that dictionary and is not to be trained.
fn plan(flags: &ArgMatches, setting_flags: &SettingFlags) -> Result<Plan> {
    let sources = Listing::of(&inputs::paths(flags, "data"), &inputs::reading(flags))?.sources;
    let mut plan = match flags.get_one::<PathBuf>("dict") {
        None => return learning::plan(flags, setting_flags, sources),
        Some(path) if Scene::is_at(path) => Plan::continuing(Scene::read(path)?.runs.swap_remove(0)),
        Some(_) => {
            let mut model = inputs::read_dictionary(flags)?.expect("it is given");
            let length = model.dictionary.signal_length();
            let side = PatchShape::square(length)
                .filter(|_| !sources.first().is_some_and(Source::is_table))
                .map_or(length, |shape| shape.width);
            model.settings = setting_flags
                .over(&model.settings.with(&PATCH, side)?)
                .only(&catalogue::shape())
                .with(&METHOD, Method::Smo)?;
            Plan {
                sources: Source::default_samples(),
                ..Plan::continuing(Arc::new(SavedModel::from(model).into()))
            }
        }
    };
    catalogue::shape()
        .into_iter()
        .try_for_each(|spec| setting_flags.check_matches(spec, plan.settings.value(spec)))?;
    plan.sources =
        if sources.is_empty() { Source::reread(&plan.sources, &inputs::reading(flags)) } else { sources };
    Ok(plan)
}

fn grid(flags: &ArgMatches, setting_flags: &SettingFlags, plan: &Plan) -> Result<Grid> {
    let number = |name| flags.get_one::<u32>(name).map(|&number| number as usize);
    let mut grid = Grid {
        settings: setting_flags.over(&plan.settings),
        varied: flags.get_many("vary").into_iter().flatten().cloned().collect(),
        is_one_at_a_time: flags.get_flag("one-at-a-time"),
        seeds: number("seeds").unwrap_or(1),
        recoded: flags.contains_id("dict").then(|| number("signals").unwrap_or(Grid::USUAL_SIGNALS)),
        limit: learning::limit(flags),
    };
    if grid.varied.is_empty()
        && flags.get_one::<String>("preset").and_then(|name| Preset::named(name)) == Some(Preset::Poster)
    {
        let poster = Grid::poster();
        grid = Grid {
            settings: poster.settings.clone().overlaid(&grid.settings),
            limit: grid.limit.or(poster.limit),
            seeds: grid.seeds,
            recoded: grid.recoded,
            ..poster
        };
    }
    if !setting_flags.over(&Default::default()).is_chosen(&METHOD.spec) {
        grid.choose_method();
    }
    grid.check()?;
    setting_flags
        .check_all_apply(&[grid.settings_in_use(), catalogue::shape()].concat(), "this sweep's methods")?;
    Ok(grid)
}

pub fn sweep(flags: &ArgMatches) -> Result<Report> {
    let out = flags.get_one::<PathBuf>("out").expect("required");
    let setting_flags = SettingFlags::read(flags)?;
    require!(!flags.contains_id("then"), "--then does not act on a sweep: leave it out");
    let plan = plan(flags, &setting_flags)?;
    let sweep = SweepFolder::resuming(out, Sweep { grid: grid(flags, &setting_flags, &plan)?, plan })?;
    let [index, count] = flags.get_one("shard").copied().unwrap_or([1_usize, 1]);
    let mut runner = Runner::default();
    let cancel = Cancel::default();
    let mut report = Report::default();
    let base = runner.base(&sweep, &cancel)?;
    let own = (index - 1..sweep.grid.runs()).step_by(count);
    report.add("runs", sweep.grid.runs());
    report.warnings.extend_from_slice(&base.loaded.warnings);
    if flags.get_flag("dry-run") {
        report.add("estimated_seconds", runner.estimate(&sweep, &cancel)? * own.len() as f64);
        return Ok(report);
    }
    let mut folder = SweepFolder::join(out, &sweep, &base)?;
    let left: Vec<_> = own.filter(|run| !folder.results.cells.contains_key(run)).collect();
    if !left.is_empty() {
        progress::stage("Timing a few runs");
        let estimate = runner.estimate(&sweep, &cancel)? * left.len() as f64;
        progress::say(format_args!("{} to do, in about {}", plural(left.len(), "run"), duration(estimate)));
    }
    let started = Instant::now();
    let cancel = interrupt::defer_to_flag();
    let ended = run_all(
        Sweeping::new(runner.clone(), sweep.clone(), left.clone()),
        &mut folder,
        &cancel,
        &mut report,
    );
    let seconds = started.elapsed().as_secs_f64();
    warn_if_displaced(folder.write_table(), &mut report)?;
    let results = &folder.results;
    if let Err(Error::Cancelled) = ended {
        let done = plural(results.cells.len(), "run");
        return Err(Error::System(format!("interrupted with {done} done: the same command does the rest")));
    }
    ended?;
    let failure = results.cells.values().find(|cell| cell.status != Status::Ok).map(|cell| {
        format!(
            "results.csv says why runs failed. The first, {}: {}",
            sweep.grid.label(cell.run),
            cell.reason
        )
    });
    if let Some(failure) = &failure {
        require!(
            results.cells.values().any(|cell| cell.status == Status::Ok),
            "no run succeeded, and {failure}"
        );
    }
    if results.cells.len() == sweep.grid.runs() {
        let mut results = results.clone();
        // On a fixed dictionary the reference takes a moment. Otherwise it would take runs that nobody asked for.
        if sweep.grid.recoded.is_some() {
            results.auto_error = runner.auto_error(&sweep, &cancel)?;
        }
        warn_if_displaced(
            Export::write_each(&out.join("figures"), &results.figures(), &Default::default(), &cancel),
            &mut report,
        )?;
    }
    report.warnings.extend(failure);
    report.add("ran", left.len());
    report.add("finished", results.cells.len());
    report.add("failed", results.cells.values().filter(|cell| cell.status != Status::Ok).count());
    report.add("seconds", seconds);
    if let Some(best) = results.best() {
        let trade_offs: Vec<_> = sweep.grid.cost_settings().iter().map(|spec| spec.key).collect();
        // Programs rely on the key `best`. A reader is not told that the densest codes are best.
        let is_best = trade_offs.is_empty() && results.best_at_equal_cost().contains(&best.point);
        let name = if is_best || flags.get_flag("json") { "best" } else { "lowest_error_at" };
        report.add(
            name,
            chosen(&sweep.grid.settings_of(best.point), sweep.grid.varied.iter().map(|varied| varied.spec)),
        );
        report.add("held_out_mse", best.error());
        if !trade_offs.is_empty() {
            report.add("trade_offs", trade_offs);
        }
    }
    Ok(report)
}

/// Runs the sweep, stores each run as it finishes, and keeps results.csv nearly up to date.
fn run_all(mut job: Sweeping, folder: &mut SweepFolder, cancel: &Cancel, report: &mut Report) -> Result<()> {
    let mut next_table = Instant::now();
    let store = |job: &mut Sweeping| {
        for cell in job.finished.drain(..) {
            warn_if_displaced(folder.add(cell), report)?;
        }
        if Instant::now() >= next_table {
            match folder.write_table() {
                // results.csv is locked, so the table went to another file. That copy is removed, since a
                // fuller table is written at the end.
                Err(Error::SavedElsewhere { kept, .. }) => drop(std::fs::remove_file(kept)),
                written => written?,
            }
            next_table = Instant::now() + TABLE_INTERVAL;
        }
        Ok(())
    };
    with_progress_bar(cancel, |watch| job.run_and(watch, store))
}

/// Turns the failure to replace a locked file into a warning, so that a file that is open in a spreadsheet does
/// not end a sweep.
fn warn_if_displaced(written: Result<()>, report: &mut Report) -> Result<()> {
    match written {
        Err(error @ Error::SavedElsewhere { .. }) => report.warnings.push(error.to_string()),
        written => written?,
    }
    Ok(())
}

pub fn find(flags: &ArgMatches) -> Result<Report> {
    let setting_flags = SettingFlags::read(flags)?;
    let cancel = Cancel::default();
    let mut report = Report::default();
    let mut plan = plan(flags, &setting_flags)?;
    plan.settings = setting_flags.over(&plan.settings);
    let k = plan.settings.get(&K);
    let what = flags.get_one::<String>("what").expect("required").to_ascii_lowercase();
    let goal = match what.as_str() {
        "lambda" => Goal::Lambda(k as f32),
        "eta" => Goal::Eta,
        _ => Goal::Best(k, flags.get_one("seconds").copied().unwrap_or(10.0)),
    };
    require!(
        what != "best" || !flags.contains_id("dict"),
        "`find best` learns its own dictionaries: leave out --dict"
    );
    let mut training = Runner::default().start(&plan, &cancel)?;
    if what != "best" && !flags.contains_id("dict") {
        learning::learn(&mut training, flags, Limit::LevelledOff, &cancel).1?;
    }
    let mut search = Search::new(training, goal)?;
    with_progress_bar(&cancel, |watch| search.run(watch))?;
    let found = search.found.expect("the search has ended");
    for (key, value) in chosen(&found.settings, catalogue::all()) {
        report.add(&key, value);
    }
    report.add("held_out_mse", found.scores[0]);
    report.add("mean_nonzeros", found.scores[1]);
    report.add("summary", found.summary);
    Ok(report)
}
