//! Sequential minimal optimisation (SMO): greedy coordinate descent for the lasso and for FASE.
//!
//! F. Mahnaz (2015), *Effective Auto Encoder for Unsupervised Sparse Representation*, master's thesis, Wayne State
//! University, §3.3.1 and Algorithm 1. Its update of the gradient is misprinted; docs/methods.md lists the
//! corrections that are made here.
//!
//! The objective is ½‖x − Dz‖² + λ‖z‖₁ + ½α‖z − f‖², where f is the encoder's guess at the code. For the lasso,
//! α is zero. With H = DᵀD, the negative gradient of the two smooth terms is g = Dᵀx + αf − (H + αI)z.
//!
//! The code is optimal when the KKT conditions hold: gⱼ = λ sign zⱼ where zⱼ ≠ 0, and |gⱼ| ≤ λ where zⱼ = 0.
//! An atom's *violation* vⱼ is the amount by which its condition fails.
//!
//! ```text
//! z ← 0, or f for a warm start
//! repeat:
//!     1. j ← argmax vⱼ, and stop if vⱼ ≤ threshold
//!     2. zⱼ ← soft(zⱼ + gⱼ/cⱼ, λ/cⱼ)         the exact minimum over zⱼ alone
//!     3. g ← g − Δzⱼ (Hⱼ + α eⱼ)             one row of H, so a step costs O(p)
//!
//! where cⱼ = Hⱼⱼ + α, soft(u, t) = sign(u) max(|u| − t, 0), eⱼ is the jth unit vector, and
//!       vⱼ = |gⱼ − λ sign zⱼ| if zⱼ ≠ 0, or else max(|gⱼ| − λ, 0)
//! ```
//!
//! | Symbol | Field of [`SmoSolver`] |
//! |---|---|
//! | z | `coefficients` |
//! | g − λ sign z, with sign 0 = 0 | `negative_gradient` |
//! | λ where zⱼ = 0, and 0 elsewhere | `subgradient_radii` |
//! | Dᵀx + αf | `linear_term` |
//! | H | `dictionary.gram` |
//! | λ, α | `lambda`, `ridges` |
//! | 1/cⱼ | `inverse_curvatures` |
//! | j, vⱼ | `worst_violator` |
//! | threshold: the tolerance times ‖Dᵀx‖∞, or less where λ is small | `threshold` |
//!
//! Stored in this way, every violation is |`negative_gradient`| − `subgradient_radii`, with no branch on zⱼ. The
//! solver works on atoms of unit length (see [`super::solver`]), so for an atom that was given with length ℓ, λ
//! stands for λ/ℓ and α for α/ℓ².

use pulp::Simd;

use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{self, Buffer, Lanes, PackedArgmax, Start, vector_count};
use crate::settings::{Range, Setting, Spec, Value};

/// α, the weight of the term that draws FASE's code towards the encoder's guess.
pub static ALPHA: Setting<f32> = Setting::new(Spec {
    key: "alpha",
    symbol: "α",
    name: "encoder weight",
    meaning: "The weight of ½‖z − f(x)‖². It acts as a ridge, so a larger one gives denser codes that the encoder guesses better, and blurs the atoms. Mahnaz (2015) uses 1.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [0.001, 10.0] },
    default: Value::Number(0.02),
});

/// The largest KKT violation that SMO leaves, relative to ‖Dᵀx‖∞.
pub static TOLERANCE: Setting<f32> = Setting::new(Spec {
    key: "tolerance",
    symbol: "",
    name: "tolerance",
    meaning: "SMO leaves no KKT violation above this share of the signal's largest correlation with an atom. It goes further where λ is very small.",
    range: Range::Number { allowed: [1e-9, 1e-3], usual: [1e-6, 1e-3] },
    default: Value::Number(1e-3),
});

/// Whether FASE starts SMO at the encoder's guess.
pub static WARM_START: Setting<bool> = Setting::new(Spec {
    key: "warm-start",
    symbol: "",
    name: "start SMO at the guess",
    meaning: "Start SMO at f(x), as Mahnaz (2015) does, and not at zero. A dense guess takes more steps.",
    range: Range::Switch,
    default: Value::Switch(false),
});

/// Rounding error builds up in the running gradient, so it is recomputed from the code after this many steps.
const STEPS_BETWEEN_RECOMPUTES: usize = 2048;
/// The threshold is tightened to this share of λ. Where λ is small, the usual tolerance would leave the objective
/// over 0.1% above its minimum.
const SHARE_OF_LAMBDA: f32 = 0.025;
/// The solver gives up after this many steps on one signal.
const MOST_STEPS: usize = 100 * STEPS_BETWEEN_RECOMPUTES;
/// The rounding error of a gradient, relative to the terms that are summed to make it.
const PRECISION: f32 = 2.0 * f32::EPSILON;

/// The settings of SMO, in the units of the signals and the atoms as they were given.
#[derive(Debug, Clone, Copy)]
pub struct SmoOptions {
    /// λ, the weight of ‖z‖₁.
    pub lambda: f32,
    /// α, the weight of ½‖z − f‖².
    pub alpha: f32,
    /// The relative violation at which the solver stops. It is `tolerance`, except when SMO polishes another
    /// solver's code.
    pub aim: f32,
    /// The relative violation above which the result is reported as not converged.
    pub tolerance: f32,
    /// Whether z starts at f and not at zero.
    pub warm_start: bool,
    /// Whether coefficients may be negative.
    pub signs: Signs,
}

/// The state of SMO on one signal. Vectors have an entry for each atom.
pub struct SmoSolver<'a> {
    /// The atoms and their Gram matrix H.
    dictionary: &'a Dictionary,
    /// The settings, which are the same for every signal.
    options: SmoOptions,
    /// The length of the longest atom as it was given.
    longest_atom: f32,
    /// α for each unit atom, which is α/ℓ² for an atom that was given with length ℓ.
    ridges: Vec<f32>,
    /// 1/(Hⱼⱼ + α), the inverse of the objective's second derivative along each coefficient.
    inverse_curvatures: Vec<f32>,
    /// Dᵀx + αf, which is the negative gradient at z = 0.
    linear_term: Buffer,
    /// The code z, with its zeros.
    coefficients: Buffer,
    /// The atoms whose coefficients have been set for this signal. Only they need to be read or cleared.
    touched: Vec<u32>,
    /// Whether each atom is in `touched`.
    is_touched: Vec<bool>,
    /// The negative gradient of the objective. It includes the L1 penalty only where z ≠ 0, since the penalty has
    /// no gradient at zero.
    negative_gradient: Buffer,
    /// How large `negative_gradient` may be at the optimum: λ where z = 0, and 0 elsewhere.
    subgradient_radii: Buffer,
    /// λ, scaled as this signal is.
    lambda: f32,
    /// ‖Dᵀx‖∞, to which the tolerances are relative.
    largest_correlation: f32,
    /// The solver stops once no violation is above this.
    threshold: f32,
    /// The atom with the largest KKT violation, and that violation.
    worst_violator: (usize, f32),
    /// The number of steps taken on this signal.
    steps: usize,
}

impl Solver for SmoSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        let signal = &signals[0];
        let lengths = &self.dictionary.lengths;
        let guess = if self.options.warm_start { signal.guess } else { &[] };
        let code =
            guess.iter().enumerate().map(|(atom, guess)| (atom as u32, guess * lengths[atom] * signal.scale));
        self.start_at(simd, signal, code);
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        // 1. Take the atom that violates the KKT conditions most.
        let (atom, violation) = self.worst_violator;
        if violation <= self.threshold || self.steps == MOST_STEPS {
            return None;
        }

        // 2. Solve for its coefficient, with all the others fixed.
        let change = self.minimize_coordinate(atom);

        // 3. g ← g − Δzⱼ (Hⱼ + α eⱼ).
        if self.options.alpha > 0.0 {
            self.negative_gradient[atom] -= self.ridges[atom] * change;
        }
        self.update_gradient_and_find_violator(simd, atom, change);

        // If the change was lost to rounding, the same step would repeat for ever, so the solver gives up
        // by spending all its steps. That also recomputes the gradient, so the final violation is exact.
        self.steps = if change == 0.0 { MOST_STEPS } else { self.steps + 1 };
        if self.steps.is_multiple_of(STEPS_BETWEEN_RECOMPUTES) {
            self.recompute_gradient(simd);
        }
        Some(Event::Solved(atom))
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.touched.iter().map(|&atom| (atom, self.coefficients[atom as usize])));
    }

    fn termination(&self, _: usize) -> Termination {
        let allowed = (self.options.tolerance * self.largest_correlation).max(f32::MIN_POSITIVE);
        if self.worst_violator.1 <= allowed { Termination::Converged } else { Termination::NotConverged }
    }
}

impl<'a> SmoSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, options: SmoOptions) -> Self {
        let count = dictionary.atom_count();
        let ridges: Vec<f32> = dictionary.inverse_lengths[..count]
            .iter()
            .map(|inverse_length| options.alpha * inverse_length * inverse_length)
            .collect();
        let curvatures =
            ridges.iter().enumerate().map(|(atom, ridge)| dictionary.gram.row(atom)[atom] + ridge);
        Self {
            dictionary,
            options,
            longest_atom: dictionary.lengths[..count].iter().copied().fold(0.0, f32::max),
            inverse_curvatures: curvatures.map(|curvature| curvature.recip().min(f32::MAX)).collect(),
            ridges,
            linear_term: Buffer::zeros(count),
            coefficients: Buffer::zeros(count),
            touched: Vec::new(),
            is_touched: vec![false; count],
            negative_gradient: Buffer::zeros(count),
            subgradient_radii: Buffer::zeros(count),
            lambda: 0.0,
            threshold: 0.0,
            largest_correlation: 0.0,
            worst_violator: (0, 0.0),
            steps: 0,
        }
    }

    /// Begins on `signal` from `code`, which is in standard units.
    #[inline(always)]
    pub fn start_at<S: Simd>(&mut self, simd: S, signal: &Signal<'_>, code: impl Iterator<Item = Entry>) {
        for atom in self.touched.drain(..) {
            self.coefficients[atom as usize] = 0.0;
            self.is_touched[atom as usize] = false;
        }
        for (atom, value) in code {
            if self.options.signs.feasible_magnitude(value) > 0.0 {
                self.set_coefficient(atom as usize, value);
            }
        }
        let lengths = &*self.dictionary.lengths;
        let inverse_lengths = &*self.dictionary.inverse_lengths;
        self.lambda = signal.standard(self.options.lambda);
        self.linear_term.copy_from_slice(signal.correlations);
        let scaled_alpha = self.options.alpha * signal.scale;
        for ((term, guess), inverse_length) in
            self.linear_term.iter_mut().zip(signal.guess).zip(inverse_lengths)
        {
            *term += scaled_alpha * guess * inverse_length;
        }
        // The tolerance must hold both for the atoms as given and for their unit versions, so the smaller of the
        // two measures of ‖Dᵀx‖∞ is used.
        let mut unit = simd.splat(0.0);
        let mut given = simd.splat(0.0);
        for at in 0..vector_count::<S>(lengths.len()) {
            let correlation = simd.load(signal.correlations, at).abs();
            unit = unit.max(correlation);
            given = given.max(correlation * simd.load(lengths, at));
        }
        self.largest_correlation = unit.largest().min(given.largest() / self.longest_atom);
        // A zero signal has no correlations, but the encoder's guess can still make its code non-zero.
        if signal.energy == 0.0 {
            self.largest_correlation = linalg::largest_magnitude(simd, &self.linear_term);
        }
        self.steps = 0;
        self.recompute_gradient(simd);
    }

    #[inline(always)]
    fn set_coefficient(&mut self, atom: usize, value: f32) {
        self.coefficients[atom] = value;
        if !self.is_touched[atom] {
            self.is_touched[atom] = true;
            self.touched.push(atom as u32);
        }
    }

    /// Computes the gradient, the stopping threshold and the worst violator from the code alone.
    #[inline(always)]
    fn recompute_gradient<S: Simd>(&mut self, simd: S) {
        let gram = &self.dictionary.gram;
        let inverse_lengths = &*self.dictionary.inverse_lengths;
        let coefficients = &*self.coefficients;
        let terms = self.touched.iter().map(|&atom| (gram.row(atom as usize), -coefficients[atom as usize]));
        linalg::combine(simd, &mut self.negative_gradient, Start::From(&self.linear_term), terms);
        for (radius, inverse_length) in self.subgradient_radii.iter_mut().zip(inverse_lengths) {
            *radius = self.lambda * inverse_length;
        }
        for &atom in &self.touched {
            let atom = atom as usize;
            let value = coefficients[atom];
            if value != 0.0 {
                self.negative_gradient[atom] -=
                    self.ridges[atom] * value + self.subgradient_radii[atom].copysign(value);
                self.subgradient_radii[atom] = 0.0;
            }
        }
        // The threshold is tightened for a small λ, at most 30-fold, but never to below the gradient's rounding
        // error.
        let l1_norm: f32 = self.touched.iter().map(|&atom| coefficients[atom as usize].abs()).sum();
        let noise = PRECISION * (linalg::largest_magnitude(simd, &self.linear_term) + l1_norm);
        let aim = self.options.aim * self.largest_correlation;
        let tightened = (SHARE_OF_LAMBDA * self.lambda / self.longest_atom).clamp(aim / 30.0, aim);
        self.threshold = tightened.max(noise).max(f32::MIN_POSITIVE);
        // With a change of zero, this only finds the worst violator.
        self.update_gradient_and_find_violator(simd, 0, 0.0);
    }

    /// Step 2: minimises the objective over one atom's coefficient, and returns the change in that coefficient.
    #[inline(always)]
    fn minimize_coordinate(&mut self, atom: usize) -> f32 {
        let old = self.coefficients[atom];
        // While a coefficient keeps its sign the objective is quadratic in it, so one Newton step is exact. Most
        // steps are of this kind, and skip the soft threshold.
        let new = old + self.negative_gradient[atom] * self.inverse_curvatures[atom];
        if new * old > 0.0 {
            self.coefficients[atom] = new;
            new - old
        } else {
            self.soft_threshold(atom)
        }
    }

    /// Step 2 for an atom that enters the support, leaves it or changes sign. Returns the change in its coefficient.
    #[inline(always)]
    fn soft_threshold(&mut self, atom: usize) -> f32 {
        let old = self.coefficients[atom];
        let lambda = self.lambda * self.dictionary.inverse_lengths[atom];
        let penalty_slope = |value: f32| if value == 0.0 { 0.0 } else { lambda.copysign(value) };
        let unpenalized =
            old + (self.negative_gradient[atom] + penalty_slope(old)) * self.inverse_curvatures[atom];
        let magnitude =
            self.options.signs.feasible_magnitude(unpenalized) - lambda * self.inverse_curvatures[atom];
        let new = if magnitude > 0.0 { magnitude.copysign(unpenalized) } else { 0.0 };
        self.set_coefficient(atom, new);
        // The stored gradient includes λ sign z, which has just changed.
        self.negative_gradient[atom] += penalty_slope(old) - penalty_slope(new);
        self.subgradient_radii[atom] = if new == 0.0 { lambda } else { 0.0 };
        new - old
    }

    /// Subtracts `change` times the atom's row of H from the negative gradient (step 3), and finds the worst violator
    /// for the next step 1. One pass does both, because this loop is where SMO spends its time.
    #[inline(always)]
    fn update_gradient_and_find_violator<S: Simd>(&mut self, simd: S, atom: usize, change: f32) {
        // Passing `signs` as a constant gives each case a loop of its own, with no branch inside.
        match self.options.signs {
            Signs::Any => self.update_with_signs(simd, atom, change, Signs::Any),
            Signs::Positive => self.update_with_signs(simd, atom, change, Signs::Positive),
        }
    }

    /// The loop of [`update_gradient_and_find_violator`](Self::update_gradient_and_find_violator).
    #[inline(always)]
    fn update_with_signs<S: Simd>(&mut self, simd: S, atom: usize, change: f32, signs: Signs) {
        // Cutting every slice to one length lets the compiler drop the bounds checks.
        let width = self.negative_gradient.len();
        let negative_gradient = &mut self.negative_gradient[..width];
        let radii = &self.subgradient_radii[..width];
        let coefficients = &self.coefficients[..width];
        let gram_row = &self.dictionary.gram.row(atom)[..width];
        let minus_change = simd.splat(-change);
        let mut worst = PackedArgmax::new(simd, width);
        for at in 0..vector_count::<S>(width) {
            let updated = simd.load(gram_row, at).mul_add(minus_change, simd.load(negative_gradient, at));
            updated.store(negative_gradient, at);
            let magnitude = match signs {
                Signs::Any => updated.abs(),
                // A positive coefficient may move either way, but one at zero may only rise.
                Signs::Positive => updated.abs_where(simd.load(coefficients, at).above(simd.splat(0.0))),
            };
            worst.offer(magnitude - simd.load(radii, at));
        }
        self.worst_violator = worst.finish();
    }
}
