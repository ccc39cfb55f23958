//! The range of an image's samples, estimated so that hot pixels, sentinel values and a blank surround do not
//! affect it.

use std::ops::Range;

use crate::linalg;

const SAMPLES_EXAMINED: usize = 1 << 16;
/// Outliers lie beyond a gap that is this many times as wide as all the other samples' range.
const GAP: f64 = 3.0;
/// Samples beyond such a gap are outliers only if they are at most this share of all samples. Otherwise they are a
/// part of the image.
const MOST_OUTLIERS: f64 = 0.002;
/// That share leaves out this many of the most repeated values, since a sentinel such as -9999 can fill much of an
/// image.
const MOST_SENTINELS: usize = 3;
/// Samples that are this many interquartile ranges from zero lose too many digits to their offset.
const LARGE_OFFSET: f64 = 300.0;
/// An image that uses less than this share of its range is dim.
const DIM: f64 = 0.3;
/// Samples in 0..1 that span less than this, which is a few steps of 16 bits, are not taken to come from an integer
/// format.
const NARROWEST_INTEGERS: f64 = 1e-4;
const FEWEST_MEDIANS: usize = 256;

/// Robust bounds on some samples.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    /// The least and the greatest sample that is no outlier.
    pub bounds: [f64; 2],
    /// How many samples lie outside `bounds`.
    pub outliers: usize,
    /// The bounds without the most extreme thousandth of the samples at each end.
    trimmed: [f64; 2],
    /// The 1st and 99th percentiles of the parts that are not flat.
    pub central: [f64; 2],
    /// The 25th and 75th percentiles of the parts that are not flat.
    quartiles: [f64; 2],
}

impl Extent {
    /// Measures the samples `sample(0)` to `sample(count - 1)`. NaN stands for a sample that is not known.
    pub fn of(count: usize, sample: impl Fn(usize) -> f64 + Sync) -> Self {
        Self::within([f64::MIN, f64::MAX], count, sample)
    }

    /// Like [`of`](Self::of), for an image that is to be restored. Its hot pixels count as outliers however many
    /// and varied they are: each is isolated, so it vanishes from a median of three neighbours.
    pub fn of_pixels(count: usize, sample: impl Fn(usize) -> f64 + Sync) -> Self {
        let median = |index: usize| {
            let mut near = [0, 3, 6].map(|distance| sample((index + distance) % count));
            near.sort_unstable_by(f64::total_cmp);
            near.iter().all(|value| value.is_finite()).then_some(near[1])
        };
        let mut medians: Vec<f64> = examined(count).filter_map(median).collect();
        medians.sort_unstable_by(f64::total_cmp);
        // Too few medians would give too narrow a range.
        let limits = if medians.len() < FEWEST_MEDIANS { [f64::MIN, f64::MAX] } else { fences(&medians) };
        Self::within(limits, count, sample)
    }

    /// Measures the samples, counting any outside `limits` as outliers too.
    fn within(limits: [f64; 2], count: usize, sample: impl Fn(usize) -> f64 + Sync) -> Self {
        let sorted = |is_wanted: &dyn Fn(usize) -> bool| {
            let wanted = examined(count).filter(|&index| is_wanted(index));
            let mut values: Vec<f64> = wanted.map(&sample).filter(|value| value.is_finite()).collect();
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let all = sorted(&|_| true);
        let [floor, ceiling] = fences(&all);
        let [floor, ceiling] = [floor.max(limits[0]), ceiling.min(limits[1])];
        let scan = |(): &mut (), part: Range<usize>| {
            part.map(&sample).fold((f64::MAX, f64::MIN, 0), |(low, high, outliers), value| {
                if (floor..=ceiling).contains(&value) {
                    (low.min(value), high.max(value), outliers)
                } else {
                    (low, high, outliers + usize::from(!value.is_nan()))
                }
            })
        };
        let (low, high, outliers) = linalg::map_blocks(count, 1 << 16, || (), scan)
            .into_iter()
            .fold((f64::MAX, f64::MIN, 0), |all, part| {
                (all.0.min(part.0), all.1.max(part.1), all.2 + part.2)
            });
        let bounds = if low <= high { [low, high] } else { [0.0; 2] };
        let without = |one_in: usize, values: &[f64]| {
            let inliers = &values[values.partition_point(|&value| value < low)..];
            let inliers = &inliers[..inliers.partition_point(|&value| value <= high)];
            let trim = inliers.len() / one_in;
            let ends = inliers.get(trim).map(|&least| [least, inliers[inliers.len() - 1 - trim]]);
            ends.filter(|[least, most]| most > least).unwrap_or(bounds)
        };
        // Flat parts are found by comparing samples three apart, which share a channel both in grey and in colour.
        let uneven = sorted(&|index| {
            sample(index) != sample((index + 3) % count) && !sample((index + 3) % count).is_nan()
        });
        Self {
            bounds,
            outliers,
            trimmed: without(1000, &all),
            central: without(100, &uneven),
            quartiles: without(4, &uneven),
        }
    }

    /// The distance between the two [`central`](Self::central) percentiles.
    pub fn central_span(&self) -> f64 {
        self.central[1] - self.central[0]
    }

    /// The range 0 to 1, widened if need be to include `bounds`.
    pub fn with_unit_range(&self) -> [f32; 2] {
        [self.bounds[0].min(0.0) as f32, self.bounds[1].max(1.0) as f32]
    }

    /// Whether `low..high` covers only a small share of [`with_unit_range`](Self::with_unit_range).
    fn is_dim(&self, [low, high]: [f64; 2]) -> bool {
        let [black, white] = self.with_unit_range().map(f64::from);
        high > low && high - low < DIM * (white - black)
    }

    /// See [`Image::range`](super::Image::range).
    pub fn range(&self) -> [f32; 2] {
        let [low, high] = self.bounds;
        let could_be_integers = low >= 0.0 && high <= 1.0 && high - low > NARROWEST_INTEGERS;
        if self.is_dim(self.bounds) && !could_be_integers {
            [low as f32, high as f32]
        } else {
            self.with_unit_range()
        }
    }

    /// See [`Image::levels`](super::Image::levels).
    pub fn levels(&self) -> [f32; 2] {
        if self.is_dim(self.trimmed) { self.trimmed.map(|end| end as f32) } else { self.with_unit_range() }
    }

    /// The sample itself, or for an outlier the nearest ordinary value.
    #[inline(always)]
    pub fn clamped(&self, sample: f32) -> f32 {
        sample.max(self.bounds[0] as f32).min(self.bounds[1] as f32)
    }

    /// Whether `sample` lies outside the bounds.
    pub fn is_outlier(&self, sample: f32) -> bool {
        self.outliers > 0 && self.clamped(sample) != sample
    }

    /// What to subtract from the samples so that single precision can work on them: usually 0.
    pub fn offset(&self) -> f64 {
        let [low, high] = self.quartiles;
        if low.abs() > LARGE_OFFSET * (high - low) { low.midpoint(high) } else { 0.0 }
    }
}

/// The indices of an evenly spaced subset of `count` samples.
fn examined(count: usize) -> impl Iterator<Item = usize> {
    // An odd step that is no multiple of 3 falls on every column and every channel.
    let step =
        (count / SAMPLES_EXAMINED..).find(|step| step % 2 == 1 && step % 3 != 0).expect("there is one");
    (0..count).step_by(step)
}

/// The limits beyond which `sorted` samples are outliers. The inliers begin as the middle half of the distinct
/// values, so that a blank surround counts only once, and grow outwards until they meet a wide gap.
fn fences(sorted: &[f64]) -> [f64; 2] {
    let runs: Vec<&[f64]> = sorted.chunk_by(|one, next| one == next).collect();
    if runs.len() < 2 {
        return [f64::MIN, f64::MAX];
    }
    let (mut first, mut last) = (runs.len() / 4, runs.len() - 1 - runs.len() / 4);
    if let [low, middle, high] = runs[..] {
        // Flags of 0 and 1 beside a sentinel have no middle half, so the nearer two are the bulk.
        (first, last) = if middle[0] - low[0] < high[0] - middle[0] { (0, 1) } else { (1, 2) };
    }
    let is_rare = |tail: &[&[f64]]| {
        let mut lengths: Vec<usize> = tail.iter().map(|run| run.len()).collect();
        lengths.sort_unstable();
        let others: usize = lengths.iter().rev().skip(MOST_SENTINELS).sum();
        others as f64 <= (MOST_OUTLIERS * sorted.len() as f64).max(2.0)
    };
    let reach = |first: usize, last: usize| GAP * (runs[last][0] - runs[first][0]);
    loop {
        let before = (first, last);
        while first > 0
            && (runs[first][0] - runs[first - 1][0] <= reach(first, last) || !is_rare(&runs[..first]))
        {
            first -= 1;
        }
        while last + 1 < runs.len()
            && (runs[last + 1][0] - runs[last][0] <= reach(first, last) || !is_rare(&runs[last + 1..]))
        {
            last += 1;
        }
        if (first, last) == before {
            return [runs[first][0] - reach(first, last), runs[last][0] + reach(first, last)];
        }
    }
}
