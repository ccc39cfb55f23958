//! The plots of a run's history.

use crate::coding::{Method, Violations};
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::jobs::{LearningCurves, Measurement};
use crate::learning::Start;

/// The recent part of a run's history, from which its plots are made.
pub struct Curves<'a> {
    points: Vec<&'a Measurement>,
    /// The last measurement.
    pub now: &'a Measurement,
    marks: Vec<(f64, String)>,
}

impl<'a> Curves<'a> {
    /// The last `seconds` of training, or `None` if nothing has been measured.
    pub fn of(history: &'a LearningCurves, seconds: f64) -> Option<Self> {
        let (end, now) = history.points.last()?;
        let first = history.points.partition_point(|(then, _)| *then < end - seconds).saturating_sub(1);
        let points: Vec<_> = history.points[first..].iter().map(|(_, point)| point).collect();
        let marks = history.marks.iter().filter(|mark| mark.step >= points[0].step);
        Some(Self { marks: marks.map(|mark| (mark.step as f64, mark.label())).collect(), points, now })
    }

    fn curve(&self, name: &str, ink: Ink, value: impl Fn(&Measurement) -> Option<f64>) -> Option<Curve> {
        let points = self.points.iter().map(|point| [point.step as f64, value(point).unwrap_or(f64::NAN)]);
        Some(Curve::new(name, ink, points)).filter(|curve| curve.points.iter().any(|[_, y]| !y.is_nan()))
    }

    fn plot(&self, title: &str, up: Axis, curves: impl IntoIterator<Item = Option<Curve>>) -> Plot {
        let first = self.points[0].step;
        let steps = Axis::counting("step", first, self.now.step.max(first + 5));
        Plot { marks: self.marks.clone(), ..Plot::new(title, [steps, up], curves.into_iter().flatten()) }
    }

    /// The objective and each of its terms.
    pub fn objective(&self) -> Plot {
        let curves = [
            self.curve("total", Ink::Blue, |point| point.method.is_l1().then(|| point.score.objective())),
            self.curve("fit", Ink::Green, |point| Some(0.5 * point.score.mse())),
            self.curve("penalty", Ink::Orange, |point| {
                point.method.is_l1().then(|| point.score.mean(point.score.penalty))
            }),
            self.curve("encoder", Ink::Purple, |point| {
                (point.method == Method::Fase).then(|| point.score.mean(point.score.encoder_term))
            }),
        ];
        self.plot("Objective", Axis::new("mean over signals", Scale::FromZero), curves)
    }

    /// The mean non-zeros, and the band from the 10th to the 90th percentile.
    pub fn sparsity(&self) -> Plot {
        let band = self
            .points
            .iter()
            .map(|point| [point.step, point.spread[0], point.spread[1]].map(|count| count as f64));
        let mean = self.curve("non-zeros", Ink::Blue, |point| Some(point.score.mean_nonzeros()));
        let up = Axis::new("non-zeros a code, mean and 10–90%", Scale::FromZero);
        self.plot("Sparsity", up, [mean.map(|curve| Curve { band: band.collect(), ..curve })])
    }

    /// The largest violation of the optimality conditions, or with `counts` the number of violations. L1 methods are
    /// measured by their KKT violations and the others by their gradient on the support, so only the steps coded by a
    /// method of the current kind are drawn.
    pub fn optimality(&self, counts: bool) -> Plot {
        let method = self.now.method;
        let is_l1 = self.now.method.is_l1();
        let size = |point: &Measurement, violations: Violations| match counts && is_l1 {
            true => point.score.mean(violations.count as f64),
            // A logarithmic axis cannot show an exact zero, so zero is drawn at the level of rounding error.
            false => f64::from(violations.largest).max(1e-8 * point.score.mse().sqrt()),
        };
        let before = if matches!(method, Method::Fase | Method::Smo) { "before SMO" } else { "before" };
        let curves = [
            self.curve(before, Ink::Orange, |point| {
                point.violations_at_start.filter(|_| is_l1).map(|start| size(point, start))
            }),
            self.curve("after", Ink::Blue, |point| {
                (point.method.is_l1() == is_l1).then(|| size(point, point.score.violations))
            }),
        ];
        let up = if counts && is_l1 {
            Axis::new("violations a signal", Scale::FromZero)
        } else {
            Axis::new("largest", Scale::Logarithmic)
        };
        self.plot(if is_l1 { "KKT violations" } else { "Gradient left on the support" }, up, curves)
    }

    /// The held-out error, with each of the `baselines` as a horizontal line. There is no curve if nothing is held out.
    pub fn held_out_error(&self, baselines: &[(Start, f64)]) -> Plot {
        let learned = self.curve("learned", Ink::Blue, |point| point.held_out_mse);
        let level = |(index, &(start, error)): (usize, &(Start, f64))| {
            let ends = [self.points[0].step, self.now.step.max(self.points[0].step + 5)]
                .map(|step| [step as f64, error]);
            Some(Curve::new(start.label(), Ink::nth(index + 1), ends).styled(Style::Dashed))
        };
        let curves = [learned].into_iter().chain(baselines.iter().enumerate().map(level));
        self.plot("Held-out error", Axis::new("mean ‖x − Dz‖²", Scale::Linear), curves)
    }

    /// How well the true atoms have been recovered. There is no curve unless they are known.
    pub fn recovery(&self) -> Plot {
        let curves = [
            self.curve("share found", Ink::Blue, |point| {
                point.recovery.map(|score| score.found as f64 / score.planted as f64)
            }),
            self.curve("mean cosine", Ink::Green, |point| {
                point.recovery.map(|score| score.mean_cosine.into())
            }),
        ];
        self.plot("Planted atoms found", Axis::new("share, and cosine", Scale::FromZero), curves)
    }
}
