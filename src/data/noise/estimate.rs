//! An image's noise, from its patches of weakest texture (Liu, Tanaka and Okutomi 2013). Photon
//! noise shows as a variance that rises along a line with the brightness (Foi et al. 2008).

use super::Anscombe;
use super::patches::{Energy, energies};
use crate::Result;
use crate::data::{Extent, Image};

/// The weakest twentieth of some patches, and at least so many, are taken to have no texture.
const WEAKEST_SHARE: usize = 20;
const FEWEST_WEAK: usize = 100;
/// So is any patch whose texture is within this factor of the noise's variance.
const LIKE_NOISE: f64 = 1.1;
/// A bin of brightness has at least so many patches, and counts as if it had at most so many weak ones.
const FEWEST_IN_BIN: usize = 150;
const MOST_WEIGHT: usize = 400;
const BINS: usize = 14;
/// Photon noise is at least this many times stronger, in variance, in the brightest bin than in the darkest.
const LEAST_RISE: f64 = 1.5;
/// And its line leaves at most this share of the bins' scatter unexplained.
const MOST_UNEXPLAINED: f64 = 0.25;

/// The noise of an image.
#[derive(Debug, Clone, Copy)]
pub struct Noise {
    /// Its standard deviation: for photon noise, that at the image's mean brightness.
    pub sigma: f32,
    /// For photon noise, what makes its deviation `sigma` at every brightness.
    pub photons: Option<Anscombe>,
}

impl Noise {
    /// Estimates it. `extent` is the image's own.
    pub fn of(image: &Image, extent: &Extent) -> Result<Self> {
        let mut patches = energies(image, extent, true)?;
        if let Some(photons) = photon_noise(&patches) {
            return Ok(Self { sigma: photons.sigma() as f32, photons: Some(photons) });
        }
        if image.channels() > 1 {
            // The channels share most of their texture, and so together tell it from noise better.
            patches = energies(image, extent, false)?;
        }
        let mut unclipped = without_clipped(&patches);
        let patches = if 10 * unclipped.len() >= patches.len() { &mut unclipped } else { &mut patches };
        Ok(Self { sigma: Level::of(patches).variance.sqrt() as f32, photons: None })
    }
}

/// Clipping takes away a part of the noise.
fn without_clipped(patches: &[Energy]) -> Vec<Energy> {
    patches.iter().copied().filter(|patch| patch.is_clipped == [false; 2]).collect()
}

/// The noise in the weakest of some patches.
struct Level {
    brightness: f64,
    variance: f64,
    /// The inverse variance of `variance`, up to a factor. Texture that is left makes it less sure.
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
        let (variance, texture) = (median(weak, |patch| patch.noise), median(weak, |patch| patch.texture));
        let weight = weak.len().min(MOST_WEIGHT) as f64 / (variance * variance.max(texture));
        Self { brightness: median(weak, |patch| patch.brightness), variance, weight }
    }

    /// The weighted mean of some `part` of each.
    fn mean(levels: &[Self], part: impl Fn(&Self) -> f64) -> f64 {
        levels.iter().map(|level| level.weight * part(level)).sum::<f64>()
            / levels.iter().map(|level| level.weight).sum::<f64>()
    }

    /// In order of brightness. A bin ends at a share of the patches or of their range, so that a
    /// few bright objects on a dark ground get bins of their own.
    fn by_brightness(patches: &mut [Energy]) -> Vec<Self> {
        patches.sort_by(|one, other| one.brightness.total_cmp(&other.brightness));
        let (most, mut levels) = (patches.len() / BINS, Vec::new());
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

/// Variance against brightness, by weighted least squares.
struct Line {
    slope: f64,
    intercept: f64,
    /// Whether the variance rises clearly, and as a line does.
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
        let (slope, unexplained) = (xy / xx, 1.0 - xy * xy / (xx * yy));
        let at = |brightness: f64| y + slope * (brightness - x);
        let rises = slope > 0.0 && at(brightest.brightness) > LEAST_RISE * at(darkest.brightness);
        Some(Self { slope, intercept: at(0.0), is_convincing: rises && unexplained < MOST_UNEXPLAINED })
    }
}

/// Zero is an ordinary count of photons, so the line is drawn through the darkest patches too. But
/// Gaussian noise that is clipped at black also rises from there, and is told by its being level
/// among the patches that are not clipped.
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
    // Over a short stretch any line looks level.
    let is_level = 3.0 * range(&unclipped) > range(&levels) && off_level < off_line / 2.0;
    let brightness = patches.iter().map(|patch| patch.brightness).sum::<f64>() / patches.len() as f64;
    let variance = line.slope * brightness + line.intercept;
    (!is_level && variance > 0.0).then(|| Anscombe::new(line.slope, line.intercept, variance.sqrt()))
}
