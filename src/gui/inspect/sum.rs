//! Draws a signal as a weighted sum of atoms plus a residual.

use egui::{Align2, Rect, Ui, pos2, vec2};

use super::Edit;
use crate::figures::{Ink, SumOfAtoms};
use crate::gui::action::{Action, Actions};
use crate::gui::sheet::Sheet;
use crate::gui::theme::{self, BODY, Palette};
use crate::gui::widgets;
use crate::jobs::Trace;
use crate::numbers;

const CAPTION: f32 = 20.0;
/// The width of the space for a + or = sign between two tiles, in points.
const SIGN: f32 = 20.0;

/// Returns the strip as a figure for export, without the atoms that the user has switched off.
pub fn figure(trace: &Trace, at: usize, left_out: &[usize]) -> SumOfAtoms {
    let terms: Vec<_> = trace.terms(at).into_iter().filter(|(atom, _)| !left_out.contains(atom)).collect();
    SumOfAtoms {
        title: format!("{}: a sum of {}", trace.method.label(), numbers::plural(terms.len(), "atom")),
        model: trace.model.clone(),
        signal: trace.signal.clone(),
        residual: &trace.signal - &trace.sum(terms.iter().copied()),
        terms,
    }
}

pub fn show(ui: &mut Ui, trace: &Trace, at: usize, left_out: &[usize], actions: &mut Actions) {
    let palette = Palette::of(ui);
    let terms = trace.terms(at);
    let layout = trace.model.layout();
    let so_far = trace.sum(terms.iter().copied().filter(|(atom, _)| !left_out.contains(atom)));
    let residual = &trace.signal - &so_far;
    let noun = if layout.is_some() { "patch" } else { "signal" };
    widgets::header(
        ui,
        Some(palette.ink(Ink::Of(trace.method))),
        &format!("{}: the {noun} as a sum of atoms", trace.method.label()),
        |ui| {
            widgets::headline(ui, numbers::figure(residual.dot(&residual).into()))
                .on_hover_text("The squared norm of the residual, ‖x − Dz‖²");
            widgets::aside(ui, format!("{} · error", numbers::plural(terms.len(), "non-zero")));
        },
    );
    let space = ui.available_rect_before_wrap();
    // The tiles are kept small enough for five terms to fit.
    let side = (space.height() - CAPTION).min(space.width() / 7.0 - SIGN).max(8.0);
    let small = 0.78 * side;
    let painter = ui.painter().clone();
    let tile = |left: f32, size: f32| {
        Rect::from_min_size(pos2(left, space.top() + (side - size) / 2.0), vec2(size, size))
    };
    let write =
        |place, anchor, text: &str, colour| painter.text(place, anchor, text, theme::regular(BODY), colour);
    let caption = |rect: Rect, text: &str| {
        write(pos2(rect.center().x, space.top() + side + 3.0), Align2::CENTER_TOP, text, palette.weak)
    };
    let sign = |right: f32, text: &str| {
        write(pos2(right - SIGN / 2.0, space.top() + side / 2.0), Align2::CENTER_CENTER, text, palette.text)
    };

    // These three share one scale, so that a small residual looks small.
    let wholes = [trace.signal.view(), so_far.view(), residual.view()];
    let peak = trace.signal.fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
    let sheet = Sheet::on_one_scale(ui.ctx(), wholes, layout, peak).along(&trace.model);
    for (index, (left, name)) in
        [(space.left(), noun), (space.left() + side + SIGN, "so far"), (space.right() - side, "residual")]
            .into_iter()
            .enumerate()
    {
        sheet.paint(&painter, palette, tile(left, side), index, wholes[index]);
        caption(tile(left, side), name);
    }
    sign(space.left() + side + SIGN, "≈");

    let first = space.left() + 2.0 * (side + SIGN);
    let atoms = trace.model.dictionary.atoms();
    let room = ((space.right() - side - first) / (small + SIGN)) as usize;
    let shown = &terms[..if terms.len() > room { room.saturating_sub(1) } else { terms.len() }];
    let sheet =
        Sheet::of(ui.ctx(), shown.iter().map(|&(atom, _)| atoms.row(atom)), layout).along(&trace.model);
    let left = |place: usize| first + place as f32 * (small + SIGN);
    for (place, &(atom, value)) in shown.iter().enumerate() {
        let rect = tile(left(place), small);
        let is_off = left_out.contains(&atom);
        sign(rect.left(), if place == 0 { "=" } else { "+" });
        sheet.paint(&painter, palette, rect, place, atoms.row(atom));
        caption(
            rect,
            &if is_off { "off".to_owned() } else { numbers::figure(value.into()).replace('-', "−") },
        );
        if is_off {
            painter.rect_filled(rect, 0.0, palette.panel.gamma_multiply(0.75));
        }
        let response = widgets::link(ui, rect, &format!("Term {}", place + 1));
        if response
            .on_hover_text(format!("Atom {atom}. Click to switch it {}", if is_off { "on" } else { "off" }))
            .clicked()
        {
            actions.push(Action::Inspect(Edit::LeaveOut(atom)));
        }
    }
    if shown.len() < terms.len() || terms.is_empty() {
        sign(left(shown.len()), if shown.is_empty() { "=" } else { "+" });
        let rest = if terms.is_empty() {
            "no atoms".to_owned()
        } else {
            format!("{} more", terms.len() - shown.len())
        };
        write(tile(left(shown.len()), small).left_center(), Align2::LEFT_CENTER, &rest, palette.weak);
    }
}
