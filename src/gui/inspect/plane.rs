//! The two-atom example. The user drags two atoms and a signal in the plane, and sees the error contours and
//! the constraint set in the plane of the two coefficients.

use egui::{Align2, CursorIcon, Mesh, Rect, Role, Sense, Shape, Ui, Vec2, WidgetInfo, vec2};

use super::Edit;
use crate::Result;
use crate::export::Export;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::gui::action::{Action, Actions};
use crate::gui::plane::Canvas;
use crate::gui::theme::Palette;
use crate::gui::{chart, widgets};
use crate::jobs::{Penalty, Plane, PlaneSolution};

/// The largest coordinate of the signal, in either direction. The sizes of both canvases follow from it.
const REACH: f32 = 2.0;

/// The view of the two-atom example. It caches the last problem with its solution.
#[derive(Default)]
pub struct PlaneView(Option<(Plane, Result<PlaneSolution>)>);

impl PlaneView {
    pub fn show(&mut self, ui: &mut Ui, plane: &Plane, actions: &mut Actions) {
        self.0.take_if(|(known, _)| known != plane);
        // A problem with two unknowns is solved in microseconds, so it needs no worker.
        let solution = match &self.0.get_or_insert_with(|| (plane.clone(), plane.solve())).1 {
            Ok(solution) => solution,
            Err(error) => return widgets::banner(ui, Palette::of(ui).error, &error.to_string(), |_| {}),
        };
        let mut moved = plane.clone();
        let whole = ui.available_rect_before_wrap();
        let (left, right) = whole.split_left_right_at_fraction(0.42);
        widgets::card(ui, left, "signal", |ui| signal_plane(ui, &mut moved, solution));
        widgets::card(ui, right.with_min_x(right.left() + widgets::GAP), "codes", |ui| {
            code_plane(ui, &mut moved, solution)
        });
        actions.extend((moved != *plane).then_some(Action::Inspect(Edit::Plane(moved))));
    }

    pub fn exports(&self) -> Vec<Export> {
        let Some((_, Ok(solution))) = &self.0 else { return Vec::new() };
        let closed = |name, ink, points: &[[f32; 2]]| {
            curve(name, ink, &[points, &points[..points.len().min(1)]].concat())
        };
        let mut plot = paths(solution);
        plot.curves.extend([
            curve("best", Ink::Blue, &[solution.best]).styled(Style::Dots),
            closed("set", Ink::Orange, &solution.edge),
        ]);
        plot.curves.extend(
            solution
                .contours
                .iter()
                .zip(["error", "", ""])
                .map(|(contour, name)| closed(name, Ink::Green, contour)),
        );
        vec![Export::Plot("two-atoms".to_owned(), plot)]
    }
}

fn curve(name: &str, ink: Ink, points: &[[f32; 2]]) -> Curve {
    Curve::new(name, ink, points.iter().map(|point| point.map(f64::from)))
}

fn paths(solution: &PlaneSolution) -> Plot {
    let curves = solution.paths.iter().map(|(method, path)| curve(method.label(), Ink::Of(*method), path));
    Plot::new("The two coefficients", ["z₁", "z₂"].map(|name| Axis::new(name, Scale::FromZero)), curves)
}

/// Draws a point that can be dragged, and returns its new position while it is being dragged.
fn handle(ui: &Ui, canvas: &Canvas, at: Vec2, name: &str, ink: Ink) -> Option<Vec2> {
    let response = ui.interact(
        Rect::from_center_size(canvas.place(at), Vec2::splat(28.0)),
        ui.scope_id().with(name),
        Sense::drag(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
    canvas.dot(at, if response.hovered() || response.dragged() { 9.0 } else { 7.0 }, ink);
    canvas.label(at, if at.y < 0.0 { Align2::CENTER_TOP } else { Align2::CENTER_BOTTOM }, name, ink);
    response
        .on_hover_and_drag_cursor(CursorIcon::Grab)
        .interact_pointer_pos()
        .map(|pointer| canvas.point(pointer))
}

fn signal_plane(ui: &mut Ui, plane: &mut Plane, solution: &PlaneSolution) {
    widgets::header(ui, None, "The signal and its atoms", |ui| {
        widgets::aside(ui, "drag them");
    });
    let canvas = Canvas::new(ui, ui.available_rect_before_wrap(), 0.7 * REACH, vec2(0.45, 0.3));
    let atoms = plane.angles.map(|angle| Vec2::angled(angle.to_radians()));
    let first = solution.best[0] * atoms[0];
    let signal = Vec2::from(plane.signal);
    let rebuilt = first + solution.best[1] * atoms[1];
    canvas.circle(1.0);
    canvas.dashes([rebuilt, signal], Ink::Green);
    atoms.iter().for_each(|&atom| canvas.line([Vec2::ZERO, atom], 1.5, Ink::Purple));
    canvas.line([Vec2::ZERO, first, rebuilt], 3.0, Ink::Blue);
    canvas.dot(rebuilt, 5.0, Ink::Blue);
    canvas.label(first / 2.0, Align2::CENTER_TOP, "its code", Ink::Blue);
    for (index, name) in ["atom 1", "atom 2"].into_iter().enumerate() {
        if let Some(point) = handle(ui, &canvas, atoms[index], name, Ink::Purple) {
            plane.angles[index] = point.angle().to_degrees().round();
        }
    }
    plane.signal = handle(ui, &canvas, signal, "signal", Ink::Green).map_or(plane.signal, Into::into);
}

fn code_plane(ui: &mut Ui, plane: &mut Plane, solution: &PlaneSolution) {
    let [first, second] = solution
        .best
        .map(|value| if value == 0.0 { "0".to_owned() } else { format!("{value:.2}").replace('-', "−") });
    widgets::header(ui, None, "The two coefficients", |ui| {
        widgets::headline(ui, format!("z = ({first}, {second})"));
    });
    ui.horizontal(|ui| {
        let sets = [(Penalty::L1, "L1"), (Penalty::L2, "L2"), (Penalty::Lq, "ℓq"), (Penalty::L0, "L0")];
        plane.penalty = widgets::choose(ui, plane.penalty, &sets).unwrap_or(plane.penalty);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            chart::legend(ui, &paths(solution))
        });
    });
    let canvas = Canvas::new(ui, ui.available_rect_before_wrap(), 0.85 * REACH, vec2(0.6, 0.1));
    let points = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    let closed = |list: &[[f32; 2]]| [points(list), points(&list[..list.len().min(1)])].concat();
    canvas.name_axes(["z₁", "z₂"]);
    // Each constraint set is star-shaped about the origin, so a fan of triangles from there fills it.
    let mut fan = Mesh::default();
    let fill = Palette::of(ui).penalty.gamma_multiply(0.18);
    [Vec2::ZERO]
        .into_iter()
        .chain(closed(&solution.edge))
        .for_each(|point| fan.colored_vertex(canvas.place(point), fill));
    (1..=solution.edge.len() as u32).for_each(|corner| fan.add_triangle(0, corner, corner + 1));
    canvas.painter.add(Shape::mesh(fan));
    canvas.line(closed(&solution.edge), 1.5, Ink::Orange);
    for axis in [Vec2::X, Vec2::Y].into_iter().filter(|_| plane.penalty == Penalty::L0) {
        canvas.line([-9.0 * axis, 9.0 * axis], 3.0, Ink::Orange);
    }
    solution
        .contours
        .iter()
        .zip([1.8, 0.8, 0.8])
        .for_each(|(contour, width)| canvas.line(closed(contour), width, Ink::Green));
    let shown = chart::as_viewed(ui.ctx(), &paths(solution));
    for ((method, path), width) in solution.paths.iter().zip([5.0, 3.0, 1.3]) {
        if shown.curves.iter().all(|curve| curve.name != method.label()) {
            continue;
        }
        canvas.line(points(path), width, Ink::Of(*method));
        points(path).into_iter().for_each(|point| canvas.dot(point, 1.5 + width / 2.0, Ink::Of(*method)));
    }
    canvas.dot(solution.best.into(), 7.0, Ink::Blue);
    canvas.label(solution.best.into(), Align2::LEFT_TOP, "best in the set", Ink::Blue);
    if let Some(code) =
        solution.exact.and_then(|exact| handle(ui, &canvas, exact.into(), "exact fit", Ink::Green))
    {
        let atoms = plane.angles.map(|angle| Vec2::angled(angle.to_radians()));
        plane.signal =
            (code.x * atoms[0] + code.y * atoms[1]).clamp(Vec2::splat(-REACH), Vec2::splat(REACH)).into();
    }
}
