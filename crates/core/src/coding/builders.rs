//! A typed builder for each coder. The table at the end is also the one list of which coder has which setting.

use ndarray::ArrayView2;

use super::{
    ALPHA, Coder, ETA, Encoded, ITERATIONS, K, LAMBDA, MAX_ERROR, METHOD, MU, Method, NON_NEGATIVE, Q, REFIT,
    SCHEDULE, Schedule, TOLERANCE, WARM_START, WIDTH,
};
use crate::Result;
use crate::dictionary::Dictionary;
use crate::settings::builder::{Choices, setters};
use crate::settings::{Settings, Spec};

/// A method with its settings, such as `Omp::new(8)`.
pub trait SparseCoder {
    /// The method and what was chosen for it. Fails if a value is out of range.
    fn settings(&self) -> Result<Settings>;
}

/// Bare settings serve as a coder too, for programs that pick the method at run time.
impl SparseCoder for Settings {
    fn settings(&self) -> Result<Settings> {
        Ok(self.clone())
    }
}

macro_rules! builders {
    ($(
        $(#[$doc:meta])*
        $coder:ident($first:ident: $first_type:ty = $first_setting:ident) {
            main: [$($main:ident: $main_type:ty = $main_setting:ident),*],
            more: [$($more:ident: $more_type:ty = $more_setting:ident),*],
        }
    )+) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Default)]
            pub struct $coder {
                choices: Choices,
            }

            impl $coder {
                #[doc = concat!("Chooses [`", stringify!($first_setting), "`], and leaves the rest at their defaults.")]
                pub fn new($first: $first_type) -> Self {
                    Self { choices: Choices::default().with(&$first_setting, $first) }
                }

                setters!($($main: $main_type = $main_setting,)* $($more: $more_type = $more_setting,)*);

                /// Codes n×d `signals` exactly as they are given.
                pub fn encode(&self, dictionary: &Dictionary, signals: ArrayView2<'_, f32>) -> Result<Encoded> {
                    Coder::new(dictionary, None, &self.settings()?, None)?.encode(signals)
                }
            }

            impl SparseCoder for $coder {
                fn settings(&self) -> Result<Settings> {
                    self.choices.clone().with(&METHOD, Method::$coder).0
                }
            }
        )+

        pub(super) fn settings_of(method: Method) -> [Vec<&'static Spec>; 2] {
            match method {$(
                Method::$coder => {
                    [vec![&$first_setting.spec, $(&$main_setting.spec),*], vec![$(&$more_setting.spec),*]]
                }
            )+}
        }
    };
}

builders! {
    /// The lasso, drawn towards a trained encoder's guess f(x): min ½‖x − Dz‖² + λ‖z‖₁ + ½α‖z − f(x)‖².
    ///
    /// A bare dictionary has no encoder, so use it through [`Learner::coder`](crate::Learner::coder) or
    /// [`Model::with_coder`](crate::Model::with_coder).
    Fase(lambda: f32 = LAMBDA) {
        main: [alpha: f32 = ALPHA],
        more: [tolerance: f32 = TOLERANCE, warm_start: bool = WARM_START, refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// Feature selection with annealing: gradient steps on all atoms, dropping the weakest until k are left.
    #[doc(alias = "feature selection with annealing")]
    Fsa(k: usize = K) {
        main: [eta: f32 = ETA, mu: f32 = MU, iterations: usize = ITERATIONS, refit: bool = REFIT],
        more: [],
    }

    /// The lasso, min ½‖x − Dz‖² + λ‖z‖₁, by sequential minimal optimisation.
    #[doc(alias = "coordinate descent", alias = "lasso_cd", alias = "sequential minimal optimization")]
    Smo(lambda: f32 = LAMBDA) {
        main: [],
        more: [tolerance: f32 = TOLERANCE, refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// The lasso, min ½‖x − Dz‖² + λ‖z‖₁, solved exactly by following its path down to λ.
    #[doc(alias = "homotopy", alias = "lasso_lars", alias = "basis pursuit denoising")]
    Lasso(lambda: f32 = LAMBDA) {
        main: [],
        more: [refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// The lasso, min ½‖x − Dz‖² + λ‖z‖₁, solved exactly by feature-sign search.
    FeatureSign(lambda: f32 = LAMBDA) {
        main: [],
        more: [refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// Least angle regression: the lasso's path, stopped where atom k + 1 would enter.
    #[doc(alias = "least angle regression")]
    Lars(k: usize = K) {
        main: [refit: bool = REFIT],
        more: [non_negative: bool = NON_NEGATIVE],
    }

    /// Orthogonal matching pursuit: adds the atom most correlated with the residual, k times.
    #[doc(alias = "orthogonal matching pursuit")]
    Omp(k: usize = K) {
        main: [],
        more: [max_error: f32 = MAX_ERROR, refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// Order-recursive matching pursuit: adds the atom that lowers the error most, k times.
    #[doc(alias = "orthogonal least squares", alias = "forward selection")]
    Ormp(k: usize = K) {
        main: [],
        more: [max_error: f32 = MAX_ERROR, refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// Beam search over supports of k atoms, followed by swaps.
    Beam(k: usize = K) {
        main: [width: usize = WIDTH],
        more: [refit: bool = REFIT, non_negative: bool = NON_NEGATIVE],
    }

    /// Iteratively reweighted least squares for an ℓq penalty, cut to the k largest coefficients.
    #[doc(alias = "FOCUSS", alias = "iteratively reweighted least squares")]
    Irls(k: usize = K) {
        main: [q: f32 = Q],
        more: [schedule: Schedule = SCHEDULE, iterations: usize = ITERATIONS, refit: bool = REFIT],
    }
}
