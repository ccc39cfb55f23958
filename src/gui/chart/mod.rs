//! Drawing a [`Plot`] in the window, where it can be zoomed, panned, read on hover and put on logarithmic axes.

mod legend;
mod readout;
mod view;

use egui::{Label, Rect, Response, RichText, Role, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use egui_plot::{AxisHints, FilledArea, GridMark, Line, LineStyle, PlotBounds, PlotUi, Points, VLine};

pub use self::legend::legend;
pub use self::view::{View, as_viewed};
use super::theme::{self, Palette, SMALL};
use super::widgets;
use crate::figures::{Curve, Plot, Scale, Style, Ticks, place_mark_labels};

const MARK_ROW_HEIGHT: f32 = 14.0;
/// A point is drawn no further outside the plot than this many times its size. A dashed line to a point that has
/// diverged would otherwise have millions of dashes.
const FARTHEST: f64 = 20.0;

/// Draws a card with a plot's title, legend and curves. `meaning` is the tooltip of the title.
pub fn card(ui: &mut Ui, rect: Rect, plot: &Plot, meaning: &str) {
    widgets::card(ui, rect, &plot.title, |ui| titled(ui, plot, |_| {}).on_hover_text(meaning));
}

/// Fills `ui` with a plot under its title and legend, and returns the response of the title. `right` draws at the right
/// end of the title's line.
pub fn titled(ui: &mut Ui, plot: &Plot, right: impl FnOnce(&mut Ui)) -> Response {
    let title = header(ui, plot, right);
    show(ui, plot);
    title
}

/// Draws the title and the legend. A legend that does not fit beside the title goes on lines of its own.
pub fn header(ui: &mut Ui, plot: &Plot, right: impl FnOnce(&mut Ui)) -> Response {
    let mut fits = false;
    let title = widgets::header(ui, None, &plot.title, |ui| {
        right(ui);
        fits = legend::width(ui, plot) <= ui.available_width();
        if fits {
            legend(ui, plot);
        }
    });
    if !fits && !plot.legend().is_empty() {
        ui.add_space(-ui.spacing().item_spacing.y);
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.horizontal_wrapped(|ui| legend(ui, plot));
        });
    }
    title
}

/// Draws the plot's axes and curves in the remaining space of `ui`.
pub fn show(ui: &mut Ui, plot: &Plot) {
    show_zooming(ui, plot, [true; 2]);
}

/// Like [`show`], but scrolling and dragging over the curves act only on the axes for which `moves` is true.
pub fn show_zooming(ui: &mut Ui, original: &Plot, moves: [bool; 2]) {
    if original.curves.is_empty() {
        return;
    }
    let palette = Palette::of(ui);
    let mut view = View::of(ui.ctx(), original);
    let plot = &view.applied_to(original);
    let whole = ui.available_rect_before_wrap();
    let mark_rows = match plot.marks.iter().filter(|(_, label)| !label.is_empty()).count() {
        labels if whole.height() > 150.0 => labels.min(2),
        labels => labels.min(1),
    };
    let space = whole.with_min_y(whole.top() + MARK_ROW_HEIGHT * mark_rows as f32);
    let ticks = plot
        .ticks([f64::from(space.width() / 90.0).max(2.0), f64::from(space.height() / 32.0).clamp(2.0, 6.0)]);
    let [across, up] = &ticks;
    let name = ui.painter().layout_no_wrap(plot.axes[0].name.clone(), theme::regular(SMALL), palette.weak);
    let mut plot_ui = ui.new_child(UiBuilder::new().max_rect(space));
    plot_ui.style_mut().text_styles.insert(egui::TextStyle::Body, theme::regular(SMALL));
    plot_ui.visuals_mut().override_text_color = Some(palette.weak);
    let widget = egui_plot::Plot::new("chart")
        .custom_x_axes(hints(AxisHints::new_x(), across))
        .custom_y_axes(hints(AxisHints::new_y().min_thickness((name.size().x + 14.0).max(40.0)), up))
        .x_grid_spacer(|_| grid(across))
        .y_grid_spacer(|_| grid(up))
        .min_size(vec2(1.0, 1.0))
        .show_grid([false, true])
        .grid_color(palette.border)
        .show_background(false)
        .show_crosshair(false)
        .show_x(false)
        .show_y(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    let shown = widget.show(&mut plot_ui, |canvas| {
        let ([left, right], [low, high]) = (across.ends, up.ends);
        let (width, margin) = (right - left, 0.07 * (high - low));
        canvas.set_plot_bounds(PlotBounds::from_min_max(
            [left - 0.02 * width, low - margin],
            [right + 0.04 * width, high + margin],
        ));
        for x in plot.marks.iter().map(|(x, _)| plot.axes[0].scale.place(*x)).filter(|x| x.is_finite()) {
            let line = VLine::new("", x).style(LineStyle::Dashed { length: 3.0 });
            canvas.vline(line.color(palette.weak).width(1.0));
        }
        plot.curves.iter().rev().for_each(|curve| draw(canvas, plot, curve, &ticks, palette, space.width()));
    });
    let frame = *shown.transform.frame();
    let mark_xs =
        plot.marks.iter().map(|(x, _)| shown.transform.position_from_point_x(plot.axes[0].scale.place(*x)));
    label_marks(ui, plot, mark_xs, frame.with_min_x(whole.left()), mark_rows);
    ui.painter().galley(pos2(space.left(), frame.bottom() + 2.0), name, palette.weak);

    shown.response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Plot of {}", plot.title)));
    view.follow_pointer(ui, plot, &ticks, &shown, space, moves);
    if ui.rect_contains_pointer(whole) || view.is_zoomed() {
        view.buttons(ui, plot, frame);
    }
    view.store(ui.ctx(), original);
    readout::show(ui, plot, &shown.transform, &shown.response);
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

/// Draws one curve of `plot`, thinned to suit a canvas that is `width` points wide.
fn draw(
    canvas: &mut PlotUi<'_>,
    plot: &Plot,
    curve: &Curve,
    ticks: &[Ticks; 2],
    palette: &Palette,
    width: f32,
) {
    let colour = palette.ink(curve.ink);
    let near = |axis: usize, place: f64| {
        let [low, high] = ticks[axis].ends;
        place.clamp(low - FARTHEST * (high - low), high + FARTHEST * (high - low))
    };
    if curve.band.len() > 1 {
        let places = |part: usize| {
            let axis = part.min(1);
            curve
                .band
                .iter()
                .map(|point| near(axis, plot.axes[axis].scale.place(point[part])))
                .collect::<Vec<_>>()
        };
        canvas.add(
            FilledArea::new("", &places(0), &places(1), &places(2)).fill_color(colour.gamma_multiply(0.16)),
        );
    }
    let outline = curve.outline(&plot.axes[0], width as usize);
    let places: Vec<_> = outline.iter().map(|&point| plot.place(point)).collect();
    for part in places.split(|[x, y]| !(x + y).is_finite()).filter(|part| !part.is_empty()) {
        let part: Vec<_> = part.iter().map(|&[x, y]| [near(0, x), near(1, y)]).collect();
        let line = |points: Vec<[f64; 2]>| Line::new("", points).color(colour).width(1.7).allow_band(false);
        match curve.style {
            Style::Line => canvas.line(line(part.clone())),
            Style::Dashed => {
                canvas.line(line(part.clone()).width(1.3).style(LineStyle::Dashed { length: 6.0 }))
            }
            Style::Dots => {}
            Style::Bars => {
                let [first, last] = ticks[0].ends.map(|end| plot.axes[0].scale.value(end));
                let count =
                    if plot.axes[0].counts.is_some() { (last - first) as f32 } else { part.len() as f32 };
                let thickness = (0.6 * width / count).clamp(1.0, 18.0);
                let base = near(1, if plot.axes[1].scale == Scale::Logarithmic { f64::MIN } else { 0.0 });
                part.iter().for_each(|&[x, y]| canvas.line(line(vec![[x, base], [x, y]]).width(thickness)));
            }
        }
        if curve.has_dots(part.len()) {
            let radius = if curve.style == Style::Dots { 3.2 } else { 2.2 };
            canvas.points(Points::new("", part).color(colour).radius(radius));
        }
    }
}

/// Labels the plot's vertical marks in `rows` above `frame`, where the labels cover no curve. A label that finds no
/// room is still shown when the pointer is on its mark.
fn label_marks(ui: &mut Ui, plot: &Plot, xs: impl Iterator<Item = f32>, frame: Rect, rows: usize) {
    let marks: Vec<_> = xs.zip(&plot.marks).filter(|(x, _)| frame.x_range().contains(*x)).collect();
    let widths: Vec<_> = marks
        .iter()
        .map(|(x, (_, label))| [*x, widgets::text_width(ui, label, SMALL)].map(f64::from))
        .collect();
    let places = place_mark_labels(&widths, [frame.left(), frame.right()].map(f64::from), rows);
    for (((_, (_, label)), [_, width]), place) in marks.into_iter().zip(widths).zip(places) {
        let Some((left, row)) = place else { continue };
        let corner = pos2(left as f32, frame.top() - MARK_ROW_HEIGHT * (row + 1) as f32);
        let rect = Rect::from_min_size(corner, vec2(width as f32, MARK_ROW_HEIGHT));
        ui.place(rect, Label::new(RichText::new(label).size(SMALL)).extend());
    }
}
