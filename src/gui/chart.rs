//! Drawing a [`Plot`] in the window.

use egui::{Align2, Rect, RichText, Ui, pos2};
use egui_plot::{
    AxisHints, FilledArea, GridMark, HoverPosition, Line, LineStyle, PlotBounds, PlotTransform, PlotUi,
    Points, VLine,
};

use super::theme::{self, Palette, SMALL};
use super::widgets;
use crate::figures::{Curve, Plot, Style, Ticks};
use crate::numbers;

/// Draws a legend, in a right-to-left layout, for as many curves as fit. Dashed curves are left out, because
/// they are labelled on the plot itself.
pub fn legend(ui: &mut Ui, plot: &Plot) {
    let named = plot
        .curves
        .iter()
        .filter(|curve| !curve.name.is_empty() && !curve.points.is_empty() && curve.style != Style::Dashed);
    let mut room = ui.available_width();
    // If the title ends with a setting, as in "Learning, by η", the names of the curves need not repeat it.
    let said = format!("{} ", plot.title.rsplit(' ').next().unwrap_or_default());
    let brief = |curve: &Curve| widgets::shortened(curve.name.strip_prefix(&said).unwrap_or(&curve.name), 18);
    let mut shown = Vec::new();
    for curve in named {
        let name = brief(curve);
        let text =
            ui.painter().layout_no_wrap(name.clone(), theme::regular(theme::BODY), Palette::of(ui).weak);
        room -= 23.0 + text.size().x;
        if room <= 0.0 {
            break;
        }
        shown.push((curve.ink, name));
    }
    for (ink, name) in shown.into_iter().rev() {
        ui.weak(name);
        ui.add_space(-3.0);
        widgets::dot(ui, Palette::of(ui).ink(ink));
        ui.add_space(2.0);
    }
}

/// Draws a card with a plot's title, legend and curves. `meaning` is the tooltip of the title.
pub fn card(ui: &mut Ui, rect: Rect, plot: &Plot, meaning: &str) {
    widgets::card(ui, rect, &plot.title, |ui| titled(ui, plot).on_hover_text(meaning));
}

/// Fills `ui` with a plot under its title and legend, and returns the response of the title.
pub fn titled(ui: &mut Ui, plot: &Plot) -> egui::Response {
    let title = widgets::header(ui, None, &plot.title, |ui| legend(ui, plot));
    show(ui, plot);
    title
}

/// Labels an axis with our own ticks. egui_plot has no logarithmic axis, so it is given coordinates that have
/// been transformed already, and cannot label them itself.
fn hints<'a>(hints: AxisHints<'a>, ticks: &'a Ticks) -> Vec<AxisHints<'a>> {
    let label = |place: f64| ticks.marks.iter().find(|(at, _)| *at == place).map(|(_, label)| label.clone());
    vec![hints.formatter(move |mark, _| label(mark.value).unwrap_or_default())]
}

fn grid(ticks: &Ticks) -> Vec<GridMark> {
    // A huge step size tells egui_plot that there is room for every one of them.
    let step_size = 100.0 * (ticks.ends[1] - ticks.ends[0]);
    ticks.marks.iter().map(|&(value, _)| GridMark { value, step_size }).collect()
}

/// Draws the plot's axes and curves in the remaining space of `ui`.
pub fn show(ui: &mut Ui, plot: &Plot) {
    if plot.curves.is_empty() {
        return;
    }
    let palette = Palette::of(ui);
    let space = ui.available_rect_before_wrap();
    let [across, up] = plot
        .ticks([f64::from(space.width() / 90.0).max(1.0), f64::from(space.height() / 45.0).clamp(2.0, 5.0)]);
    let name = ui.painter().layout_no_wrap(plot.axes[0].name.clone(), theme::regular(SMALL), palette.weak);
    let mut plot_ui = ui.new_child(egui::UiBuilder::new());
    plot_ui.style_mut().text_styles.insert(egui::TextStyle::Body, theme::regular(SMALL));
    plot_ui.visuals_mut().override_text_color = Some(palette.weak);
    let figure = |axis: usize, place: f64| numbers::figure(plot.axes[axis].scale.value(place));
    let widget = egui_plot::Plot::new("chart")
        .custom_x_axes(hints(AxisHints::new_x(), &across))
        .custom_y_axes(hints(AxisHints::new_y().min_thickness((name.size().x + 6.0).max(38.0)), &up))
        .x_grid_spacer(|_| grid(&across))
        .y_grid_spacer(|_| grid(&up))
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
                "{plot_name} {}\n{} {}",
                figure(1, position.y),
                plot.axes[0].name,
                figure(0, position.x)
            )),
            HoverPosition::Elsewhere { .. } => None,
        });
    let shown = widget.show(&mut plot_ui, |canvas| {
        let [left, right] = across.ends;
        let [low, high] = up.ends;
        let width = right - left;
        let margin = 0.07 * (high - low);
        canvas.set_plot_bounds(PlotBounds::from_min_max(
            [left - 0.02 * width, low - margin],
            [right + 0.04 * width, high + margin],
        ));
        for (x, _) in &plot.marks {
            let line = VLine::new("", plot.axes[0].scale.place(*x)).style(LineStyle::Dashed { length: 3.0 });
            canvas.vline(line.color(palette.weak).width(1.0).allow_hover(false));
        }
        plot.curves.iter().rev().for_each(|curve| draw(canvas, plot, curve, palette, space.width()));
    });
    label_dashed(ui, plot, &shown.transform);
    label_marks(ui, plot, &shown.transform);
    ui.painter().galley(pos2(space.left(), shown.transform.frame().bottom() + 2.0), name, palette.weak);
}

/// Draws one curve of `plot`, thinned to suit a canvas that is `width` points wide.
pub fn draw(canvas: &mut PlotUi<'_>, plot: &Plot, curve: &Curve, palette: &Palette, width: f32) {
    let colour = palette.ink(curve.ink);
    if curve.band.len() > 1 {
        let places = |part: usize| {
            curve.band.iter().map(|point| plot.axes[part.min(1)].scale.place(point[part])).collect::<Vec<_>>()
        };
        canvas.add(
            FilledArea::new("", &places(0), &places(1), &places(2))
                .fill_color(colour.gamma_multiply(0.16))
                .allow_hover(false),
        );
    }
    let places: Vec<_> =
        curve.outline(&plot.axes[0], width as usize).iter().map(|&point| plot.place(point)).collect();
    for part in places.split(|[_, y]| !y.is_finite()).filter(|part| !part.is_empty()) {
        let line =
            |points: Vec<[f64; 2]>| Line::new(&curve.name, points).color(colour).width(1.7).allow_band(false);
        match curve.style {
            Style::Line => canvas.line(line(part.to_vec())),
            Style::Dashed => canvas.line(line(part.to_vec()).style(LineStyle::Dashed { length: 6.0 })),
            Style::Dots => {}
            Style::Bars => {
                let count = plot.axes[0].counts.map_or(part.len(), |[first, last]| last - first);
                let thickness = (0.6 * width / count as f32).clamp(1.0, 18.0);
                part.iter().for_each(|&[x, y]| canvas.line(line(vec![[x, 0.0], [x, y]]).width(thickness)));
            }
        }
        // A short curve gets a marker at each point, since a line through a single point would be invisible.
        if curve.style == Style::Dots || (curve.style != Style::Bars && part.len() < 12) {
            canvas.points(
                Points::new(&curve.name, part.to_vec()).color(colour).radius(if curve.style == Style::Dots {
                    3.2
                } else {
                    2.2
                }),
            );
        }
    }
}

/// Writes the name of each dashed curve above it. The labels are staggered leftwards, since the curves may be
/// close.
fn label_dashed(ui: &mut Ui, plot: &Plot, transform: &PlotTransform) {
    let palette = Palette::of(ui);
    let frame = *transform.frame();
    let mut right = transform.frame().right();
    for curve in plot.curves.iter().filter(|curve| curve.style == Style::Dashed && !curve.name.is_empty()) {
        let places = curve
            .points
            .iter()
            .map(|&point| transform.position_from_point(&plot.place(point).into()))
            .filter(|place| place.is_finite());
        let Some((nearest, end)) = places
            .clone()
            .min_by(|one, other| (one.x - right).abs().total_cmp(&(other.x - right).abs()))
            .zip(places.clone().next_back())
        else {
            continue;
        };
        let text =
            RichText::new(widgets::shortened(&curve.name, 18)).size(SMALL).color(palette.ink(curve.ink));
        let size =
            ui.painter().layout_no_wrap(text.text().to_owned(), theme::regular(SMALL), palette.text).size();
        let corner = pos2(
            right.min(end.x).max(frame.left() + size.x),
            nearest.y.clamp(frame.top() + size.y, frame.bottom().max(frame.top() + size.y)),
        );
        let place = Align2::RIGHT_BOTTOM.anchor_size(corner, size);
        ui.painter().rect_filled(place, 2.0, palette.panel.gamma_multiply(0.8));
        ui.place(place, egui::Label::new(text).extend());
        right = if place.left() > frame.left() + 50.0 { place.left() - 8.0 } else { frame.right() };
    }
}

/// Labels the plot's vertical marks, newest first. A label is left out if it could only cover a newer one.
fn label_marks(ui: &mut Ui, plot: &Plot, transform: &PlotTransform) {
    let palette = Palette::of(ui);
    let frame = *transform.frame();
    let mut taken = Vec::<Rect>::new();
    for (x, text) in plot.marks.iter().rev().filter(|(_, text)| !text.is_empty()) {
        let x = transform.position_from_point_x(plot.axes[0].scale.place(*x));
        let size = ui.painter().layout_no_wrap(text.clone(), theme::regular(SMALL), palette.text).size();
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
