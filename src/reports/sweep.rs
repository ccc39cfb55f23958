//! The plots of a sweep: its curves, its heat map and its trade-offs.

use super::Label;
use crate::catalogue;
use crate::coding::{METHOD, Method, REFIT};
use crate::figures::{Axis, Curve, HeatCell, HeatMap, Ink, Plot, Scale, Style};
use crate::jobs::{Cell, Group, Results, Varied};
use crate::settings::{Settings, Typed, Value};

const ERROR: &str = "held-out error";
/// The most curves in one plot. More could not be told apart.
const MOST_CURVES: usize = 12;

/// A logarithmic scale if the values are positive and span a wide range, and otherwise a linear one.
fn scale(values: impl Iterator<Item = f64>) -> Scale {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    if low > 0.0 && high > 15.0 * low { Scale::Logarithmic } else { Scale::Linear }
}

type Cost = fn(&Cell) -> f64;

/// The cost and the error of the `groups` that no other beats on both, and then those of the rest.
fn pareto_front(groups: &[Group<'_>], cost: Cost) -> [Vec<[f64; 2]>; 2] {
    let successful = groups.iter().filter(|group| group.failure().is_none());
    let mut points: Vec<_> = successful.map(|group| [group.mean(cost), group.error()]).collect();
    points.sort_by(|one, other| one[0].total_cmp(&other[0]).then(one[1].total_cmp(&other[1])));
    let mut least = f64::INFINITY;
    let is_unbeaten = |&[_, error]: &[f64; 2]| {
        let is_lower = error < least;
        least = least.min(error);
        is_lower
    };
    let (best, rest) = points.into_iter().partition(is_unbeaten);
    [best, rest]
}

impl Results {
    /// A value as the plots name it. A method also says whether it is refitted, since only some are by default.
    fn label(&self, varied: &Varied, value: Value) -> String {
        let is_refit_varied = self.grid.varied.iter().any(|varied| *varied.spec == REFIT.spec);
        if *varied.spec != METHOD.spec || is_refit_varied {
            return catalogue::label(varied.spec, value);
        }
        let settings = Method::from_value(value)
            .chosen_in(&Settings::default())
            .overlaid(&self.grid.settings.only(&[&REFIT.spec]));
        Label::all(&[("", &settings)])[0].in_full()
    }

    fn labels(&self, varied: &Varied) -> Vec<String> {
        varied.values.iter().map(|&value| self.label(varied, value)).collect()
    }

    fn error_axis(&self) -> Axis {
        Axis::new(ERROR, scale(self.groups().iter().map(Group::error)))
    }

    /// A heat map of the held-out error, with the first varied setting across and the second up. Each cell shows the
    /// lowest error over any further settings, and is tagged with that point of the grid. If the settings are varied one
    /// at a time, each gets a row.
    pub(crate) fn heat_map(&self) -> HeatMap {
        let varied = &self.grid.varied;
        let axis = |index: usize| {
            varied.get(index).map_or((String::new(), vec![String::new()]), |varied| {
                (varied.spec.title(), self.labels(varied))
            })
        };
        let axes = if self.grid.is_one_at_a_time {
            let widest = varied.iter().map(|varied| varied.values.len()).max().unwrap_or(0);
            [
                ("its values in turn".to_owned(), (1..=widest).map(|rank| rank.to_string()).collect()),
                (String::new(), varied.iter().map(|varied| varied.spec.short_name().to_owned()).collect()),
            ]
        } else {
            [axis(0), axis(1)]
        };
        let mut map = HeatMap::new("Held-out error", axes);
        map.reference = self.auto_error.map(|error| ("auto".to_owned(), error));
        for group in self.groups() {
            let place = self.grid.place(group.point);
            let at = match place.iter().position(Option::is_some).filter(|_| self.grid.is_one_at_a_time) {
                Some(row) => [place[row].unwrap_or(0), row],
                None => [0, 1].map(|axis| place.get(axis).copied().flatten().unwrap_or(0)),
            };
            let value = group.failure().map_or(Ok(group.error()), |cell| Err(cell.status.name()));
            map.keep_least(at, HeatCell { value, tag: group.point });
        }
        map
    }

    /// Which of the varied settings is the method, if one is and it is combined with the others.
    fn method_axis(&self) -> Option<usize> {
        self.grid
            .varied
            .iter()
            .position(|varied| *varied.spec == METHOD.spec)
            .filter(|_| !self.grid.is_one_at_a_time)
    }

    /// The label, the colour and the groups of each method, if the method is varied.
    fn by_method(&self) -> Vec<(String, Ink, Vec<Group<'_>>)> {
        let Some(axis) = self.method_axis() else { return Vec::new() };
        let of_method = |(index, &value)| {
            let own =
                self.groups().into_iter().filter(|group| self.grid.place(group.point)[axis] == Some(index));
            (self.label(&self.grid.varied[axis], value), Ink::Of(Method::from_value(value)), own.collect())
        };
        self.grid.varied[axis].values.iter().enumerate().map(of_method).collect()
    }

    /// The error against one setting, with its spread over the seeds. If the method is varied too, each gets a curve.
    pub(crate) fn curve(&self, axis: usize) -> Plot {
        let varied = &self.grid.varied[axis];
        let numbers: Option<Vec<f64>> = varied.values.iter().map(|value| value.as_f64()).collect();
        let x = |group: &Group<'_>| {
            let index = self.grid.place(group.point)[axis]?;
            Some(numbers.as_ref().map_or(index as f64, |numbers| numbers[index]))
        };
        let curve = |name: &str, ink, groups: &[Group<'_>]| {
            let mut own: Vec<_> = groups.iter().filter_map(|group| Some((x(group)?, group))).collect();
            own.sort_by(|one, other| one.0.total_cmp(&other.0));
            let successful = own.iter().filter(|(_, group)| group.failure().is_none() && self.grid.seeds > 1);
            let band = successful.map(|(x, group)| {
                group.cells.iter().fold([*x, f64::MAX, f64::MIN], |[x, low, high], cell| {
                    [x, low.min(cell.held_out_mse), high.max(cell.held_out_mse)]
                })
            });
            let mean = Curve {
                band: band.collect(),
                ..Curve::new(name, ink, own.iter().map(|(x, group)| [*x, group.error()]))
            };
            if numbers.is_some() { mean } else { mean.styled(Style::Dots) }
        };
        let groups = self.groups();
        let mut curves: Vec<_> =
            self.by_method().iter().map(|(label, ink, groups)| curve(label, *ink, groups)).collect();
        if curves.is_empty() {
            curves.push(curve("mean over seeds", Ink::Blue, &groups));
        }
        if let Some((error, numbers)) =
            self.auto_error.zip(numbers.as_ref()).filter(|_| self.grid.cost_settings().is_empty())
        {
            let ends =
                [f64::min, f64::max].map(|pick| [numbers.iter().copied().fold(numbers[0], pick), error]);
            curves.push(Curve::new("auto", Ink::Grey, ends).styled(Style::Dashed));
        }
        let across = match &numbers {
            Some(numbers) => Axis::new(varied.spec.short_name(), scale(numbers.iter().copied())),
            None => Axis::naming(varied.spec.short_name(), self.labels(varied)),
        };
        let marks = groups
            .iter()
            .filter_map(|group| Some((x(group)?, group.failure()?.status.name().to_owned())))
            .collect();
        Plot {
            marks,
            ..Plot::new(
                format!("Error against {}", varied.spec.short_name()),
                [across, self.error_axis()],
                curves,
            )
        }
    }

    /// The learning curve for each value of one setting.
    pub(crate) fn passes(&self, axis: usize) -> Plot {
        let groups = self.groups();
        let own = groups
            .iter()
            .filter(|group| self.grid.place(group.point)[axis].is_some() && group.failure().is_none());
        let count = own.clone().count();
        let own = own.step_by(count.div_ceil(MOST_CURVES).max(1));
        let some = if count > MOST_CURVES {
            format!(" for {} of {count} values", own.clone().count())
        } else {
            String::new()
        };
        let curve = |(index, group): (usize, &Group<'_>)| {
            let shortest = group.cells.iter().map(|cell| cell.curve.len()).min().unwrap_or(0);
            let points = (0..shortest).map(|at| [0, 1].map(|part| group.mean(|cell| cell.curve[at][part])));
            let is_method = *self.grid.varied[axis].spec == METHOD.spec;
            let ink = if is_method {
                Ink::Of(self.grid.settings_of(group.point).get(&METHOD))
            } else {
                Ink::nth(index)
            };
            let varied = &self.grid.varied[axis];
            let label = if is_method {
                self.label(varied, self.grid.settings_of(group.point).value(varied.spec))
            } else {
                self.grid.label(group.point)
            };
            Curve::new(label, ink, points).styled(if index < 6 || is_method {
                Style::Line
            } else {
                Style::Dashed
            })
        };
        Plot::new(
            format!("Learning{some}, by {}", self.grid.varied[axis].spec.short_name()),
            [Axis::new("passes", Scale::FromZero), self.error_axis()],
            own.enumerate().map(curve),
        )
    }

    /// Plots of the error against the non-zeros and against the time. Each highlights its Pareto front: the points that
    /// no other point beats on both axes. If the method is varied, each method gets its own front instead.
    pub fn trade_offs(&self) -> [Plot; 2] {
        let costs: [(&str, &str, Cost); 2] =
            [("sparsity", "non-zeros", |cell| cell.mean_nonzeros), ("time", "seconds", |cell| cell.seconds)];
        costs.map(|(title, name, cost)| {
            let [best, rest] = pareto_front(&self.groups(), cost);
            let costs = best.iter().chain(&rest).map(|[x, _]| *x);
            let across = Axis::new(name, if name == "seconds" { scale(costs) } else { Scale::FromZero });
            let of_method = |(label, ink, groups): &(String, Ink, Vec<Group<'_>>)| {
                let [best, rest] = pareto_front(groups, cost);
                [Curve::new(label, *ink, best), Curve::new("", *ink, rest).styled(Style::Dots)]
            };
            let mut curves: Vec<_> = self.by_method().iter().flat_map(of_method).collect();
            if curves.is_empty() {
                curves = vec![
                    Curve::new("best trade-offs", Ink::Orange, best.clone()).styled(Style::Dots),
                    Curve::new("", Ink::Orange, best),
                    Curve::new("others", Ink::Faint, rest).styled(Style::Dots),
                ];
            }
            Plot::new(format!("Error against {title}"), [across, self.error_axis()], curves)
        })
    }

    /// The plots for each setting that is varied alone or only with the method, with names for their files.
    pub fn curves(&self) -> Vec<(String, Plot)> {
        let grid = &self.grid;
        let named = |what: &str, axis: usize| format!("{what}-{}", self.grid.varied[axis].spec.key);
        let axes = (0..grid.varied.len()).filter(|_| grid.is_one_at_a_time || grid.varied.len() == 1);
        let by_value = axes
            .clone()
            .filter(|_| grid.varied.len() == 1 || grid.recoded.is_some())
            .chain(self.method_axis().filter(|_| grid.varied.len() == 2).map(|method| 1 - method))
            .map(|axis| (named("error-by", axis), self.curve(axis)));
        by_value
            .chain(
                axes.filter(|_| grid.recoded.is_none())
                    .map(|axis| (named("passes-by", axis), self.passes(axis))),
            )
            .collect()
    }
}
