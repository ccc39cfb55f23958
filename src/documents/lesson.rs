//! Lessons: pages of a few sentences, each of which sets the scene that it speaks of.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::catalogue;
use crate::data::{DROPPED, NOISE};
use crate::error::require;
use crate::files::{LessonFile, Listing, Reading, SAMPLE_PREFIX, Source};
use crate::jobs::{Origin, Plan, Plane, Task};
use crate::settings::{Settings, Spec, choices};
use crate::{Error, Result};

macro_rules! bundled {
    ($($name:literal),+) => { [$(include_str!(concat!("../../assets/lessons/", $name, ".toml"))),+] };
}

const USUAL_STEPS: usize = 300;
const BUNDLED: [&str; 8] = bundled!(
    "1-few-atoms",
    "2-l1-zeros",
    "3-kkt-smo",
    "4-fase",
    "5-fsa",
    "6-fsa-lars",
    "7-learning",
    "8-denoising"
);

choices! {
    /// What stands beside a page's text.
    Stage {
        /// The run.
        Train = "train",
        /// An image rebuilt or mended by several coders.
        Compare = "compare",
        /// One or two coders on one patch.
        Inspect = "inspect",
        /// Two atoms in the plane.
        Plane = "plane",
    }
}

choices! {
    /// The atoms that a comparison uses.
    Basis {
        /// The run's.
        Live = "live",
        /// From a file.
        Saved = "saved",
        /// Overcomplete cosines.
        Cosines = "dct",
        /// The image's principal components.
        Components = "pca",
        /// Noise.
        Random = "random",
        /// Each method learns its own.
        Own = "own",
    }
}

/// One page. All but its title, text and stage may be left out.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[expect(missing_docs, reason = "docs/teaching.md has a table of them")]
pub struct Page {
    pub title: String,
    pub text: String,
    #[serde(default, rename = "try")]
    pub exercise: String,
    pub show: Stage,
    #[serde(default)]
    pub controls: Vec<String>,
    #[serde(default)]
    pub data: Vec<PathBuf>,
    #[serde(default, deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
    pub steps: Option<usize>,
    #[serde(default)]
    pub slow_motion: bool,
    #[serde(default)]
    pub baselines: bool,
    #[serde(default, deserialize_with = "crate::catalogue::list_of_settings")]
    pub coders: Vec<Settings>,
    #[serde(rename = "picture")]
    pub image: Option<PathBuf>,
    pub task: Option<Task>,
    pub dictionary: Option<Basis>,
    pub patch: Option<[f32; 2]>,
    pub solver_step: Option<usize>,
    #[serde(default)]
    pub plane: Plane,
}

/// A title and some pages.
pub type Lesson = LessonFile<Page>;

impl Lesson {
    /// Those that are built in, in the order of a lecture.
    pub fn bundled() -> Vec<Self> {
        BUNDLED.iter().map(|text| Self::parse(text).expect("the bundled lessons are tested")).collect()
    }

    /// Reads a lecturer's own, and checks every page now, so that none fails in front of a class.
    pub fn open(path: &Path) -> Result<Self> {
        let lesson = Self::read(path)?;
        let check = |page: &Page| {
            let most = if page.show == Stage::Inspect { 2 } else { 4 };
            require!(
                page.coders.len() <= most,
                "it has {} coders, and there is room for {most}",
                page.coders.len()
            );
            page.controls().and(lesson.plan(page)).and(lesson.image(page)).map(drop)
        };
        require!(!lesson.pages.is_empty(), "{}: it has no page: begin each with [[page]]", path.display());
        for (page, number) in lesson.pages.iter().zip(1..) {
            check(page).map_err(|error| Error::in_file(path, format_args!("page {number}: {error}")))?;
        }
        Ok(lesson)
    }

    /// The run behind a page.
    pub fn plan(&self, page: &Page) -> Result<Plan> {
        let paths: Vec<_> = page.data.iter().map(|path| self.place(path)).collect();
        let sources = if paths.is_empty() {
            Source::default_samples()
        } else {
            Listing::of(&paths, &Reading::default())?.sources
        };
        Ok(Plan { sources, origin: Origin::Fresh, settings: page.settings.only(&catalogue::all()) })
    }

    /// The image that a page names, if it does.
    pub fn image(&self, page: &Page) -> Result<Option<Source>> {
        page.image.as_ref().map(|path| Source::named(&self.place(path), &Reading::default())).transpose()
    }

    fn place(&self, path: &Path) -> PathBuf {
        if path.to_string_lossy().starts_with(SAMPLE_PREFIX) {
            path.to_owned()
        } else {
            self.path.with_file_name("").join(path)
        }
    }
}

impl Page {
    /// How far its run is trained; `None` if it is to be seen running.
    pub fn steps_to_take(&self) -> Option<usize> {
        self.steps.or((self.show != Stage::Train).then_some(USUAL_STEPS))
    }

    /// The settings whose controls it shows.
    pub fn controls(&self) -> Result<Vec<&'static Spec>> {
        self.controls.iter().map(|key| catalogue::find_in_window(key)).collect()
    }

    /// Those of its settings that are about what is done to the image.
    pub fn damage(&self) -> Settings {
        self.settings.only(&[&NOISE.spec, &DROPPED.spec])
    }
}
