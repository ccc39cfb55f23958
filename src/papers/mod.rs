//! Reproductions of the experiments in Mou and Barbu (2018) and Mahnaz (2015).

mod faces;
mod findings;
mod images;
mod mnist;
mod notebook;
mod objects;
mod speed;
mod tuning;

use std::path::Path;

pub use self::findings::Findings;
use self::notebook::Notebook;
use crate::settings::choices;
use crate::{Result, Watch};

choices! {
    /// An experiment to reproduce. Those named `poster` are from Mou and Barbu (2018), and those named `thesis` are
    /// from Mahnaz (2015).
    Reproduction {
        /// Dictionaries, rebuilt images and error curves.
        PosterPictures = "poster-pictures",
        /// The error against η, N and μ.
        PosterTuning = "poster-tuning",
        /// Table 1: the test error on MNIST.
        PosterMnist = "poster-mnist",
        /// Figures 3.1 and 3.2: the time to converge.
        ThesisSpeed = "thesis-speed",
        /// Table 4.1: the accuracy on CIFAR-10.
        ThesisCifar10 = "thesis-cifar10",
        /// Table 4.2 and Figure 4.1(c): the accuracy on Caltech-101.
        ThesisCaltech101 = "thesis-caltech101",
        /// Table 4.3: face recognition.
        ThesisFaces = "thesis-faces",
    }
}

/// The options for running a reproduction.
#[derive(Debug, Clone, Copy)]
pub struct Rerun<'a> {
    /// The data set, or a folder that holds it. With none, bundled data stands in where it can.
    pub data: Option<&'a Path>,
    /// The output folder for the table, the figures and the cache of finished cells. Each file's name begins with the
    /// reproduction's name.
    pub out: &'a Path,
    /// Whether to run a reduced form that takes under a minute.
    pub is_quick: bool,
    /// The seed of every random choice.
    pub seed: usize,
}

impl Reproduction {
    /// The title of the reproduction's report.
    pub const fn title(self) -> &'static str {
        match self {
            Self::PosterPictures => "Mou and Barbu (2018): dictionaries, rebuilt images and error curves",
            Self::PosterTuning => "Mou and Barbu (2018): error against η, N and μ",
            Self::PosterMnist => "Mou and Barbu (2018), Table 1: test error on MNIST",
            Self::ThesisSpeed => {
                "Mahnaz (2015), Figures 3.1 and 3.2: FASE against feature-sign with the dual"
            }
            Self::ThesisCifar10 => "Mahnaz (2015), Table 4.1: accuracy on CIFAR-10",
            Self::ThesisCaltech101 => "Mahnaz (2015), Table 4.2 and Figure 4.1(c): accuracy on Caltech-101",
            Self::ThesisFaces => "Mahnaz (2015), Table 4.3: face recognition",
        }
    }

    /// The names that the data set's folder may have, with the usual name first.
    pub const fn folders(self) -> &'static [&'static str] {
        match self {
            Self::PosterPictures | Self::PosterTuning => &["set12"],
            Self::PosterMnist => &["mnist"],
            Self::ThesisCifar10 => &["cifar-10-batches-bin", "cifar10", "cifar-10"],
            Self::ThesisSpeed | Self::ThesisCaltech101 => {
                &["caltech101", "caltech-101", "101_objectcategories"]
            }
            Self::ThesisFaces => &["orl_faces", "att_faces", "orl", "faces"],
        }
    }

    /// Runs the reproduction, and writes its table and figures. Work that an earlier run saved in the same folder is
    /// not repeated.
    pub fn run(self, rerun: Rerun<'_>, watch: &Watch<'_>) -> Result<Findings> {
        let mut notebook = Notebook::open(self, rerun, watch)?;
        match self {
            Self::PosterPictures => images::run(&mut notebook),
            Self::PosterTuning => tuning::run(&mut notebook),
            Self::PosterMnist => mnist::run(&mut notebook),
            Self::ThesisSpeed => speed::run(&mut notebook),
            Self::ThesisCifar10 => objects::cifar(&mut notebook),
            Self::ThesisCaltech101 => objects::caltech(&mut notebook),
            Self::ThesisFaces => faces::run(&mut notebook),
        }?;
        notebook.close()
    }
}
