//! The plots of a run's history.

use crate::coding::{Method, Score, Violations};
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::jobs::{LearningCurves, Mark, Measurement};
use crate::learning::Start;
use crate::numbers;

/// The present regime reaches back before the last change for as long as the error stays within this factor of what it
/// has been since.
const SAME_REGIME: f64 = 1.08;

/// A part of a run's history, from which its plots are made.
pub struct Curves<'a> {
    points: Vec<&'a Measurement>,
    /// The last measurement.
    pub now: &'a Measurement,
    marks: Vec<&'a Mark>,
    /// Whether the plots leave out whatever would widen their scales, so that the effect of a change shows.
    is_close_up: bool,
}

/// The error that decides where a regime begins.
fn error(point: &Measurement) -> f64 {
    point.held_out_mse.unwrap_or(point.score.mse())
}

impl<'a> Curves<'a> {
    /// The whole run, or `None` if nothing has been measured.
    pub fn of(history: &'a LearningCurves) -> Option<Self> {
        Self::from_point(history, 0)
    }

    /// The present regime, on whose scale a small change is plain to see. It covers the last seconds of training with
    /// the present coder. The level just before the last change is always in it, and earlier levels only if they are
    /// near those since.
    pub fn of_regime(history: &'a LearningCurves) -> Option<Self> {
        let points = &history.points;
        let (end, now) = points.last()?;
        let recent = points
            .partition_point(|(then, _)| *then < end - LearningCurves::RECENT_SECONDS)
            .saturating_sub(1);
        let earliest = points
            .iter()
            .rposition(|(_, point)| point.method != now.method)
            .map_or(0, |other| other + 1)
            .max(recent);
        let changed = history.marks.last().map_or(0, |mark| mark.step);
        let before_change =
            points.partition_point(|(_, point)| point.step < changed).saturating_sub(1).max(earliest);
        let since = points[before_change..].iter().map(|(_, point)| error(point));
        let (low, high) =
            since.fold((f64::MAX, 0.0_f64), |(low, high), error| (low.min(error), high.max(error)));
        let is_alike = |(_, point): &&(f64, Measurement)| {
            (low / SAME_REGIME..=high * SAME_REGIME).contains(&error(point))
        };
        let alike = points[earliest..before_change].iter().rev().take_while(is_alike).count();
        let regime = Self::from_point(history, before_change - alike)?;
        Some(Self { is_close_up: !regime.marks.is_empty(), ..regime })
    }

    fn from_point(history: &'a LearningCurves, first: usize) -> Option<Self> {
        let points: Vec<_> = history.points[first..].iter().map(|(_, point)| point).collect();
        let now = points.last()?;
        Some(Self {
            marks: history.marks.iter().filter(|mark| mark.step >= points[0].step).collect(),
            now,
            points,
            is_close_up: false,
        })
    }

    /// Each mark with what its change did to the `figure` of this `name`. A change to the coder is measured on the same
    /// atoms. A change to learning acts only over time, so it gets the change in the error until the next mark.
    fn marks(&self, name: &str, figure: fn(&Score) -> f64) -> Vec<(f64, String)> {
        let label = |(index, mark): (usize, &&Mark)| {
            let until = self.marks.get(index + 1).map_or(usize::MAX, |next| next.step);
            let mut since = self.points.iter().filter(|point| (mark.step..until).contains(&point.step));
            let effect = match (mark.scores, since.next().zip(since.next_back())) {
                _ if mark.has_diverged => ": diverged".to_owned(),
                (Some([old, new]), _) => format!(": {name} {}", numbers::change(figure(&old), figure(&new))),
                (None, Some((first, last))) => {
                    format!(": error {} since", numbers::change(error(first), error(last)))
                }
                (None, None) => String::new(),
            };
            (
                mark.step as f64,
                format!("{}{}{effect}", mark.label(), if mark.is_joint { ", together" } else { "" }),
            )
        };
        self.marks.iter().enumerate().map(label).collect()
    }

    fn curve(&self, name: &str, ink: Ink, value: impl Fn(&Measurement) -> Option<f64>) -> Option<Curve> {
        let points = self.points.iter().map(|point| [point.step as f64, value(point).unwrap_or(f64::NAN)]);
        Some(Curve::new(name, ink, points)).filter(|curve| curve.points.iter().any(|[_, y]| !y.is_nan()))
    }

    fn plot(&self, title: &str, up: Axis, curves: impl IntoIterator<Item = Option<Curve>>) -> Plot {
        let first = self.points[0].step;
        let steps = Axis::counting("step", first, self.now.step.max(first + 5));
        Plot {
            marks: self.marks("error", Score::mse),
            ..Plot::new(title, [steps, up], curves.into_iter().flatten())
        }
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
        let mut plot = self.plot("Objective", Axis::new("mean over signals", Scale::Linear), curves);
        plot.curves.iter_mut().skip(1).for_each(|term| term.is_hidden = self.is_close_up);
        plot
    }

    /// The mean non-zeros, and the band from the 10th to the 90th percentile.
    pub fn sparsity(&self) -> Plot {
        let band = self
            .points
            .iter()
            .map(|point| [point.step, point.spread[0], point.spread[1]].map(|count| count as f64));
        let mean = self.curve("non-zeros", Ink::Blue, |point| Some(point.score.mean_nonzeros()));
        let (band, up) = match self.is_close_up {
            true => (Vec::new(), Axis::new("mean non-zeros per code", Scale::Linear)),
            false => (band.collect(), Axis::new("non-zeros per code, mean and 10–90%", Scale::FromZero)),
        };
        let plot = self.plot("Sparsity", up, [mean.map(|curve| Curve { band, ..curve })]);
        Plot { marks: self.marks("non-zeros", Score::mean_nonzeros), ..plot }
    }

    /// How far the codes are from optimal, in the steps that were coded by a method of the present kind. For an L1
    /// method that is the largest KKT violation, or with `counts` the number of them. A fixed-k code has no KKT
    /// conditions, so it is the share of the error that swapping one atom in each code would remove.
    pub fn optimality(&self, counts: bool) -> Plot {
        let method = self.now.method;
        if !method.is_l1() {
            let share = self.curve("gain", Ink::Orange, |point| Some(100.0 * point.swap_gain?));
            return self.plot("Gain from one swap", Axis::new("% of the error", Scale::Linear), [share]);
        }
        let size = |point: &Measurement, violations: Violations| match counts {
            true => point.score.mean(violations.count as f64),
            // A logarithmic axis cannot show an exact zero, so zero is drawn at the level of rounding error.
            false => f64::from(violations.largest).max(1e-8 * point.score.mse().sqrt()),
        };
        let before = if matches!(method, Method::Fase | Method::Smo) { "before SMO" } else { "before" };
        let curves = [
            self.curve(before, Ink::Orange, |point| {
                point.violations_at_start.map(|start| size(point, start))
            }),
            self.curve("after", Ink::Blue, |point| {
                point.method.is_l1().then(|| size(point, point.score.violations))
            }),
        ];
        let up = if counts {
            Axis::new("violations per signal", Scale::FromZero)
        } else {
            Axis::new("largest", Scale::Logarithmic)
        };
        self.plot("KKT violations", up, curves)
    }

    /// The held-out error, with each of the `baselines` as a horizontal line. A dashed curve goes on with the
    /// settings from before the last change. There is no curve if nothing is held out.
    pub fn held_out_error(&self, baselines: &[(Start, f64)]) -> Plot {
        let learned = self.curve("learned", Ink::Blue, |point| point.held_out_mse);
        let changed = self.marks.last().map_or(usize::MAX, |mark| mark.step);
        let previous = self
            .curve("old settings", Ink::Grey, |point| point.previous_mse.filter(|_| point.step >= changed));
        let level = |(index, &(start, error)): (usize, &(Start, f64))| {
            let ends = [self.points[0].step, self.now.step.max(self.points[0].step + 5)]
                .map(|step| [step as f64, error]);
            Some(Curve::new(start.label(), Ink::nth(index + 1), ends).styled(Style::Dashed))
        };
        let curves = [learned, previous.map(|curve| curve.styled(Style::Dashed))]
            .into_iter()
            .chain(baselines.iter().enumerate().map(level));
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
