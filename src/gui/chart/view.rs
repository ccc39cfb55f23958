//! How the user has zoomed a plot, which of its axes are logarithmic, and which of its curves are hidden.

use std::borrow::Cow;
use std::collections::BTreeMap;

use egui::{Align, Context, CursorIcon, Id, Layout, Rect, Response, RichText, Sense, Ui, UiBuilder, Vec2};
use egui_plot::{PlotResponse, PlotTransform};

use crate::figures::{Curve, Plot, Scale, Ticks};
use crate::gui::theme::{Palette, SMALL};

/// An axis spans at least this share of its values' size, which keeps the labels of its ticks distinct.
const NARROWEST: f64 = 1e-5;
/// An axis can be zoomed out until its positions are this large, or this many decades on a logarithmic one.
const WIDEST: [f64; 2] = [1e30, 30.0];

/// The user's changes to a plot. The view is kept in egui's memory under the plot's title and axes, so that an export
/// of the same plot finds it too.
#[derive(Clone, Default, PartialEq)]
pub struct View {
    /// The lowest and the highest value of each axis that is zoomed.
    pub limits: [Option<[f64; 2]>; 2],
    /// For each axis, whether it has been switched from linear to logarithmic or back.
    is_switched: [bool; 2],
    /// The name of each curve that the user has hidden or shown, with whether it is now hidden.
    pub(super) clicked: BTreeMap<String, bool>,
}

/// Returns `plot` as the user has zoomed and scaled it.
pub fn as_viewed(context: &Context, plot: &Plot) -> Plot {
    View::of(context, plot).applied_to(plot).into_owned()
}

fn key(plot: &Plot) -> Id {
    // An export may put the coder's name and a colon before the title.
    Id::unique(("view", plot.title.rsplit(": ").next(), &plot.axes[0].name, &plot.axes[1].name))
}

impl View {
    pub fn of(context: &Context, plot: &Plot) -> Self {
        context.data(|data| data.get_temp(key(plot))).unwrap_or_default()
    }

    pub fn store(self, context: &Context, plot: &Plot) {
        if self != Self::of(context, plot) {
            context.data_mut(|data| data.insert_temp(key(plot), self));
            context.request_repaint();
        }
    }

    pub fn reset_all(context: &Context) {
        context.data_mut(|data| data.remove_by_type::<Self>());
    }

    pub(super) fn hides(&self, curve: &Curve) -> bool {
        self.clicked.get(&curve.name).copied().unwrap_or(curve.is_hidden)
    }

    pub(super) fn is_zoomed(&self) -> bool {
        self.limits != [None; 2]
    }

    pub(super) fn applied_to<'a>(&self, plot: &'a Plot) -> Cow<'a, Plot> {
        if *self == Self::default() && !plot.curves.iter().any(|curve| curve.is_hidden) {
            return Cow::Borrowed(plot);
        }
        let mut plot = plot.clone();
        plot.curves.retain(|curve| !self.hides(curve));
        for ((axis, limits), is_switched) in plot.axes.iter_mut().zip(self.limits).zip(self.is_switched) {
            if is_switched {
                axis.scale =
                    if axis.scale == Scale::Logarithmic { Scale::Linear } else { Scale::Logarithmic };
            }
            axis.limits = limits.or(axis.limits.filter(|_| !is_switched));
        }
        Cow::Owned(plot)
    }

    /// Zooms on scrolling, pans on dragging, and resets on a double click. Over the curves, this acts on the axes for
    /// which `moves` is true. Over an axis's labels, which lie in the rest of `space`, it acts on that axis alone.
    pub(super) fn follow_pointer(
        &mut self,
        ui: &Ui,
        plot: &Plot,
        ticks: &[Ticks; 2],
        shown: &PlotResponse<()>,
        space: Rect,
        moves: [bool; 2],
    ) {
        let frame = *shown.transform.frame();
        let labels = |rect: Rect, name: &str, cursor| {
            ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG).on_hover_cursor(cursor)
        };
        let below = labels(space.with_min_y(frame.bottom()), "x labels", CursorIcon::ResizeHorizontal);
        let beside = labels(space.with_max_x(frame.left()), "y labels", CursorIcon::ResizeVertical);
        for (response, moves) in [(&shown.response, moves), (&below, [true, false]), (&beside, [false, true])]
        {
            if response.double_clicked() {
                self.limits = [None; 2];
            }
            for axis in (0..2).filter(|&axis| moves[axis]) {
                let ends = moved(ticks[axis].ends, axis, response, &shown.transform);
                let scale = plot.axes[axis].scale;
                let is_sound = |&[low, high]: &[f64; 2]| {
                    let size = low.abs().max(high.abs());
                    let least = if plot.axes[axis].counts.is_some() && scale != Scale::Logarithmic {
                        1.0
                    } else {
                        0.0
                    };
                    high - low > (NARROWEST * size).max(least)
                        && size < WIDEST[usize::from(scale == Scale::Logarithmic)]
                };
                if let Some(ends) = ends.filter(is_sound) {
                    self.limits[axis] = Some(ends.map(|end| scale.value(end)));
                }
            }
        }
    }

    /// Draws the buttons for logarithmic axes and for undoing a zoom, in the top right corner of `frame`.
    pub(super) fn buttons(&mut self, ui: &mut Ui, plot: &Plot, frame: Rect) {
        let layout = Layout::right_to_left(Align::Min);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(frame).layout(layout));
        ui.spacing_mut().button_padding = Vec2::new(5.0, 1.0);
        ui.spacing_mut().interact_size.y = 16.0;
        ui.spacing_mut().item_spacing.x = 3.0;
        let palette = Palette::of(ui);
        let mut button = |is_on: bool, name: &str, hint: &str| {
            let text =
                RichText::new(name).size(SMALL).color(if is_on { palette.accent } else { palette.weak });
            ui.add(egui::Button::new(text).fill(palette.panel)).on_hover_text(hint).clicked()
        };
        for (axis, name) in [(1, "log y"), (0, "log x")] {
            let is_logarithmic = plot.axes[axis].scale == Scale::Logarithmic;
            if plot.axes[axis].names.is_empty()
                && button(is_logarithmic, name, "Switch to or from a logarithmic axis")
            {
                self.is_switched[axis] ^= true;
                self.limits[axis] = None;
            }
        }
        if self.is_zoomed()
            && button(true, "reset zoom", "Fit the axes to the curves again. A double click does too")
        {
            self.limits = [None; 2];
        }
    }
}

/// The `ends` of an axis after this frame's scrolling and dragging, or `None` if there was none. The position under
/// the pointer stays where it is.
fn moved(ends: [f64; 2], axis: usize, response: &Response, transform: &PlotTransform) -> Option<[f64; 2]> {
    let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
    let zoom = response.ctx.input(|input| {
        // With Shift held, egui reports the wheel as sideways scrolling, which zooms only the x axis.
        let scroll = input.smooth_scroll_delta;
        input.zoom_delta() * ((scroll.y + if axis == 0 { scroll.x } else { 0.0 }) / 200.0).exp()
    });
    let place = |position| {
        let point = transform.value_from_position(position);
        [point.x, point.y][axis]
    };
    let (now, before) = (place(pointer), place(pointer - response.drag_delta()));
    (zoom != 1.0 || now != before).then(|| ends.map(|end| before + (end - now) / f64::from(zoom)))
}
