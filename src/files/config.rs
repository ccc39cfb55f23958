//! Settings as text: a TOML file, or the JSON inside a model.

use std::path::Path;

use crate::learning::catalogue;
use crate::settings::Settings;
use crate::{Error, Result};

/// Reads a TOML file of `key = value` lines. Returns its `preset` apart, if it names one.
pub fn read_config(path: &Path) -> Result<(Option<String>, Settings)> {
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => Error::in_file(path, "a TOML file must be saved as UTF-8"),
        _ => Error::in_file(path, error),
    })?;
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Error::in_file(path, format_args!("line {line}: {}", error.message()))
    })?;
    let entries = table
        .into_iter()
        .map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    let (mut presets, entries): (Vec<_>, Vec<_>) =
        entries.partition(|(key, _)| key.eq_ignore_ascii_case("preset"));
    let settings = parse_settings(entries).map_err(|error| Error::in_file(path, error))?;
    Ok((presets.pop().map(|(_, name)| name), settings))
}

pub(super) fn parse_settings(entries: impl IntoIterator<Item = (String, String)>) -> Result<Settings> {
    let mut settings = Settings::default();
    for (key, text) in entries {
        let unknown = || {
            Error::Input(format!("there is no setting called `{key}`: `atomscope train --help` lists them"))
        };
        let spec = catalogue::find(&key).ok_or_else(unknown)?;
        crate::error::require!(!settings.is_chosen(spec), "`{}` is given twice: remove one", spec.key);
        settings.set(spec, spec.parse(&text)?)?;
    }
    Ok(settings)
}
