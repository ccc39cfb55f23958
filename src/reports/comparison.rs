//! The plots and figures that compare several coders on one image or long signal.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ndarray::aview1;

use super::{Label, fairness};
use crate::Result;
use crate::data::{Image, Region, reduced};
use crate::figures::{Axis, Curve, Figure, Ink, Look, Panel, Plot, Scale, SideBySide, Style};
use crate::files::{self, SampleType, TableFormat};
use crate::jobs::{Outcome, Problem};
use crate::numbers;

/// The results of several coders on one problem.
#[derive(Debug, Clone)]
pub struct Compared {
    /// The name of the image or long signal.
    pub name: String,
    /// The problem that the coders were given.
    pub problem: Arc<Problem>,
    /// Each coder's label and result.
    pub results: Vec<(Label, Arc<Outcome>)>,
}

impl Outcome {
    /// The mean non-zeros of a patch in words, which show how they add up if each channel has its own code.
    pub fn describe_nonzeros(&self) -> String {
        let all = self.mean_nonzeros;
        match self.codes_per_patch() {
            1 => format!("{all:.1} non-zeros"),
            codes => format!("{codes} × {:.1} = {all:.1} non-zeros", all / codes as f64),
        }
    }
}

impl Compared {
    /// The top of the error maps' scale, as a share of the image's range.
    pub const ERROR_SCALE: f32 = 0.1;
    /// How many samples of a long signal are plotted at once. With more, the curves could not be told apart.
    pub const SAMPLES_IN_VIEW: usize = 1000;

    /// Whether the problem is a long signal and not an image.
    pub fn is_of_signal(&self) -> bool {
        self.problem.observed.height() == 1
    }

    /// The top of the error maps' scale.
    pub fn largest_error(&self) -> f32 {
        match (&self.problem.truth, self.problem.sigma) {
            (None, sigma) => (3.0 * sigma.unwrap_or_default()).max(f32::MIN_POSITIVE),
            _ => Self::ERROR_SCALE * self.problem.peak() * if self.problem.is_damaged() { 2.0 } else { 1.0 },
        }
    }

    /// One sentence that says how much of the gap between two coders is shrinkage, and how much the choice of atoms.
    pub fn verdict(&self) -> Option<String> {
        let results = self.results.iter().map(|(label, outcome)| (label.name.as_str(), &**outcome));
        fairness::verdict(&results.collect::<Vec<_>>())
    }

    /// A curve for each result.
    fn curves(&self, points: impl Fn(&Outcome) -> Vec<[f64; 2]>) -> impl Iterator<Item = Curve> {
        self.results
            .iter()
            .map(move |(label, outcome)| Curve::new(label.in_full(), label.ink, points(outcome)))
    }

    /// The error against the non-zeros, measured on a sample of single patches. A coder that shrinks has a second,
    /// dashed curve for its error after a refit.
    pub fn error_by_nonzeros(&self) -> Plot {
        let axes =
            [Axis::new("non-zeros", Scale::FromZero), Axis::new("MSE of a sample", Scale::Logarithmic)];
        let refitted = self.results.iter().map(|(label, outcome)| {
            let points = outcome.refitted_error_by_nonzeros.clone();
            Curve::new(format!("{} with a refit", label.name), label.ink, points).styled(Style::Dashed)
        });
        let curves = self.curves(|outcome| outcome.error_by_nonzeros.clone());
        Plot::new(
            "Error against non-zeros",
            axes,
            curves.chain(refitted.filter(|curve| !curve.points.is_empty())),
        )
    }

    /// The error of the whole image against time, as more patches were coded.
    pub fn error_by_time(&self) -> Plot {
        let axes =
            [Axis::new("seconds", Scale::Logarithmic), Axis::new("MSE of a sample", Scale::Logarithmic)];
        Plot::new("Error against time", axes, self.curves(|outcome| outcome.error_by_time.clone()))
    }

    /// A plot of these `samples` of a long signal, with each coder's result drawn over the observed signal.
    pub fn overlaid(&self, samples: Range<usize>) -> Plot {
        let points = |image: &Image| {
            samples
                .clone()
                .map(|at| [at as f64, f64::from(image.flat()[at]) + self.problem.origin])
                .collect::<Vec<_>>()
        };
        let given = Curve::new(self.problem.name(), Ink::Faint, points(&self.problem.observed));
        let axes =
            [Axis::counting("sample", samples.start, samples.end - 1), Axis::new("value", Scale::Linear)];
        Plot::new(&self.name, axes, self.curves(|outcome| points(&outcome.picture)).chain([given]))
    }

    /// Writes a `region` of the results side by side, with their error maps. A long signal is written as overlaid
    /// curves, and for the whole of it they show only its start, unless the file is a CSV.
    pub fn write_figure(&self, path: &Path, region: Region, look: &Look) -> Result<()> {
        let problem = &self.problem;
        if self.is_of_signal() {
            let [_, samples] = region.pixels(&problem.observed);
            let is_cut = region == Region::WHOLE && files::extension(path) != "csv";
            let end = if is_cut { samples.end.min(Self::SAMPLES_IN_VIEW) } else { samples.end };
            return self.overlaid(samples.start..end).write(path, look);
        }
        let with_holes = problem.mask.as_ref().map(|mask| mask.blanked(&problem.observed, problem.levels[0]));
        let image = with_holes.as_ref().unwrap_or(&problem.observed);
        let stride = self.results.first().map(|(_, first)| first.stride());
        let stride = stride
            .filter(|&stride| stride > 1 && self.results.iter().all(|(_, other)| other.stride() == stride));
        let stride = stride.map(|stride| format!("coded at stride {stride}"));
        let detail = (region != Region::WHOLE).then(|| "a detail; the scores are of the whole".to_owned());
        let captions =
            problem.noisy_psnr.map(numbers::decibels).into_iter().chain(stride).chain(detail).collect();
        let mut panels = vec![Panel { title: problem.name().to_owned(), captions, image, errors: None }];
        panels.extend(self.results.iter().map(|(label, outcome)| {
            let psnr = outcome
                .quality
                .map_or(String::new(), |quality| format!(" · {}", numbers::decibels(quality.psnr)));
            let refitted =
                outcome.psnr_refitted.map(|psnr| format!("{} with a refit", numbers::decibels(psnr)));
            let ssim = outcome.quality.map(|quality| format!("SSIM {:.3}", quality.ssim));
            let line = |parts: Vec<String>| parts.join(" · ");
            let captions = vec![
                line(label.details.iter().cloned().chain(refitted).collect()),
                line([outcome.describe_nonzeros()].into_iter().chain(ssim).collect()),
            ];
            Panel {
                title: format!("{}{psnr}", label.name),
                captions,
                image: &outcome.picture,
                errors: Some(&outcome.errors),
            }
        }));
        let (levels, largest_error) = (problem.levels, self.largest_error());
        SideBySide {
            title: self.name.clone(),
            verdict: self.verdict().unwrap_or_default(),
            panels,
            region,
            levels,
            largest_error,
        }
        .write(path, look)
    }

    /// Shrinks each result to the size that [`write_figure`](Self::write_figure) draws, to save memory.
    pub(crate) fn reduce_results(&mut self) -> Result<()> {
        if !self.is_of_signal() {
            for outcome in self.results.iter_mut().filter_map(|(_, outcome)| Arc::get_mut(outcome)) {
                outcome.picture = reduced(&outcome.picture)?;
            }
        }
        Ok(())
    }

    /// Writes one result: an image as PNG, and a long signal as a table or a plot.
    pub fn write_result(&self, path: &Path, index: usize) -> Result<()> {
        let image = &self.results[index].1.picture;
        let problem = &self.problem;
        match (self.is_of_signal(), TableFormat::of(path)) {
            (true, Ok(format)) if problem.origin == 0.0 => {
                format.write(path, "signal", &aview1(image.flat()))
            }
            (true, Ok(format)) => {
                let signal = aview1(image.flat()).mapv(|sample| f64::from(sample) + problem.origin);
                format.write_precisely(path, "signal", &signal, SampleType::Float(64))
            }
            (true, Err(_)) => Self { results: vec![self.results[index].clone()], ..self.clone() }
                .write_figure(path, Region::WHOLE, &Look::default()),
            (false, _) => files::write_png(path, image, problem.truth.as_ref().unwrap_or(&problem.observed)),
        }
    }
}
