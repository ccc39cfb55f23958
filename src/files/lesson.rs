//! Reading a lesson from a TOML file. docs/teaching.md describes the keys.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::files::config::{parse_toml, read_toml};
use crate::files::source::Source;

/// The contents of a lesson's file. The type of a page is a parameter, because a higher layer defines it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonFile<Page> {
    /// The lesson's title.
    pub title: String,
    /// About how many minutes it takes to give the lesson.
    pub minutes: Option<u32>,
    /// The pages, in the order in which they are shown.
    #[serde(rename = "page")]
    pub pages: Vec<Page>,
    /// The lesson's file, beside which its data is looked for. It is empty for a lesson that is bundled or in
    /// memory.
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
