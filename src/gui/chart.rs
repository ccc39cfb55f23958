//! Curves on labelled axes that fit them.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, RichText, Ui, pos2};
use egui_plot::{
    AxisHints, FilledArea, GridMark, HoverPosition, Line, LineStyle, Plot, PlotBounds, PlotTransform, Points,
    VLine,
};

use super::theme::{self, Palette, SMALL};
use super::{numbers, widgets};

pub struct Curve<'a> {
    pub name: &'a str,
    pub colour: Color32,
    pub is_dashed: bool,
    /// In order of x. A y that is NaN is a gap.
    pub points: Vec<[f64; 2]>,
}

/// egui_plot has no logarithmic axis, so on one it is given log₁₀ and the ticks are labelled to suit.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    FromZero,
    Logarithmic,
}

impl Scale {
    fn plotted(self, value: f64) -> f64 {
        if self == Self::Logarithmic { value.log10() } else { value }
    }

    fn value(self, plotted: f64) -> f64 {
        if self == Self::Logarithmic { 10_f64.powf(plotted) } else { plotted }
    }

    fn ticks(self, range: &RangeInclusive<f64>, step: f64) -> Vec<GridMark> {
        let indices =
            (range.start() / step - 1e-6).ceil() as i64..=(range.end() / step + 1e-6).floor() as i64;
        let place = |index: i64| match (self, index as f64 * step) {
            // Thirds of a decade move to 1, 2 and 5.
            (Self::Logarithmic, place) => {
                format!("{:.0e}", self.value(place)).parse().map_or(place, f64::log10)
            }
            (_, place) => place,
        };
        // A huge step size tells egui_plot that there is room for every one of them.
        indices.map(|index| GridMark { value: place(index), step_size: 100.0 * step }).collect()
    }

    /// Bounds on round numbers that hold all of `plotted`, and the step between about `ticks` ticks.
    fn fit(self, plotted: impl Iterator<Item = f64>, ticks: f64) -> (RangeInclusive<f64>, f64) {
        let (low, high) = plotted
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low > high {
            (0.0, 1.0)
        } else if self == Self::FromZero {
            (0.0, high)
        } else {
            (low, high)
        };
        let span = Some((high - low).max(0.02 * high.abs())).filter(|&span| span > 0.0).unwrap_or(1.0);
        let step = match self {
            // Thirds of a decade, where the curves span too little for whole ones.
            Self::Logarithmic if span < 1.0 => 1.0 / 3.0,
            Self::Logarithmic => (span / ticks).ceil(),
            Self::Linear | Self::FromZero => round_step(span / ticks),
        };
        // The ticks at 2 and 5 lie this far outside the thirds that they stand for.
        let slack = if self == Self::Logarithmic && step < 1.0 { 0.035 } else { 0.0 };
        ((low / step).floor() * step - slack..=((high / step).floor() + 1.0) * step + slack, step)
    }
}

fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least)
        .unwrap_or(least)
}

pub struct Chart<'a> {
    pub curves: &'a [Curve<'a>],
    /// x, low and high of a band behind the first curve.
    pub band: Vec<[f64; 3]>,
    /// Upright lines, with their labels.
    pub marks: &'a [(f64, String)],
    pub x_name: &'static str,
    /// `None` is whatever fits the curves.
    pub x_range: Option<RangeInclusive<f64>>,
    pub x_scale: Scale,
    pub y_scale: Scale,
}

impl Chart<'_> {
    /// Names the curves, from the right. Those that do not fit are left out.
    pub fn legend(&self, ui: &mut Ui) {
        for curve in self.curves.iter().rev() {
            if ui.available_width() > 20.0 + 6.5 * curve.name.len() as f32 {
                ui.weak(curve.name);
                ui.add_space(-3.0);
                widgets::dot(ui, curve.colour);
                ui.add_space(2.0);
            }
        }
    }

    /// Fills what is left of `ui`.
    pub fn show(&self, ui: &mut Ui) {
        if self.curves.iter().all(|curve| curve.points.is_empty()) {
            return;
        }
        let (palette, scale, size) = (Palette::of(ui), self.y_scale, ui.available_size());
        let points = self.curves.iter().flat_map(|curve| &curve.points).map(|&[_, y]| scale.plotted(y));
        let (y_range, y_step) = scale.fit(
            points.chain(self.band.iter().flat_map(|&[_, low, high]| [low, high])),
            f64::from(size.y / 45.0).clamp(2.0, 5.0),
        );
        let (x_scale, most_ticks) = (self.x_scale, f64::from(size.x / 90.0).max(1.0));
        let (x_range, x_step) = match self.x_range.clone() {
            Some(range) => (range.clone(), round_step((range.end() - range.start()) / most_ticks).max(1.0)),
            None => x_scale.fit(
                self.curves.iter().flat_map(|curve| &curve.points).map(|&[x, _]| x_scale.plotted(x)),
                most_ticks,
            ),
        };
        let (width, margin) = (x_range.end() - x_range.start(), 0.07 * (y_range.end() - y_range.start()));
        let x_ticks = x_scale.ticks(&x_range, x_step);
        let y_ticks = scale.ticks(&y_range, y_step);

        let mut plot_ui = ui.new_child(egui::UiBuilder::new());
        plot_ui.style_mut().text_styles.insert(egui::TextStyle::Body, theme::regular(SMALL));
        plot_ui.visuals_mut().override_text_color = Some(palette.weak);
        let x_axis = AxisHints::new_x().formatter(|mark, _| match x_scale {
            Scale::Logarithmic => numbers::duration(x_scale.value(mark.value)).replace(".0 ", " "),
            _ if x_step >= 1.0 => numbers::count(mark.value.round() as usize),
            _ => numbers::tick(mark.value),
        });
        let y_axis = AxisHints::new_y()
            .min_thickness(38.0)
            .formatter(move |mark, _| numbers::tick(scale.value(mark.value)));
        let plot = Plot::new("chart")
            .custom_x_axes(vec![x_axis])
            .custom_y_axes(vec![y_axis])
            .x_grid_spacer(|_| x_ticks.clone())
            .y_grid_spacer(|_| y_ticks.clone())
            .show_grid([false, true])
            .grid_color(palette.border)
            .show_background(false)
            .show_crosshair(false)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .label_formatter(|hover| match hover {
                HoverPosition::NearDataPoint { plot_name, position, .. } => Some(format!(
                    "{plot_name}: {}\n{} {}",
                    numbers::figure(scale.value(position.y)),
                    self.x_name,
                    numbers::figure(x_scale.value(position.x))
                )),
                HoverPosition::Elsewhere { .. } => None,
            });
        let shown = plot.show(&mut plot_ui, |plot| {
            let (low, high) = (
                [x_range.start() - 0.02 * width, y_range.start() - margin],
                [x_range.end() + 0.04 * width, y_range.end() + margin],
            );
            plot.set_plot_bounds(PlotBounds::from_min_max(low, high));
            if self.band.len() > 1 {
                let [xs, lows, highs] =
                    [0, 1, 2].map(|part| self.band.iter().map(|point| point[part]).collect::<Vec<_>>());
                plot.add(
                    FilledArea::new("", &xs, &lows, &highs)
                        .fill_color(self.curves[0].colour.gamma_multiply(0.16))
                        .allow_hover(false),
                );
            }
            for (x, _) in self.marks {
                plot.vline(
                    VLine::new("", *x)
                        .color(palette.weak)
                        .width(1.0)
                        .style(LineStyle::Dashed { length: 3.0 })
                        .allow_hover(false),
                );
            }
            for curve in self.curves.iter().rev() {
                let plotted: Vec<_> =
                    curve.points.iter().map(|&[x, y]| [x_scale.plotted(x), scale.plotted(y)]).collect();
                for part in plotted.split(|[_, y]| !y.is_finite()).filter(|part| !part.is_empty()) {
                    let style =
                        if curve.is_dashed { LineStyle::Dashed { length: 6.0 } } else { LineStyle::Solid };
                    plot.line(
                        Line::new(curve.name, part.to_vec())
                            .color(curve.colour)
                            .width(1.7)
                            .style(style)
                            .allow_band(false),
                    );
                    // A few points show as such, and a lone one would not show at all.
                    if part.len() < 12 {
                        plot.points(Points::new(curve.name, part.to_vec()).color(curve.colour).radius(2.2));
                    }
                }
            }
        });
        self.label_marks(ui, &shown.transform);
    }

    /// Newest first, each where it hides no newer one.
    fn label_marks(&self, ui: &mut Ui, transform: &PlotTransform) {
        let (palette, frame, mut taken) = (Palette::of(ui), *transform.frame(), Vec::<egui::Rect>::new());
        for (x, text) in self.marks.iter().rev().filter(|(_, text)| !text.is_empty()) {
            let (x, size) = (
                transform.position_from_point_x(*x),
                ui.painter().layout_no_wrap(text.clone(), theme::regular(SMALL), palette.text).size(),
            );
            let (anchor, x) = if x + size.x + 5.0 < frame.right() {
                (Align2::LEFT_TOP, x + 5.0)
            } else {
                (Align2::RIGHT_TOP, x - 5.0)
            };
            let mut places =
                (0..3).map(|line| anchor.anchor_size(pos2(x, frame.top() + line as f32 * size.y), size));
            if let Some(place) =
                places.find(|place| taken.iter().all(|other| !other.shrink(0.5).intersects(*place)))
            {
                ui.painter().rect_filled(place, 2.0, palette.panel.gamma_multiply(0.85));
                ui.place(place, egui::Label::new(RichText::new(text).size(SMALL)).extend());
                taken.push(place);
            }
        }
    }
}
