//! min ½‖x − Dz‖² + λ‖z‖₁ + ½α‖z − f‖² by sequential minimal optimisation (Mahnaz 2015, with the
//! corrections in docs/methods.md): solve for the worst KKT violator alone, and repeat.

use pulp::Simd;

use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::linalg::{self, Buffer, Lanes, Start, vector_count};
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// α, the pull towards the encoder's guess.
pub static ALPHA: Setting<f32> = Setting::new(Spec {
    key: "alpha",
    symbol: "α",
    name: "pull to the encoder",
    meaning: "The weight of ½‖z − f(x)‖². It acts as a ridge, so a larger one gives denser codes that the encoder guesses better, and blurs the atoms. The thesis has 1.",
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
    meaning: "Start SMO at f(x), as the thesis does, and not at zero. A dense guess takes more steps.",
    range: Range::Switch,
    default: Value::Switch(false),
});

/// Rounding builds up in the running gradient, so it is computed afresh after this many steps.
const STEPS_BETWEEN_REFRESHES: usize = 2048;
/// Where λ is small, violations must be small beside it too, or the objective is off by over 0.1%.
const SHARE_OF_LAMBDA: f32 = 0.025;
const MOST_STEPS: usize = 100 * STEPS_BETWEEN_REFRESHES;
/// What single precision can tell of a gradient, relative to the terms that make it up.
const PRECISION: f32 = 2.0 * f32::EPSILON;

#[derive(Debug, Clone, Copy)]
pub struct SmoOptions {
    pub lambda: f32,
    pub alpha: f32,
    /// It works until `aim`, and says that it stopped short only if it missed `tolerance`.
    pub aim: f32,
    pub tolerance: f32,
    pub warm_start: bool,
    pub signs: Signs,
}

pub struct SmoSolver<'a> {
    dictionary: &'a Dictionary,
    options: SmoOptions,
    longest_atom: f32,
    /// α in standard units, and 1 over the curvature, for each atom.
    ridges: Vec<f32>,
    inverse_curvatures: Vec<f32>,
    /// The quadratic's linear term: Dᵀx + αf.
    target: Buffer,
    values: Buffer,
    /// The atoms that have had a value, and a flag for each atom that is among them.
    touched: Vec<u32>,
    is_touched: Vec<bool>,
    /// Minus the gradient, less the penalty's slope where z ≠ 0. So an atom's violation is
    /// |pull| − slack, where slack is λ at z = 0 and nothing elsewhere.
    pulls: Buffer,
    slacks: Buffer,
    lambda: f32,
    /// The signal's largest correlation, which tolerances are shares of.
    size: f32,
    threshold: f32,
    worst: (usize, f32),
    steps: usize,
}

impl<'a> SmoSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, options: SmoOptions) -> Self {
        let count = dictionary.atom_count();
        let ridges: Vec<f32> =
            dictionary.inverse_lengths[..count].iter().map(|cost| options.alpha * cost * cost).collect();
        let curvatures =
            ridges.iter().enumerate().map(|(atom, ridge)| dictionary.gram.row(atom)[atom] + ridge);
        Self {
            dictionary,
            options,
            longest_atom: dictionary.lengths[..count].iter().copied().fold(0.0, f32::max),
            inverse_curvatures: curvatures.map(|curvature| curvature.recip().min(f32::MAX)).collect(),
            ridges,
            target: Buffer::zeros(count),
            values: Buffer::zeros(count),
            touched: Vec::new(),
            is_touched: vec![false; count],
            pulls: Buffer::zeros(count),
            slacks: Buffer::zeros(count),
            lambda: 0.0,
            threshold: 0.0,
            size: 0.0,
            worst: (0, 0.0),
            steps: 0,
        }
    }

    /// Starts from `code` and not from zero.
    #[inline(always)]
    pub fn start_at<S: Simd>(&mut self, simd: S, signal: &Signal<'_>, code: impl Iterator<Item = Entry>) {
        for atom in self.touched.drain(..) {
            (self.values[atom as usize], self.is_touched[atom as usize]) = (0.0, false);
        }
        for (atom, value) in code {
            if self.options.signs.pull(value) > 0.0 {
                self.set_value(atom as usize, value);
            }
        }
        let (lengths, costs) = (&*self.dictionary.lengths, &*self.dictionary.inverse_lengths);
        self.lambda = signal.standard(self.options.lambda);
        self.target.copy_from_slice(signal.correlations);
        let pull = self.options.alpha * signal.scale;
        for ((target, guess), cost) in self.target.iter_mut().zip(signal.guess).zip(costs) {
            *target += pull * guess * cost;
        }
        // The tolerance holds both for the atoms as given and for their unit versions.
        let (mut unit, mut given) = (simd.splat(0.0), simd.splat(0.0));
        for at in 0..vector_count::<S>(lengths.len()) {
            let correlation = simd.load(signal.correlations, at).abs();
            (unit, given) = (unit.max(correlation), given.max(correlation * simd.load(lengths, at)));
        }
        self.size = unit.largest().min(given.largest() / self.longest_atom);
        if signal.energy == 0.0 {
            self.size = linalg::largest_magnitude(simd, &self.target);
        }
        self.steps = 0;
        self.refresh(simd);
    }

    #[inline(always)]
    fn set_value(&mut self, atom: usize, value: f32) {
        self.values[atom] = value;
        if !std::mem::replace(&mut self.is_touched[atom], true) {
            self.touched.push(atom as u32);
        }
    }

    /// Computes the pulls and slacks from the code alone.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S) {
        let (gram, costs, values) = (&self.dictionary.gram, &*self.dictionary.inverse_lengths, &*self.values);
        let terms = self.touched.iter().map(|&atom| (gram.row(atom as usize), -values[atom as usize]));
        linalg::combine(simd, &mut self.pulls, Start::From(&self.target), terms);
        for (slack, cost) in self.slacks.iter_mut().zip(costs) {
            *slack = self.lambda * cost;
        }
        for &atom in &self.touched {
            let (atom, value) = (atom as usize, values[atom as usize]);
            if value != 0.0 {
                self.pulls[atom] -= self.ridges[atom] * value + self.slacks[atom].copysign(value);
                self.slacks[atom] = 0.0;
            }
        }
        let in_code: f32 = self.touched.iter().map(|&atom| values[atom as usize].abs()).sum();
        let noise = PRECISION * (linalg::largest_magnitude(simd, &self.target) + in_code);
        let aim = self.options.aim * self.size;
        let beside_lambda = (SHARE_OF_LAMBDA * self.lambda / self.longest_atom).clamp(aim / 30.0, aim);
        self.threshold = beside_lambda.max(noise).max(f32::MIN_POSITIVE);
        self.shift(simd, 0, 0.0);
    }

    /// Follows a `change` in one atom's value through all the pulls, and finds the worst violator.
    #[inline(always)]
    fn shift<S: Simd>(&mut self, simd: S, atom: usize, change: f32) {
        match self.options.signs {
            Signs::Any => self.shift_with_signs(simd, atom, change, Signs::Any),
            Signs::Positive => self.shift_with_signs(simd, atom, change, Signs::Positive),
        }
    }

    /// `signs` is a constant where this is inlined, which takes it out of the loop.
    #[inline(always)]
    fn shift_with_signs<S: Simd>(&mut self, simd: S, atom: usize, change: f32, signs: Signs) {
        let width = self.pulls.len();
        let (pulls, slacks, values) =
            (&mut self.pulls[..width], &self.slacks[..width], &self.values[..width]);
        let row = &self.dictionary.gram.row(atom)[..width];
        // An atom's index rides in the low bits of its violation, so one maximum finds both.
        let index_bits = width.next_power_of_two() as u32 - 1;
        let high_bits = simd.splat(f32::from_bits(!index_bits));
        let stride = simd.splat(f32::from_bits(S::F32_LANES as u32));
        let (change, mut worst, mut indices) = (simd.splat(-change), simd.splat(0.0), simd.lane_numbers());
        for at in 0..vector_count::<S>(width) {
            let pull = simd.load(row, at).mul_add(change, simd.load(pulls, at));
            pull.store(pulls, at);
            let size = match signs {
                Signs::Any => pull.abs(),
                // An atom at zero may not be pulled below it, but a positive one may be pulled down.
                Signs::Positive => pull.unless(simd.load(values, at).above(simd.splat(0.0)).sign_bit()),
            };
            worst = worst.max(((size - simd.load(slacks, at)) & high_bits) | indices);
            indices = indices.add_bits(stride);
        }
        let worst = worst.largest_bits();
        self.worst = ((worst & index_bits) as usize, f32::from_bits(worst | index_bits));
    }

    /// Solves for an atom that enters, leaves or changes sign, and returns its change.
    #[inline(always)]
    fn soft_threshold(&mut self, atom: usize) -> f32 {
        let (old, penalty) = (self.values[atom], self.lambda * self.dictionary.inverse_lengths[atom]);
        let slope = |value: f32| if value == 0.0 { 0.0 } else { penalty.copysign(value) };
        let unpenalized = old + (self.pulls[atom] + slope(old)) * self.inverse_curvatures[atom];
        let size = self.options.signs.pull(unpenalized) - penalty * self.inverse_curvatures[atom];
        let new = if size > 0.0 { size.copysign(unpenalized) } else { 0.0 };
        self.set_value(atom, new);
        self.pulls[atom] += slope(old) - slope(new);
        self.slacks[atom] = if new == 0.0 { penalty } else { 0.0 };
        new - old
    }
}

impl Solver for SmoSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        let (signal, lengths) = (&signals[0], &self.dictionary.lengths);
        let guess = if self.options.warm_start { signal.guess } else { &[] };
        let code =
            guess.iter().enumerate().map(|(atom, guess)| (atom as u32, guess * lengths[atom] * signal.scale));
        self.start_at(simd, signal, code);
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        if self.worst.1 <= self.threshold || self.steps == MOST_STEPS {
            return None;
        }
        let atom = self.worst.0;
        let old = self.values[atom];
        // Most steps only adjust an atom that is in use, and that needs no threshold.
        let adjusted = old + self.pulls[atom] * self.inverse_curvatures[atom];
        let change = if adjusted * old > 0.0 {
            self.values[atom] = adjusted;
            adjusted - old
        } else {
            self.soft_threshold(atom)
        };
        if self.options.alpha > 0.0 {
            self.pulls[atom] -= self.ridges[atom] * change;
        }
        self.shift(simd, atom, change);
        // A change too small for the value to hold would repeat for ever.
        self.steps = if change == 0.0 { MOST_STEPS } else { self.steps + 1 };
        if self.steps.is_multiple_of(STEPS_BETWEEN_REFRESHES) {
            self.refresh(simd);
        }
        Some(Event::Solved(atom))
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.touched.iter().map(|&atom| (atom, self.values[atom as usize])));
    }

    fn termination(&self, _: usize) -> Termination {
        let allowed = (self.options.tolerance * self.size).max(f32::MIN_POSITIVE);
        if self.worst.1 <= allowed { Termination::Converged } else { Termination::NotConverged }
    }
}
