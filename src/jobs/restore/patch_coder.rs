//! Coding the patches of a restoration problem. Complete patches are coded in a batch, and a patch with holes is coded
//! on its known pixels alone.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::Problem;
use crate::coding::{Coder, Diagnostics, K, LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{Mask, PatchShape, Position, STRIDE};
use crate::error::require;
use crate::learning::{self, Model};
use crate::linalg;
use crate::model::{Codes, Dictionary, MAX_ATOMS};
use crate::settings::{Range, Setting, Settings, Spec};
use crate::{Cancel, Result, memory};

/// The default λ for inpainting, as a share of the image's contrast. It is small because the known pixels are exact.
const INPAINTING_LAMBDA: f32 = 0.01;

/// A patch with less than this share of its pixels known is too poorly determined to code, so it keeps the smooth fill.
const FEWEST_KNOWN: f32 = 0.1;

/// k as a comparison takes it. Unlike [`K`] it may be 0, which rebuilds each patch from its mean alone.
pub static K_OR_ZERO: Setting<usize> = Setting::new(Spec {
    meaning: "The most atoms that one code may use. With 0, each patch is rebuilt from its mean alone.",
    range: Range::Count { allowed: [0, MAX_ATOMS], usual: [0, 64] },
    ..K.spec
});

/// How many patches are coded at once.
pub(super) const PATCHES_PER_STEP: usize = 16_384;

/// Reconstructed patches.
pub(super) struct Patches {
    /// A row for each position, with the image's own channels and in conditioned units.
    pub samples: Array2<f32>,
    /// The same after a refit, if that was asked for.
    pub refitted: Option<Array2<f32>>,
    /// A row for each position, or one for each of its colour planes in turn if they were coded separately.
    pub codes: Codes,
    /// For each position, the non-zeros in all its codes together.
    pub nonzeros: Vec<f32>,
    /// For each position, the patch's weight in the average where patches overlap.
    pub weights: Vec<f32>,
    pub diagnostics: Diagnostics,
}

/// A model and a coder's settings, adapted to one problem.
#[derive(Debug, Clone)]
pub(super) struct PatchCoder {
    pub problem: Arc<Problem>,
    pub model: Model,
    /// The coder's settings, with any automatic value that depends on the data filled in.
    pub settings: Settings,
    pub shape: PatchShape,
}

impl PatchCoder {
    /// Sets up the coder. An L1 method with no λ gets the λ that gives a mean of k non-zeros, or a small fixed λ for
    /// inpainting.
    pub fn new(problem: Arc<Problem>, model: &Model, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let shape = model.patch_shape(&problem.observed)?;
        let method = settings.get(&METHOD);
        shape.last_position(&problem.observed)?;
        require!(
            problem.mask.is_none() || method != Method::Fase,
            "the encoder of fase needs whole patches: inpaint with smo, which is fase without the encoder"
        );
        let settings = problem.with_error_bound(settings.clone(), shape)?;
        // An error bound and a mask refer to the image's own samples, so preprocessing may then do no more than centre
        // each patch.
        let is_about_samples =
            problem.mask.is_some() || (problem.sigma.is_some() && method.has(&MAX_ERROR.spec));
        let mut model = if is_about_samples { model.only_centring()? } else { model.clone() };
        model.preprocessing = Arc::new(model.preprocessing.for_range(problem.conditioning.span().into()));
        let mut coder = Self { problem, model, settings, shape };
        if method.is_l1() && coder.settings.get(&LAMBDA).is_none() && coder.uses_atoms() {
            if coder.problem.mask.is_some() {
                coder.settings =
                    coder.settings.with(&LAMBDA, INPAINTING_LAMBDA * coder.problem.conditioning.span())?;
            } else {
                coder = coder.matched_to_k(&coder.sample_positions(1024), cancel)?;
            }
        }
        coder.coder()?;
        Ok(coder)
    }

    pub fn coder(&self) -> Result<Coder<'_>> {
        learning::coder(&self.model, &self.settings, || Ok(1.0))
    }

    /// Whether codes may have any non-zeros. A λ that was chosen outweighs a k of 0.
    pub fn uses_atoms(&self) -> bool {
        self.settings.get(&K) > 0
            || (self.settings.get(&METHOD).is_l1() && self.settings.get(&LAMBDA).is_some())
    }

    /// Whether a refit could change the codes, as it does wherever a penalty has shrunk their coefficients.
    pub fn shrinks(&self) -> bool {
        self.settings.get(&METHOD).refits(&self.settings) == Some(false) && self.uses_atoms()
    }

    /// The rows and the columns at which the patches start.
    pub fn grid(&self) -> Result<[Vec<usize>; 2]> {
        Ok(self.shape.grid(&self.problem.observed, self.stride())?)
    }

    /// The stride that was chosen, or the greatest at which the patches still cover every pixel if that is less.
    pub fn stride(&self) -> usize {
        let PatchShape { height, width, .. } = self.shape;
        self.settings.get(&STRIDE).min(if height == 1 { width } else { width.min(height) })
    }

    /// The codes of all the patches, row by row. A patch that needs no coding has empty codes.
    pub fn all_codes(&self, cancel: &Cancel) -> Result<Codes> {
        let [rows, columns] = self.grid()?;
        let count = rows.len() * columns.len();
        let mut codes = Codes::empty(self.model.dictionary.atom_count());
        for first in (0..count).step_by(PATCHES_PER_STEP) {
            let some = first..count.min(first + PATCHES_PER_STEP);
            let positions: Vec<_> =
                some.map(|index| [rows[index / columns.len()], columns[index % columns.len()]]).collect();
            codes.append(&self.code(&positions, false, cancel)?.codes);
            let bytes_so_far = 8 * (codes.shape().0 + codes.nonzeros());
            let bytes = bytes_so_far.div_ceil(first + positions.len()) * count;
            memory::check(bytes, format_args!("the codes of {count} patches"), "choose a larger stride")?;
        }
        Ok(codes)
    }

    /// The shape of the patches that are cut from the image. It has the image's channels, which may differ from the
    /// atoms'.
    pub fn cut_shape(&self) -> PatchShape {
        PatchShape { channels: self.problem.observed.channels(), ..self.shape }
    }

    /// The number of signals that each patch gives. It is 3 when grey atoms code each channel of a colour image
    /// separately, and otherwise 1.
    pub fn planes(&self) -> usize {
        self.problem.observed.channels().div_ceil(self.shape.channels)
    }

    /// The signals at `positions`, conditioned, with as many channels as the atoms have.
    pub fn cut(&self, positions: &[Position]) -> Array2<f32> {
        let mut patches = self.cut_shape().cut(&self.problem.observed, positions);
        self.problem
            .conditioning
            .apply(patches.as_slice_mut().expect("stored by rows"), self.cut_shape().length());
        match (self.problem.observed.channels(), self.shape.channels) {
            (3, 1) => self.cut_shape().split_channels(patches),
            (1, 3) => Array2::from_shape_fn((positions.len(), self.shape.length()), |(row, at)| {
                patches[[row, at / 3]]
            }),
            _ => patches,
        }
    }

    /// Converts signals that are laid out as [`cut`](Self::cut) gives them back to the image's own channels.
    fn joined(&self, signals: Array2<f32>) -> Array2<f32> {
        match (self.problem.observed.channels(), self.shape.channels) {
            (3, 1) => self.cut_shape().join_channels(signals),
            (1, 3) => Array2::from_shape_fn((signals.nrows(), self.cut_shape().length()), |(row, at)| {
                (0..3).map(|channel| signals[[row, 3 * at + channel]]).sum::<f32>() / 3.0
            }),
            _ => signals,
        }
    }

    /// Whether the patch at `position` needs coding. In inpainting, only a patch with a hole does.
    pub fn is_needed(&self, position: Position) -> bool {
        let (rows, columns) =
            (position[0]..position[0] + self.shape.height, position[1]..position[1] + self.shape.width);
        let has_hole = |mask: &Mask| {
            rows.into_iter().any(|row| {
                mask.missing().row(row).to_slice().is_some_and(|row| row[columns.clone()].contains(&true))
            })
        };
        self.problem.mask.as_ref().is_none_or(has_hole)
    }

    /// Whether this `pixel` of the patch is taken from the reconstruction. In inpainting, only missing pixels are.
    pub fn is_unknown(&self, [top, left]: Position, pixel: usize) -> bool {
        let place = [top + pixel / self.shape.width, left + pixel % self.shape.width];
        self.problem.mask.as_ref().is_none_or(|mask| mask.missing()[place])
    }

    /// Codes the patches at `positions`, and returns their reconstructions. If `also_refits`, it also returns those
    /// that the same atoms give after a refit.
    pub fn code(&self, positions: &[Position], also_refits: bool, cancel: &Cancel) -> Result<Patches> {
        let mut patches = Patches {
            samples: self.cut(positions),
            refitted: None,
            codes: Codes::empty(self.model.dictionary.atom_count()),
            nonzeros: vec![0.0; positions.len()],
            weights: vec![1.0; positions.len()],
            diagnostics: Diagnostics::default(),
        };
        let removed = self.model.preprocessing.apply(&mut patches.samples);
        match self.problem.mask {
            _ if !self.uses_atoms() => {
                (0..patches.samples.nrows()).for_each(|_| patches.codes.push(std::iter::empty()));
                patches.samples.fill(0.0);
            }
            Some(_) => self.code_known(&mut patches, positions, also_refits, cancel)?,
            None => self.code_whole(&mut patches, also_refits, cancel)?,
        }
        let in_own_channels = |mut signals| {
            self.model.preprocessing.undo(&mut signals, &removed);
            self.joined(signals)
        };
        patches.refitted = patches.refitted.map(in_own_channels);
        patches.samples = in_own_channels(patches.samples);
        let planes = self.planes();
        for (signal, code) in patches.codes.rows().enumerate() {
            patches.nonzeros[signal / planes] += code.values.len() as f32;
        }
        if self.problem.sigma.is_some() {
            // Each atom lets a little noise through, so a sparser patch gets more weight.
            let weight = |nonzeros: &f32| (1.0 + nonzeros / planes as f32).sqrt().recip();
            patches.weights = patches.nonzeros.iter().map(weight).collect();
        }
        Ok(patches)
    }

    fn code_whole(&self, patches: &mut Patches, also_refits: bool, cancel: &Cancel) -> Result<()> {
        let (coder, dictionary) = (self.coder()?, &self.model.dictionary);
        let coded = coder.encode_until(patches.samples.view(), cancel)?;
        if also_refits {
            patches.refitted = Some(dictionary.rebuild(&coder.refit(patches.samples.view(), &coded.codes)?));
        }
        patches.samples = dictionary.rebuild(&coded.codes);
        patches.diagnostics = coded.diagnostics;
        patches.codes = coded.codes;
        Ok(())
    }

    /// Codes each patch on its known pixels alone. Each position therefore has its own dictionary, made of those
    /// entries of the atoms, which its colour planes share.
    fn code_known(
        &self,
        patches: &mut Patches,
        positions: &[Position],
        also_refits: bool,
        cancel: &Cancel,
    ) -> Result<()> {
        let atoms = self.model.dictionary.atoms();
        let signals_at = |index: usize| index * self.planes()..(index + 1) * self.planes();
        let code = |(): &mut (), some: std::ops::Range<usize>| {
            cancel.check()?;
            let index = some.start;
            let is_known = |&sample: &usize| !self.is_unknown(positions[index], sample / self.shape.channels);
            let known: Vec<usize> = (0..atoms.ncols()).filter(is_known).collect();
            if (known.len() as f32) < FEWEST_KNOWN * atoms.ncols() as f32 || known.len() == atoms.ncols() {
                return Ok(None);
            }
            let only_known = |rows: Vec<&[f32]>| {
                let samples = rows.iter().flat_map(|row| known.iter().map(|&sample| row[sample])).collect();
                Array2::from_shape_vec((rows.len(), known.len()), samples).expect("a sample for each place")
            };
            let dictionary = Dictionary::new(only_known(
                (0..atoms.nrows()).map(|atom| linalg::row(&atoms, atom)).collect(),
            ))?;
            let signals =
                only_known(signals_at(index).map(|signal| linalg::row(&patches.samples, signal)).collect());
            let coder = Coder::new(&dictionary, None, &self.settings.where_applicable(), Some(1.0))?;
            let coded = coder.encode(signals.view())?;
            let refitted = also_refits.then(|| coder.refit(signals.view(), &coded.codes)).transpose()?;
            Ok(Some((coded, refitted, known.len())))
        };
        let coded: Vec<Result<_>> = linalg::map_blocks(positions.len(), 1, || (), code);
        patches.refitted = also_refits.then(|| patches.samples.clone());
        for (index, coded) in coded.into_iter().enumerate() {
            patches.weights[index] = FEWEST_KNOWN.powi(2);
            let Some((coded, refitted, known)) = coded? else {
                signals_at(index).for_each(|_| patches.codes.push(std::iter::empty()));
                continue;
            };
            let refitted = patches.refitted.as_mut().zip(refitted.as_ref());
            for (samples, codes) in [(&mut patches.samples, &coded.codes)].into_iter().chain(refitted) {
                samples
                    .slice_axis_mut(Axis(0), signals_at(index).into())
                    .assign(&self.model.dictionary.rebuild(codes));
            }
            patches.weights[index] = (known as f32 / atoms.ncols() as f32).powi(2);
            patches.codes.append(&coded.codes);
            patches.diagnostics.add(&coded.diagnostics);
        }
        Ok(())
    }
}
