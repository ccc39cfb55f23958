//! Flags that several commands share, and the flag that each setting gets.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::catalogue::{self, Preset};
use crate::coding::METHOD;
use crate::error::require;
use crate::figures::Look;
use crate::files;
use crate::settings::{Range, Settings, Spec, Value};
use crate::{Error, Result};

pub fn path(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value_name).value_parser(value_parser!(PathBuf)).help(help)
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn json() -> Arg {
    switch("json", "Print the results as one JSON object")
}

/// Parses a non-negative number that fits in single precision.
pub fn parse_non_negative(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number >= 0.0 && *number < 1e38).ok_or("give a number from 0 up")
}

/// Returns `--preset` and `--config`, which choose many settings at once, and `--threads`.
pub fn general_flags() -> [Arg; 3] {
    [
        Arg::new("preset")
            .long("preset")
            .value_name("NAME")
            .ignore_case(true)
            .value_parser(PossibleValuesParser::new(Preset::NAMES))
            .help("Use a paper's method and settings as published: thesis is Mahnaz (2015), and poster is Mou and Barbu (2018)"),
        path(
            "config",
            "FILE.toml",
            "Settings as `key = value` lines. They override a preset, and flags override them",
        )
        .long("config"),
        threads(),
    ]
}

pub fn threads() -> Arg {
    Arg::new("threads")
        .long("threads")
        .value_name("N")
        .value_parser(value_parser!(u16).range(1..=1024))
        .help("Threads to use; all cores by default. Results do not depend on it")
}

/// Returns the flags that set a figure's size, type size and title.
pub fn look_flags() -> [Arg; 3] {
    let parse_size = |text: &str| {
        let sides = text.split_once(['x', 'X', '×']);
        let size = sides.and_then(|(width, height)| Some([width.parse::<f64>().ok()?, height.parse().ok()?]));
        size.ok_or("give a width and a height in points, as in 960x540")
    };
    let flag = |name, value_name, help| {
        Arg::new(name).long(name).value_name(value_name).help(help).help_heading("Figures")
    };
    [
        flag(
            "size",
            "WxH",
            "The figure's size in points: 960x540 for a slide, or 252x190 for a column of a paper",
        )
        .value_parser(parse_size),
        flag("type-size", "POINTS", "The size of the figure's labels; 13 by default")
            .value_parser(parse_non_negative),
        flag("title", "TEXT", "A title in place of the figure's own. An empty one leaves it out"),
    ]
}

/// Reads the flags of [`look_flags`].
pub fn look(flags: &ArgMatches) -> Result<Look> {
    let look = Look {
        size: flags.get_one("size").copied(),
        type_size: flags.get_one("type-size").copied(),
        title: flags.get_one("title").cloned(),
    };
    look.check().map(|()| look)
}

/// Returns a flag for each setting, with help that is built from the setting's declaration.
pub fn settings(specs: &[&'static Spec]) -> Vec<Arg> {
    let headings = [(catalogue::coding(), "Coding"), (catalogue::classifying(), "Classifying")];
    let flag = |spec: &&'static Spec| {
        let help = format!("{} [{}; default {}]", spec.meaning, spec.allowed(), spec.default);
        let flag = Arg::new(spec.key).long(spec.key).help(help).overrides_with(spec.key).help_heading(
            headings
                .iter()
                .find(|(specs, _)| specs.contains(spec))
                .map_or("Data and learning", |(_, heading)| heading),
        );
        match spec.range {
            Range::Switch => {
                flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true")
            }
            Range::Choice(_) => flag.value_name("NAME"),
            _ => flag.value_name("N").allow_hyphen_values(true),
        }
    };
    specs.iter().map(flag).collect()
}

/// The settings that one command line chooses, kept apart by where they came from.
pub struct SettingFlags {
    preset: Settings,
    config: Settings,
    /// The settings that were given as flags.
    pub typed: Settings,
}

impl SettingFlags {
    pub fn read(flags: &ArgMatches) -> Result<Self> {
        Self::read_with(flags, &[])
    }

    /// Like [`read`](Self::read), but each of `own` replaces the usual declaration that has its key.
    pub fn read_with(flags: &ArgMatches, own: &[&'static Spec]) -> Result<Self> {
        let mut preset = None;
        let mut config = Settings::default();
        if let Some(path) = flags.get_one::<PathBuf>("config") {
            let (name, settings) = files::read_config(path)?;
            config = settings;
            let unknown = |name| {
                Error::in_file(
                    path,
                    format!("there is no preset `{name}`: give {}", Preset::NAMES.join(" or ")),
                )
            };
            preset = name.map(|name| Preset::named(&name).ok_or_else(|| unknown(name))).transpose()?;
        }
        let preset = flags.get_one::<String>("preset").and_then(|name| Preset::named(name)).or(preset);
        let mut typed = Settings::default();
        for spec in catalogue::all() {
            let spec = own.iter().copied().find(|own| *own == spec).unwrap_or(spec);
            if let Ok(Some(text)) = flags.try_get_one::<String>(spec.key) {
                typed.set(spec, spec.parse(text)?)?;
            }
        }
        Ok(Self { preset: preset.map(Preset::settings).unwrap_or_default(), config, typed })
    }

    /// Returns `own`, such as a model's settings, overridden in turn by the preset, the config file and the
    /// flags.
    pub fn over(&self, own: &Settings) -> Settings {
        let chosen = self.preset.clone().overlaid(&self.config).overlaid(&self.typed);
        let own =
            if chosen.is_chosen(&METHOD.spec) { chosen.get(&METHOD).chosen_in(own) } else { own.clone() };
        // Settings that do not apply to the method are dropped without an error. Each command checks the flags
        // itself, because it may run several methods.
        own.overlaid(&chosen).where_applicable()
    }

    /// Fails if a flag sets a setting that is not in `apply`. `runs` names what is being run, for the message.
    pub fn check_all_apply(&self, apply: &[&Spec], runs: &str) -> Result<()> {
        Ok(self.typed.check_applicable(&catalogue::all(), apply, runs)?)
    }

    /// Fails if a flag gives `spec` another value than the one that the dictionary fixes.
    pub fn check_matches(&self, spec: &Spec, fixed: Value) -> Result<()> {
        let typed = self.typed.value(spec);
        require!(
            !self.typed.is_chosen(spec) || typed == fixed,
            "--{} is {typed}, but the dictionary has {fixed}: leave it out",
            spec.key
        );
        Ok(())
    }
}
