//! A lesson as a TOML file. docs/teaching.md describes it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::files::config::{parse_toml, read_toml};
use crate::files::source::Source;

/// A lesson whose pages are of type `Page`, which the layer above defines.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonFile<Page> {
    /// What it is called.
    pub title: String,
    /// About how long it takes to give.
    pub minutes: Option<u32>,
    /// In order.
    #[serde(rename = "page")]
    pub pages: Vec<Page>,
    /// Its file, beside which its own data is looked for; nothing if it is bundled.
    #[serde(skip)]
    pub path: PathBuf,
}

impl<Page: DeserializeOwned> LessonFile<Page> {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        parse_toml(text)
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::read_from(&Source::file(path))
    }

    /// Reads a lesson from a file that may be in memory. Such a lesson has no folder in which to look for its data.
    pub fn read_from(source: &Source) -> Result<Self> {
        let path = source.path().and_then(|path| std::path::absolute(path).ok()).unwrap_or_default();
        Ok(Self { path, ..read_toml(source)? })
    }
}
