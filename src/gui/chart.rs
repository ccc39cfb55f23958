//! Curves on labelled axes that fit them.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, RichText, Ui, pos2};
use egui_plot::{
    AxisHints, FilledArea, GridMark, HoverPosition, Line, LineStyle, Plot, PlotBounds, PlotTransform, VLine,
};

use super::theme::{self, Palette, SMALL};
use super::{numbers, widgets};

pub struct Curve {
    pub name: &'static str,
    pub colour: Color32,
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
        let step = if self == Self::Logarithmic { (span / ticks).ceil() } else { round_step(span / ticks) };
        ((low / step).floor() * step..=((high / step).floor() + 1.0) * step, step)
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

fn ticks(range: &RangeInclusive<f64>, step: f64) -> Vec<GridMark> {
    let indices = (range.start() / step - 1e-6).ceil() as i64..=(range.end() / step + 1e-6).floor() as i64;
    // A huge step size tells egui_plot that there is room for every one of them.
    indices.map(|index| GridMark { value: index as f64 * step, step_size: 100.0 * step }).collect()
}

pub struct Chart<'a> {
    pub curves: &'a [Curve],
    /// x, low and high of a band behind the first curve.
    pub band: Vec<[f64; 3]>,
    /// Upright lines, with their labels.
    pub marks: &'a [(f64, String)],
    pub x_name: &'static str,
    pub x_range: RangeInclusive<f64>,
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
        let (palette, scale, size) = (Palette::of(ui), self.y_scale, ui.available_size());
        let points = self.curves.iter().flat_map(|curve| &curve.points).map(|&[_, y]| scale.plotted(y));
        let (y_range, y_step) = scale.fit(
            points.chain(self.band.iter().flat_map(|&[_, low, high]| [low, high])),
            f64::from(size.y / 45.0).clamp(2.0, 5.0),
        );
        let (width, margin) =
            (self.x_range.end() - self.x_range.start(), 0.07 * (y_range.end() - y_range.start()));
        let x_ticks = ticks(&self.x_range, round_step(width / f64::from(size.x / 90.0).max(1.0)).max(1.0));
        let y_ticks = ticks(&y_range, y_step);

        let mut plot_ui = ui.new_child(egui::UiBuilder::new());
        plot_ui.style_mut().text_styles.insert(egui::TextStyle::Body, theme::regular(SMALL));
        plot_ui.visuals_mut().override_text_color = Some(palette.weak);
        let x_axis = AxisHints::new_x().formatter(|mark, _| numbers::count(mark.value.round() as usize));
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
                    "{plot_name}: {}\n{} {:.0}",
                    numbers::figure(scale.value(position.y)),
                    self.x_name,
                    position.x
                )),
                HoverPosition::Elsewhere { .. } => None,
            });
        let shown = plot.show(&mut plot_ui, |plot| {
            let (low, high) = (
                [self.x_range.start() - 0.02 * width, y_range.start() - margin],
                [self.x_range.end() + 0.02 * width, y_range.end() + margin],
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
                let plotted: Vec<_> = curve.points.iter().map(|&[x, y]| [x, scale.plotted(y)]).collect();
                for part in plotted.split(|[_, y]| !y.is_finite()).filter(|part| !part.is_empty()) {
                    plot.line(
                        Line::new(curve.name, part.to_vec()).color(curve.colour).width(1.7).allow_band(false),
                    );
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
