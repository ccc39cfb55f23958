//! The plots and figures that compare several coders on one image or long signal.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ndarray::aview1;

use crate::Result;
use crate::data::{Image, Region, reduced};
use crate::figures::{Axis, Curve, Figure, Ink, Look, Panel, Plot, Scale, SideBySide, Style};
use crate::files::{self, SampleType, TableFormat};
use crate::jobs::{Outcome, Problem};

/// The top of the error maps' scale, as a share of the image's range.
const ERROR_SCALE: f32 = 0.1;

/// The results of several coders on one problem.
#[derive(Debug, Clone)]
pub struct Compared {
    /// The name of the image or long signal.
    pub name: String,
    /// The problem that the coders were given.
    pub problem: Arc<Problem>,
    /// Each coder's label and result.
    pub results: Vec<(String, Arc<Outcome>)>,
}

impl Compared {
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
            _ => ERROR_SCALE * self.problem.peak() * if self.problem.is_damaged() { 2.0 } else { 1.0 },
        }
    }

    /// A curve for each result. A method that appears twice keeps its colour, and its later curves are dashed.
    fn curves(&self, points: impl Fn(&Outcome) -> Vec<[f64; 2]>) -> impl Iterator<Item = Curve> {
        self.results.iter().enumerate().map(move |(index, (label, outcome))| {
            let is_repeat = self.results[..index].iter().any(|(_, earlier)| earlier.method == outcome.method);
            Curve::new(label, Ink::Of(outcome.method), points(outcome)).styled(if is_repeat {
                Style::Dashed
            } else {
                Style::Line
            })
        })
    }

    /// The error against the non-zeros, measured on a sample of single patches.
    pub fn error_by_nonzeros(&self) -> Plot {
        let axes =
            [Axis::new("non-zeros", Scale::FromZero), Axis::new("MSE of a sample", Scale::Logarithmic)];
        Plot::new("Error against non-zeros", axes, self.curves(|outcome| outcome.error_by_nonzeros.clone()))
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
    /// curves, which show only its start unless the file is a CSV.
    pub fn write_figure(&self, path: &Path, region: Region, look: &Look) -> Result<()> {
        let problem = &self.problem;
        if self.is_of_signal() {
            let most = if files::extension(path) == "csv" { usize::MAX } else { Self::SAMPLES_IN_VIEW };
            return self.overlaid(0..problem.observed.width().min(most)).write(path, look);
        }
        let with_holes = problem.mask.as_ref().map(|mask| mask.blanked(&problem.observed, problem.levels[0]));
        let image = with_holes.as_ref().unwrap_or(&problem.observed);
        let mut panels =
            vec![Panel { title: problem.name().to_owned(), captions: Vec::new(), image, errors: None }];
        panels.extend(self.results.iter().map(|(label, outcome)| {
            let (psnr, ssim) = outcome.quality.map_or_else(Default::default, |quality| {
                (format!(" · {:.2} dB", quality.psnr), format!("SSIM {:.3} · ", quality.ssim))
            });
            let captions = vec![format!("{ssim}{:.1} non-zeros", outcome.mean_nonzeros)];
            Panel {
                title: format!("{label}{psnr}"),
                captions,
                image: &outcome.picture,
                errors: Some(&outcome.errors),
            }
        }));
        let (levels, largest_error) = (problem.levels, self.largest_error());
        SideBySide { title: self.name.clone(), verdict: String::new(), panels, region, levels, largest_error }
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
