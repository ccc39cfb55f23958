//! Estimating an image's noise from its patches of weakest texture (Liu, Tanaka and Okutomi 2013). Photon noise is
//! recognised by a variance that rises linearly with the brightness (Foi et al. 2008).

use super::Anscombe;
use super::patches::{Energy, energies};
use crate::Result;
use crate::data::{Extent, Image};

/// One in this many patches, those with the weakest texture, are assumed to hold only noise.
const WEAKEST_SHARE: usize = 20;
/// At least this many patches are assumed to hold only noise.
const FEWEST_WEAK: usize = 100;
/// A patch is also assumed to hold only noise if its texture is at most this factor times the noise's variance.
const LIKE_NOISE: f64 = 1.1;
/// The fewest patches in a bin of brightness.
const FEWEST_IN_BIN: usize = 150;
/// A bin's weight stops growing once it has this many patches of weak texture.
const MOST_WEIGHT: usize = 400;
const BINS: usize = 14;
/// Noise counts as photon noise only if its variance in the brightest bin is over this many times that in the darkest.
const LEAST_RISE: f64 = 1.5;
/// Noise counts as photon noise only if the fitted line leaves less than this share of the bins' scatter unexplained.
const MOST_UNEXPLAINED: f64 = 0.25;

/// The noise of an image.
#[derive(Debug, Clone, Copy)]
pub struct Noise {
    /// The standard deviation. For photon noise, it is the value at the image's mean brightness.
    pub sigma: f32,
    /// For photon noise, the transform that makes the standard deviation `sigma` at every brightness.
    pub photons: Option<Anscombe>,
}

impl Noise {
    /// Estimates the noise in `image`, whose range of values is `extent`.
    pub fn of(image: &Image, extent: &Extent) -> Result<Self> {
        let mut patches = energies(image, extent, true)?;
        if let Some(photons) = photon_noise(&patches) {
            return Ok(Self { sigma: photons.sigma() as f32, photons: Some(photons) });
        }
        if image.channels() > 1 {
            // The channels share most of their texture, so together they separate it from the noise better.
            patches = energies(image, extent, false)?;
        }
        let mut unclipped = without_clipped(&patches);
        let patches = if 10 * unclipped.len() >= patches.len() { &mut unclipped } else { &mut patches };
        Ok(Self { sigma: Level::of(patches).variance.sqrt() as f32, photons: None })
    }
}

/// Leaves out the clipped patches, because clipping removes part of the noise.
fn without_clipped(patches: &[Energy]) -> Vec<Energy> {
    patches.iter().copied().filter(|patch| patch.is_clipped == [false; 2]).collect()
}

/// The noise level of a set of patches, estimated from those with the weakest texture.
struct Level {
    brightness: f64,
    variance: f64,
    /// The weight of this estimate in a fit, which is proportional to its inverse variance. Any remaining texture
    /// lowers it.
    weight: f64,
}

impl Level {
    fn of(patches: &mut [Energy]) -> Self {
        let median = |some: &[Energy], part: fn(&Energy) -> f64| {
            *some
                .iter()
                .map(part)
                .collect::<Vec<_>>()
                .select_nth_unstable_by(some.len() / 2, f64::total_cmp)
                .1
        };
        patches.sort_by(|one, other| one.texture.total_cmp(&other.texture));
        let fewest = (patches.len() / WEAKEST_SHARE).max(FEWEST_WEAK).min(patches.len());
        let first_guess = median(&patches[..fewest], |patch| patch.noise);
        let weak = &patches
            [..patches.partition_point(|patch| patch.texture <= LIKE_NOISE * first_guess).max(fewest)];
        let variance = median(weak, |patch| patch.noise);
        let texture = median(weak, |patch| patch.texture);
        let weight = weak.len().min(MOST_WEIGHT) as f64 / (variance * variance.max(texture));
        Self { brightness: median(weak, |patch| patch.brightness), variance, weight }
    }

    /// The weighted mean of `part` over the `levels`.
    fn mean(levels: &[Self], part: impl Fn(&Self) -> f64) -> f64 {
        levels.iter().map(|level| level.weight * part(level)).sum::<f64>()
            / levels.iter().map(|level| level.weight).sum::<f64>()
    }

    /// Sorts the patches into bins of brightness, and estimates the noise in each. A bin is limited both in its number
    /// of patches and in its range, so that a few bright objects on a dark background get bins of their own.
    fn by_brightness(patches: &mut [Energy]) -> Vec<Self> {
        patches.sort_by(|one, other| one.brightness.total_cmp(&other.brightness));
        let most = patches.len() / BINS;
        let mut levels = Vec::new();
        let range =
            patches.first().zip(patches.last()).map_or(0.0, |(low, high)| high.brightness - low.brightness);
        let mut rest = patches;
        while rest.len() >= FEWEST_IN_BIN {
            let end = rest[0].brightness + range / BINS as f64;
            let count = rest.partition_point(|patch| patch.brightness < end).min(most).max(FEWEST_IN_BIN);
            let bin;
            (bin, rest) = rest.split_at_mut(count);
            levels.push(Self::of(bin));
        }
        levels.retain(|level| level.weight.is_finite());
        levels
    }
}

/// A line fitted to the variance against the brightness, by weighted least squares.
struct Line {
    slope: f64,
    intercept: f64,
    /// Whether the variance rises clearly and the line fits it well.
    is_convincing: bool,
}

impl Line {
    fn through(levels: &[Level]) -> Option<Self> {
        let [darkest, _, .., brightest] = levels else { return None };
        let mean = |part: &dyn Fn(&Level) -> f64| Level::mean(levels, part);
        let (x, y) = (mean(&|level| level.brightness), mean(&|level| level.variance));
        let (xx, yy) =
            (mean(&|level| (level.brightness - x).powi(2)), mean(&|level| (level.variance - y).powi(2)));
        let xy = mean(&|level| (level.brightness - x) * (level.variance - y));
        let slope = xy / xx;
        let unexplained = 1.0 - xy * xy / (xx * yy);
        let at = |brightness: f64| y + slope * (brightness - x);
        let rises = slope > 0.0 && at(brightest.brightness) > LEAST_RISE * at(darkest.brightness);
        Some(Self { slope, intercept: at(0.0), is_convincing: rises && unexplained < MOST_UNEXPLAINED })
    }
}

/// Fits a model of photon noise, and returns its transform if the noise is of that kind.
///
/// Zero is an ordinary photon count, so the line is fitted to patches that are clipped at black too. But the variance
/// of Gaussian noise that is clipped at black also rises with the brightness. That case is recognised by a constant
/// variance among the patches that are not clipped.
fn photon_noise(patches: &[Energy]) -> Option<Anscombe> {
    let mut unsaturated: Vec<_> = patches.iter().copied().filter(|patch| !patch.is_clipped[1]).collect();
    let levels = Level::by_brightness(&mut unsaturated);
    let line = Line::through(&levels).filter(|line| line.is_convincing)?;
    let unclipped = Level::by_brightness(&mut without_clipped(patches));
    let level = Level::mean(&unclipped, |level| level.variance);
    let off_level = Level::mean(&unclipped, |one| (one.variance - level).powi(2));
    let off_line =
        Level::mean(&unclipped, |one| (one.variance - line.slope * one.brightness - line.intercept).powi(2));
    let range = |levels: &[Level]| {
        if let [first, _, .., last] = levels { last.brightness - first.brightness } else { 0.0 }
    };
    // Any line looks flat over a short range, so the unclipped patches must span a third of the brightnesses.
    let is_level = 3.0 * range(&unclipped) > range(&levels) && off_level < off_line / 2.0;
    let brightness = patches.iter().map(|patch| patch.brightness).sum::<f64>() / patches.len() as f64;
    let variance = line.slope * brightness + line.intercept;
    (!is_level && variance > 0.0).then(|| Anscombe::new(line.slope, line.intercept, variance.sqrt()))
}
