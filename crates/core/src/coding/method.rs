//! The list of coders, and the settings that several of them share.

use std::sync::LazyLock;

use super::builders;
use crate::dictionary::MAX_ATOMS;
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};

choices! {
    /// A way to find a sparse code z for a signal x, with residual r = x − Dz.
    Method {
        /// ½‖r‖² + λ‖z‖₁ + ½α‖z − f(x)‖², by SMO. Needs a trained encoder f.
        Fase = "fase",
        /// ‖r‖² with at most k non-zeros, by feature selection with annealing.
        Fsa = "fsa",
        /// The lasso, ½‖r‖² + λ‖z‖₁, by SMO.
        Smo = "smo",
        /// The lasso, exactly, by the LARS homotopy.
        Lasso = "lasso",
        /// The lasso, exactly, by feature-sign search.
        FeatureSign = "feature-sign",
        /// The lasso's path, stopped where atom k + 1 would enter.
        Lars = "lars",
        /// At most k non-zeros, picking the largest correlation.
        Omp = "omp",
        /// At most k non-zeros, picking the largest drop in error.
        Ormp = "ormp",
        /// At most k non-zeros, by beam search and swaps.
        Beam = "beam",
        /// An ℓq penalty by reweighted least squares, cut to k non-zeros.
        Irls = "irls",
    }
}

impl Method {
    /// The name on screen.
    pub const fn label(self) -> &'static str {
        match self {
            Self::Fase => "FASE",
            Self::Fsa => "FSA",
            Self::Smo => "SMO",
            Self::Lasso => "Lasso",
            Self::FeatureSign => "Feature-sign",
            Self::Lars => "LARS",
            Self::Omp => "OMP",
            Self::Ormp => "ORMP",
            Self::Beam => "Beam",
            Self::Irls => "IRLS",
        }
    }

    /// What it does, in a sentence.
    pub const fn summary(self) -> &'static str {
        match self {
            Self::Fase => "The lasso, pulled towards a trained encoder's guess and solved by SMO.",
            Self::Fsa => "Gradient steps on all atoms, dropping the weakest until k are left.",
            Self::Smo => "The lasso, by solving again and again for the worst KKT violator alone.",
            Self::Lasso => "The lasso, exactly, by following its path down to λ.",
            Self::FeatureSign => "The lasso, exactly, by guessing signs and solving for the rest.",
            Self::Lars => "The lasso's path, stopped where atom k + 1 would enter.",
            Self::Omp => "Adds the atom most correlated with the residual, k times.",
            Self::Ormp => "Adds the atom that lowers the error most, k times.",
            Self::Beam => "Grows several supports at once, then swaps atoms while that helps.",
            Self::Irls => "Reweighted least squares for an ℓq penalty, cut to the k largest.",
        }
    }

    /// Whether λ sets its sparsity. For the others, k does.
    pub const fn is_l1(self) -> bool {
        matches!(self, Self::Fase | Self::Smo | Self::Lasso | Self::FeatureSign)
    }

    /// Whether it adds atoms greedily, and so ends on a least-squares fit with no refit.
    pub(crate) const fn is_pursuit(self) -> bool {
        matches!(self, Self::Omp | Self::Ormp | Self::Beam)
    }

    /// The settings that it has, in two lists: those that users change most often, and the rest.
    pub fn settings(self) -> [Vec<&'static Spec>; 2] {
        builders::settings_of(self)
    }

    /// Whether `spec` is among its settings.
    pub fn has(self, spec: &Spec) -> bool {
        self.settings().concat().contains(&spec)
    }

    /// Returns `settings` with this method chosen. What was chosen for another method is kept where it applies,
    /// except for `refit`, whose default depends on the method.
    pub fn chosen_in(self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        if settings.get(&METHOD) != self {
            settings = settings.where_applicable();
            settings.reset(&REFIT.spec);
        }
        settings.with(&METHOD, self).expect("every method is allowed")
    }

    /// Whether these `settings` make it finish with a refit. It is `None` for a pursuit, which needs none.
    pub fn refits(self, settings: &Settings) -> Option<bool> {
        (!self.is_pursuit()).then(|| settings.get(&REFIT).unwrap_or(self.refits_by_default()))
    }

    /// What `refit = auto` means for it.
    pub const fn refits_by_default(self) -> bool {
        matches!(self, Self::Fsa | Self::Irls)
    }
}

/// The settings that any method has, each once.
pub(crate) static METHOD_SETTINGS: LazyLock<Vec<&'static Spec>> = LazyLock::new(|| {
    let mut specs = Vec::new();
    for spec in Method::ALL.iter().flat_map(|method| method.settings().concat()) {
        if !specs.contains(&spec) {
            specs.push(spec);
        }
    }
    specs
});

/// Which coder runs.
pub static METHOD: Setting<Method> = Setting::new(Spec {
    key: "method",
    symbol: "",
    name: "method",
    meaning: "The coder that finds each signal's sparse code.",
    range: Range::Choice(Method::NAMES),
    default: Value::Choice(Method::Fase.name()),
});

/// λ, the weight of the L1 penalty.
pub static LAMBDA: Setting<Option<f32>> = Setting::new(Spec {
    key: "lambda",
    symbol: "λ",
    name: "sparsity penalty",
    meaning: "The weight of ‖z‖₁: a larger one gives fewer non-zeros. Auto is 1.1 times the root mean square of the preprocessed samples.",
    range: Range::Amplitude { usual: [0.05, 10.0] },
    default: Value::Auto,
});

/// k, the most non-zeros in a code.
pub static K: Setting<usize> = Setting::new(Spec {
    key: "k",
    symbol: "k",
    name: "non-zeros",
    meaning: "The most atoms that one code may use. The default shrinks to fit a smaller dictionary.",
    range: Range::Count { allowed: [1, MAX_ATOMS], usual: [1, 64] },
    default: Value::Count(8),
});

/// N, the number of iterations of FSA, and the most that IRLS may take.
pub static ITERATIONS: Setting<Option<usize>> = Setting::new(Spec {
    key: "iterations",
    symbol: "N",
    name: "iterations",
    meaning: "For FSA, the number of gradient steps, of which the first half drop atoms; auto is 200 or 400, by k and the dictionary. For IRLS, the most iterations that it may take; auto is 200.",
    range: Range::Count { allowed: [1, 100_000], usual: [10, 2000] },
    default: Value::Auto,
});

/// Whether to finish with least squares on the support.
pub static REFIT: Setting<Option<bool>> = Setting::new(Spec {
    key: "refit",
    symbol: "",
    name: "refit on the chosen atoms",
    meaning: "Finish with least squares on the atoms chosen, which undoes any shrinkage. Auto is on for FSA and IRLS.",
    range: Range::Switch,
    default: Value::Auto,
});

/// Whether coefficients must not be negative.
pub static NON_NEGATIVE: Setting<bool> = Setting::new(Spec {
    key: "non-negative",
    symbol: "",
    name: "non-negative codes",
    meaning: "Allow no negative coefficients.",
    range: Range::Switch,
    default: Value::Switch(false),
});
