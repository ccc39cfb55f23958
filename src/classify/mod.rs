//! The classifiers, the features that they are given, and the confusion matrix of their predictions.

mod adam;
mod confusion;
pub mod features;
mod forest;
mod neighbours;
mod network;
mod svm;

use ndarray::ArrayView2;

pub use self::confusion::Confusion;
pub use self::forest::TREES;
pub use self::neighbours::NEIGHBOURS;
pub use self::network::EPOCHS;
pub use self::svm::COST;
use crate::data::Examples;
use crate::error::require;
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};
use crate::{Result, Watch};

choices! {
    /// A method that predicts a class from features.
    Classifier {
        /// A linear support vector machine.
        Svm = "svm",
        /// A vote of the nearest training examples.
        Knn = "knn",
        /// A random forest.
        Forest = "forest",
        /// The neural network of Mahnaz (2015): two hidden layers of ReLUs, with dropout.
        Dnn = "dnn",
    }
}

/// Which classifier runs.
pub static CLASSIFIER: Setting<Option<Classifier>> = Setting::new(Spec {
    key: "classifier",
    symbol: "",
    name: "classifier",
    meaning: "A linear SVM, nearest neighbours, a random forest, or a network with two hidden layers. Auto is the SVM, except that it is the forest when the features are the raw columns of a table whose rows are not images.",
    range: Range::Choice(Classifier::NAMES),
    default: Value::Auto,
});

impl Classifier {
    /// The name on screen.
    pub const fn label(self) -> &'static str {
        ["SVM", "KNN", "Forest", "DNN"][self as usize]
    }

    /// The classifier's one setting.
    pub(crate) fn setting(self) -> &'static Spec {
        [&COST.spec, &NEIGHBOURS.spec, &TREES.spec, &EPOCHS.spec][self as usize]
    }

    /// Learns from `training`, and gives the class of each row of `unknown`. The result does not
    /// depend on the number of threads.
    pub fn classify(
        self,
        training: &Examples,
        unknown: ArrayView2<'_, f32>,
        settings: &Settings,
        watch: &Watch<'_>,
    ) -> Result<Vec<usize>> {
        let (rows, columns) = training.signals.dim();
        let labels = training.labels.len();
        require!(rows == labels && rows > 0, "there are {rows} training examples and {labels} labels");
        require!(
            columns == unknown.ncols() && columns > 0,
            "the training examples have {columns} features, and the examples to classify have {}",
            unknown.ncols()
        );
        require!(training.signals.is_standard_layout(), "the training examples must be stored by rows");
        let classify = match self {
            Self::Svm => svm::classify,
            Self::Knn => neighbours::classify,
            Self::Forest => forest::classify,
            Self::Dnn => network::classify,
        };
        classify(training, unknown.as_standard_layout().view(), settings, watch)
    }
}
