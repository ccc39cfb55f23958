//! The grid of the live dictionary's atoms, and the details of the selected atom.

use egui::emath::GuiRounding;
use egui::{Key, Rect, Response, RichText, Role, Sense, StrokeKind, Ui, UiBuilder, WidgetInfo, vec2};

use crate::figures::Plot;
use crate::gui::action::{Action, Actions};
use crate::gui::chart;
use crate::gui::sheet::Sheet;
use crate::gui::theme::{self, BODY, Palette};
use crate::gui::widgets::{self, GAP};
use crate::jobs::SignalLocation;
use crate::numbers;
use crate::worker::Snapshot;

const DETAIL_HEIGHT: f32 = 88.0;
/// The height of a card that just holds the details of an atom.
pub const DETAIL_CARD_HEIGHT: f32 = DETAIL_HEIGHT + 20.0;
/// The height that the dictionary's card needs besides its square grid, less its side margins.
pub const HEADER_HEIGHT: f32 = 36.0;
/// The side of the tile for a signal that uses the selected atom, in points.
const EXAMPLE_SIDE: f32 = 44.0;

/// The state of the dictionary card: the order of the atoms, the selected one, and their cached texture.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct DictionaryView {
    chosen: Option<usize>,
    by_index: bool,
    as_curves: bool,
    /// The index of the atom at each position of the grid.
    #[serde(skip)]
    order: Vec<usize>,
    /// The run and the step at which the atoms were last sorted.
    #[serde(skip)]
    sorted_at: Option<(u64, usize)>,
    #[serde(skip)]
    is_hovered: bool,
    /// The atoms ready to draw, with the count of the snapshot that they came from.
    #[serde(skip)]
    sheet: Option<(u64, Sheet)>,
}

impl DictionaryView {
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot, snapshots_seen: u64) {
        widgets::header(ui, None, "Dictionary", |ui| {
            self.order_menu(ui);
            let atom_usage = &snapshot.record.saved.progress.atom_usage;
            let atoms = numbers::plural(snapshot.model().dictionary.atom_count(), "atom");
            let unused = if ui.available_width() > 250.0 {
                format!(" · {} unused", atom_usage.unused)
            } else {
                String::new()
            };
            widgets::aside(ui, format!("{atoms}{unused} · coherence {:.2}", snapshot.coherence)).on_hover_text(format!(
                "Coherence is the largest absolute cosine between two atoms. At the last check, {} atoms were near duplicates of others. {} have been replaced in this run.",
                atom_usage.duplicates, atom_usage.replaced
            ));
        });
        self.sort(snapshot);
        let kept = self.sheet.take().filter(|(seen, _)| *seen == snapshots_seen);
        let (_, sheet) = kept.unwrap_or_else(|| {
            (
                snapshots_seen,
                Sheet::new(ui.ctx(), snapshot.tiles.as_ref().filter(|_| !self.as_curves))
                    .along(snapshot.model()),
            )
        });
        let space = ui.available_rect_before_wrap().with_max_y(ui.max_rect().bottom() - 4.0);
        self.grid(ui, space, &sheet, snapshot);
        self.sheet = Some((snapshots_seen, sheet));
    }

    pub fn has_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// Fills `ui` with the details of the selected atom. If `can_close`, a button or Escape clears the selection.
    pub fn show_detail(&mut self, ui: &mut Ui, snapshot: &Snapshot, can_close: bool, actions: &mut Actions) {
        let Some((seen, sheet)) = self.sheet.take() else { return };
        let mut is_closed = false;
        if can_close {
            widgets::header(ui, None, "The selected atom", |ui| {
                is_closed =
                    ui.small_button("Close").clicked() || ui.input(|input| input.key_pressed(Key::Escape));
            });
        }
        let space = ui.available_rect_before_wrap();
        let rect = Rect::from_center_size(space.center(), vec2(space.width(), DETAIL_HEIGHT));
        self.detail(&mut ui.new_child(UiBuilder::new().max_rect(rect)), &sheet, snapshot, actions);
        self.sheet = Some((seen, sheet));
        self.chosen.take_if(|_| is_closed);
    }

    fn order_menu(&mut self, ui: &mut Ui) {
        let names = ["By use", "By index"];
        ui.menu_button(format!("{} ▾", names[usize::from(self.by_index)]), |ui| {
            for (by_index, name) in [false, true].into_iter().zip(names) {
                if ui.selectable_label(self.by_index == by_index, name).clicked() {
                    self.by_index = by_index;
                    self.sorted_at = None;
                }
            }
            ui.separator();
            if ui.checkbox(&mut self.as_curves, "Always as curves").changed() {
                self.sheet = None;
            }
        });
    }

    /// Sorts the atoms by usage. This happens only each time the step count doubles, and never while the
    /// pointer is over the grid, so that the user can follow one atom as it learns.
    fn sort(&mut self, snapshot: &Snapshot) {
        if self.sorted_at.is_some_and(|(run, steps)| {
            run == snapshot.run && (snapshot.steps() <= 2 * steps || self.is_hovered)
        }) {
            return;
        }
        let usage = &snapshot.record.saved.progress.atom_usage.usage;
        self.order = (0..usage.len()).collect();
        if !self.by_index {
            self.order.sort_by(|&one, &other| usage[other].total_cmp(&usage[one]));
        }
        self.chosen = self.chosen.filter(|&atom| atom < usage.len());
        self.sorted_at = Some((snapshot.run, snapshot.steps()));
    }

    fn grid(&mut self, ui: &mut Ui, space: Rect, sheet: &Sheet, snapshot: &Snapshot) {
        let palette = Palette::of(ui);
        let atoms = snapshot.model().dictionary.atoms();
        let count = self.order.len();
        let (columns, pitch) = widgets::best_grid(space, count);
        let scale = ui.pixels_per_point();
        let grid = Rect::from_center_size(
            space.center(),
            vec2(columns as f32, count.div_ceil(columns) as f32) * pitch,
        );
        let gap = (pitch / 16.0).clamp(1.0 / scale, 2.0).round_to_pixels(scale);
        let tile = |place: usize| {
            let cell = Rect::from_min_size(
                grid.min + vec2((place % columns) as f32, (place / columns) as f32) * pitch,
                vec2(pitch, pitch),
            )
            .round_to_pixels(scale);
            Rect::from_min_max(cell.min, cell.max - vec2(gap, gap))
        };
        let placed = self.order.iter().enumerate().map(|(place, &atom)| (tile(place), atom, atoms.row(atom)));
        sheet.paint_each(ui.painter(), palette, placed);

        let response = ui.interact(grid, ui.scope_id().with("atoms"), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Atoms"));
        let cell = response.hover_pos().map(|pointer| (pointer - grid.min) / pitch);
        let hovered = cell
            .map(|cell| cell.y as usize * columns + (cell.x as usize).min(columns - 1))
            .filter(|&place| place < count);
        self.is_hovered = hovered.is_some();
        if response.clicked() {
            self.chosen = hovered.map(|place| self.order[place]).or(self.chosen);
        }
        if let Some(place) = self.follow_arrow_keys(&response, columns) {
            ui.painter().rect_stroke(tile(place), 1.0, (2.0, palette.accent), StrokeKind::Outside);
        }
        if let Some(place) = hovered {
            ui.painter().rect_stroke(tile(place), 1.0, (1.5, palette.text), StrokeKind::Outside);
            let atom = self.order[place];
            widgets::tooltip_at_pointer(ui, &response, |ui| {
                let width = if snapshot.model().axis.is_some() { 320.0 } else { 176.0 };
                let (rect, _) = ui.allocate_exact_size(vec2(width, 176.0), Sense::hover());
                enlarge(ui, rect, sheet, snapshot, atom);
                ui.label(format!(
                    "Atom {atom} · used by {:.1}%",
                    100.0 * snapshot.record.saved.progress.atom_usage.usage[atom]
                ));
            });
        }
    }

    /// Moves the selection with the arrow keys, and returns the selected atom's position in the grid.
    fn follow_arrow_keys(&mut self, grid: &Response, columns: usize) -> Option<usize> {
        let mut place = self.order.iter().position(|&atom| Some(atom) == self.chosen)?;
        if grid.ctx.memory(|memory| memory.focused().is_none()) {
            let moves = [
                (Key::ArrowLeft, -1),
                (Key::ArrowRight, 1),
                (Key::ArrowUp, -(columns as isize)),
                (Key::ArrowDown, columns as isize),
            ];
            for (_, shift) in
                moves.into_iter().filter(|&(key, _)| grid.ctx.input(|input| input.key_pressed(key)))
            {
                place = place
                    .checked_add_signed(shift)
                    .filter(|&place| place < self.order.len())
                    .unwrap_or(place);
            }
        }
        self.chosen = Some(self.order[place]);
        Some(place)
    }

    /// Draws the selected atom, the signals that use it most, and the atom that is most coherent with it. Until
    /// the user selects one, it shows the first atom in the grid.
    fn detail(&mut self, ui: &mut Ui, sheet: &Sheet, snapshot: &Snapshot, actions: &mut Actions) {
        let palette = Palette::of(ui);
        let atoms = snapshot.model().dictionary.atoms();
        let space = ui.max_rect();
        let atom = self.chosen.unwrap_or(self.order[0]);
        let width = if snapshot.model().axis.is_some() { 0.5 * space.width() } else { DETAIL_HEIGHT };
        enlarge(ui, Rect::from_min_size(space.min, vec2(width, DETAIL_HEIGHT)), sheet, snapshot, atom);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(space.with_min_x(space.left() + width + GAP)));
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        ui.spacing_mut().interact_size.y = 18.0;
        let Some(probe) = &snapshot.probe else { return };
        let detail = probe
            .detail(atom, ((ui.available_width() / (EXAMPLE_SIDE + 4.0)) as usize).saturating_sub(2).max(1));
        let noun =
            if snapshot.model().shape.is_some_and(|shape| shape.height > 1) { "patches" } else { "signals" };
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("Atom {atom}")).font(theme::strong(BODY)));
            let most_coherent = detail
                .most_coherent
                .filter(|_| ui.available_width() > 330.0)
                .map_or(String::new(), |(most_coherent, cosine)| {
                    format!(" · nearest atom {most_coherent}, cosine {cosine:.2}")
                });
            widgets::aside(
                ui,
                format!(
                    "used by {:.1}% of {noun}{most_coherent}",
                    100.0 * snapshot.record.saved.progress.atom_usage.usage[atom]
                ),
            );
        });

        let strip = ui.allocate_exact_size(vec2(ui.available_width(), EXAMPLE_SIDE), Sense::hover()).0;
        let tile =
            |left: f32| Rect::from_min_size(egui::pos2(left, strip.top()), vec2(EXAMPLE_SIDE, EXAMPLE_SIDE));
        // Each signal is flipped to match the atom's sign, since a negative coefficient uses the atom just as
        // much.
        let signed: Vec<_> = detail
            .users
            .iter()
            .map(|&(row, value)| &snapshot.data.training.row(row) * value.signum())
            .collect();
        let examples = Sheet::of(
            ui.ctx(),
            signed.iter().map(|signal| signal.view()),
            snapshot.model().layout().filter(|_| !self.as_curves),
        )
        .along(snapshot.model());
        for (index, (signal, &(row, _))) in signed.iter().zip(&detail.users).enumerate() {
            let rect = tile(strip.left() + index as f32 * (EXAMPLE_SIDE + 4.0));
            examples.paint(ui.painter(), palette, rect, index, signal.view());
            if widgets::link(ui, rect, &format!("Inspect example {}", index + 1))
                .on_hover_text("Click to step through its coding in the Inspect tab")
                .clicked()
            {
                actions.push(Action::Follow(SignalLocation::Row(row)));
            }
        }
        let caption = if signed.is_empty() {
            format!("none of the measured {noun} uses it")
        } else {
            format!("{noun} that use it most")
        };
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.weak(caption),
            |ui| detail.most_coherent.map(|_| ui.weak("nearest atom")),
        );
        if let Some((most_coherent, _)) = detail.most_coherent {
            let rect = tile(strip.right() - EXAMPLE_SIDE);
            sheet.paint(ui.painter(), palette, rect, most_coherent, atoms.row(most_coherent));
            if widgets::link(ui, rect, "Go to the nearest atom").on_hover_text("The most coherent atom, which has the largest absolute cosine with this one. Click to select it").clicked() {
                self.chosen = Some(most_coherent);
            }
        }
    }
}

/// Draws one atom at a large size, as a plot with axes if the model has an x axis.
fn enlarge(ui: &mut Ui, rect: Rect, sheet: &Sheet, snapshot: &Snapshot, atom: usize) {
    let model = snapshot.model();
    match Plot::of_atoms(model, &[atom]).filter(|_| model.axis.is_some()) {
        Some(plot) => chart::show(&mut ui.new_child(UiBuilder::new().max_rect(rect)), &plot),
        None => sheet.paint(ui.painter(), Palette::of(ui), rect, atom, model.dictionary.atoms().row(atom)),
    }
}
