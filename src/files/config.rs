//! Reading and writing settings as TOML, the format of `--config`.

use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::catalogue;
use crate::error::require;
use crate::files::atomic;
use crate::files::source::Source;
use crate::settings::{Settings, Spec, Value};
use crate::{Error, Result};

pub(super) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Error::Input(format!("line {line}: {}", error.message()))
    })
}

pub(super) fn read_toml<T: DeserializeOwned>(source: &Source) -> Result<T> {
    let read = || {
        let bytes = source.contents()?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        require!(!is_malformed, "a TOML file must be saved as UTF-8");
        parse_toml(&text)
    };
    read().map_err(|error| source.blame(error))
}

/// Reads a TOML file of `key = value` lines. Returns the name of its `preset`, if it has one, and its other settings.
pub fn read_config(path: &Path) -> Result<(Option<String>, Settings)> {
    read_config_from(&Source::file(path))
}

/// Reads settings as [`read_config`] does, from a file that may be in memory.
pub fn read_config_from(source: &Source) -> Result<(Option<String>, Settings)> {
    let table: toml::Table = read_toml(source)?;
    let entries = table
        .into_iter()
        .map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    let (mut presets, entries): (Vec<_>, Vec<_>) =
        entries.partition(|(key, _)| key.eq_ignore_ascii_case("preset"));
    let settings = Settings::parse(entries, &catalogue::all()).map_err(|error| source.blame(error))?;
    Ok((presets.pop().map(|(_, name)| name), settings))
}

/// Writes the settings that `specs` name to a TOML file, as [`write_config_to`] describes.
pub fn write_config(path: &Path, settings: &Settings, specs: &[&Spec]) -> Result<()> {
    atomic::write(path, |out| write_config_to(out, settings, specs))
}

/// Writes the settings that `specs` name to `out` as TOML. A setting that the user did not choose is written as a
/// comment, because its default can depend on the data.
pub fn write_config_to(mut out: impl Write, settings: &Settings, specs: &[&Spec]) -> io::Result<()> {
    let line = |spec: &&Spec| {
        let value = match settings.value(spec) {
            // TOML has no unquoted words, and its integers are signed, so these two cases are written as
            // strings.
            value @ (Value::Auto | Value::Choice(_)) => format!("\"{value}\""),
            Value::Count(count) if i64::try_from(count).is_err() => format!("\"{count}\""),
            value => value.to_string(),
        };
        format!("{}{} = {value}\n", if settings.is_chosen(spec) { "" } else { "# " }, spec.key)
    };
    let lines: String = specs.iter().map(line).collect();
    write!(out, "# For atomscope --config. Settings after a # are at their defaults.\n{lines}")
}
