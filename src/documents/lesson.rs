//! Lessons. Each page has a few sentences, and sets up the run and the view that they describe.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::catalogue;
use crate::data::{DROPPED, NOISE};
use crate::error::require;
use crate::files::{LessonFile, Listing, ReadOptions, SAMPLE_PREFIX, Source};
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
    /// The view that is shown beside a page's text.
    Stage {
        /// The training run.
        Train = "train",
        /// An image that several coders rebuild, denoise or inpaint.
        Compare = "compare",
        /// One or two coders on one patch.
        Inspect = "inspect",
        /// Two atoms in the plane.
        Plane = "plane",
    }
}

choices! {
    /// The dictionary that a comparison uses.
    Basis {
        /// The current dictionary of the training run.
        Live = "live",
        /// A dictionary that is read from a file.
        Saved = "saved",
        /// The overcomplete DCT.
        Cosines = "dct",
        /// The image's principal components.
        Components = "pca",
        /// Random atoms.
        Random = "random",
        /// A dictionary that each method learns from the image.
        Own = "own",
    }
}

/// One page of a lesson. Only `title`, `text` and `show` are required.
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
    /// The built-in lessons, in teaching order.
    pub fn bundled() -> Vec<Self> {
        BUNDLED.iter().map(|text| Self::parse(text).expect("the bundled lessons are tested")).collect()
    }

    /// Reads a lesson from a file. Every page is checked now, so that none fails in front of a class.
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

    /// The plan of the training run that `page` uses.
    pub fn plan(&self, page: &Page) -> Result<Plan> {
        let paths: Vec<_> = page.data.iter().map(|path| self.place(path)).collect();
        let sources = if paths.is_empty() {
            Source::default_samples()
        } else {
            Listing::of(&paths, &ReadOptions::default())?.sources
        };
        Ok(Plan { sources, origin: Origin::Fresh, settings: page.settings.only(&catalogue::all()) })
    }

    /// The image that `page` names, if it names one.
    pub fn image(&self, page: &Page) -> Result<Option<Source>> {
        page.image.as_ref().map(|path| Source::named(&self.place(path), &ReadOptions::default())).transpose()
    }

    /// Resolves `path` relative to the lesson's file, unless it names a bundled sample.
    fn place(&self, path: &Path) -> PathBuf {
        if path.to_string_lossy().starts_with(SAMPLE_PREFIX) {
            path.to_owned()
        } else {
            self.path.with_file_name("").join(path)
        }
    }
}

impl Page {
    /// The number of steps for which the page's run is trained, or `None` if the run is to be shown as it trains.
    pub fn steps_to_take(&self) -> Option<usize> {
        self.steps.or((self.show != Stage::Train).then_some(USUAL_STEPS))
    }

    /// The settings whose controls the page shows.
    pub fn controls(&self) -> Result<Vec<&'static Spec>> {
        self.controls.iter().map(|key| catalogue::find_in_window(key)).collect()
    }

    /// The page's settings for damaging the image: the noise that is added and the share of pixels that is dropped.
    pub fn damage(&self) -> Settings {
        self.settings.only(&[&NOISE.spec, &DROPPED.spec])
    }
}
