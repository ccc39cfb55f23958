//! The galleries of the Classify tab: the atoms of each class, and the misclassified test examples.

use egui::{Align2, Context, Rect, ScrollArea, Sense, Ui, vec2};
use ndarray::{Array2, Axis, s};

use super::Edit;
use crate::classify::features::Features;
use crate::data::Labelled;
use crate::gui::action::{Action, Actions};
use crate::gui::sheet::Sheet;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::widgets;
use crate::jobs::Trial;
use crate::numbers::{count, plural};

const ATOMS_PER_ROW: usize = 32;
const MOST_ROWS: usize = 128;
const MOST_EXAMPLES: usize = 300;
const EXAMPLE_SIDE: f32 = 56.0;

/// A gallery of a trial's atoms. Several dictionaries get a row each, and a single dictionary gets a grid.
pub struct Atoms {
    /// The name of each row, which is a class or a region of the face. It is empty if there is one dictionary.
    names: Vec<String>,
    are_of_classes: bool,
    atoms: Option<(Array2<f32>, Sheet)>,
}

impl Atoms {
    pub fn of(context: &Context, trial: &Trial, data: &Labelled) -> Self {
        let sheets = &trial.sheets[..trial.sheets.len().min(MOST_ROWS)];
        let are_of_classes = trial.recipe.features == Features::ClassCodes;
        let names = match sheets.len() {
            _ if are_of_classes => data
                .training
                .by_class()
                .iter()
                .zip(&data.classes)
                .filter(|(rows, _)| !rows.is_empty())
                .map(|(_, name)| name.clone())
                .take(MOST_ROWS)
                .collect(),
            0 | 1 => Vec::new(),
            _ => ["left eye", "right eye", "nose", "mouth"].map(str::to_owned).to_vec(),
        };
        let most = if names.is_empty() { 1024 } else { ATOMS_PER_ROW };
        let parts: Vec<_> = sheets
            .iter()
            .map(|(dictionary, _)| dictionary.atoms().slice_move(s![..dictionary.atom_count().min(most), ..]))
            .collect();
        let atoms = ndarray::concatenate(Axis(0), &parts).ok().map(|atoms| {
            let sheet = Sheet::of(context, atoms.rows(), sheets[0].1);
            (atoms, sheet)
        });
        Self { names, are_of_classes, atoms }
    }

    pub fn show(&self, ui: &mut Ui) {
        let title = if self.are_of_classes { "Each class's atoms" } else { "Atoms" };
        widgets::header(ui, None, title, |ui| {
            if !self.names.is_empty() {
                widgets::aside(ui, "the first of each dictionary");
            }
        });
        let space = ui.available_rect_before_wrap();
        let palette = Palette::of(ui);
        let Some((atoms, sheet)) = &self.atoms else {
            ui.centered_and_justified(|ui| {
                ui.weak("Raw values use no dictionary. Choose other features on the left to see atoms.")
            });
            return;
        };
        if self.names.is_empty() {
            return sheet.paint_all(ui, space, atoms.view());
        }
        let each = atoms.nrows() / self.names.len();
        let pitch = (space.height() / self.names.len() as f32).floor().clamp(18.0, 56.0);
        let indent =
            10.0 + 6.3 * self.names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(11) as f32;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, pitch, self.names.len(), |ui, rows| {
            for row in rows {
                let (line, _) = ui.allocate_exact_size(vec2(ui.available_width(), pitch), Sense::hover());
                let name = widgets::shortened(&self.names[row], 11);
                ui.painter().text(
                    line.left_center() + vec2(indent - 6.0, 0.0),
                    Align2::RIGHT_CENTER,
                    name,
                    theme::regular(SMALL),
                    palette.weak,
                );
                for column in 0..each.min(((line.width() - indent) / pitch) as usize) {
                    let rect = Rect::from_min_size(
                        line.min + vec2(indent + column as f32 * pitch, 0.0),
                        vec2(pitch - 1.0, pitch - 1.0),
                    );
                    sheet.paint(
                        ui.painter(),
                        palette,
                        rect,
                        row * each + column,
                        atoms.row(row * each + column),
                    );
                }
            }
        });
    }
}

/// A gallery of the test examples in one cell of the confusion matrix, or of all the misclassified ones.
pub struct Mistakes {
    pub cell: Option<[usize; 2]>,
    count: usize,
    /// The examples that are drawn, each as its row in the test set and its predicted class.
    shown: Vec<(usize, usize)>,
    /// The signals of those examples, shifted so that the middle of each one's range is zero.
    signals: Array2<f32>,
    sheet: Sheet,
}

impl Mistakes {
    pub fn of(context: &Context, trial: &Trial, data: &Labelled, cell: Option<[usize; 2]>) -> Self {
        let belongs = |&(row, answer): &(usize, usize)| {
            cell.map_or(data.test.labels[row] != answer, |cell| cell == [data.test.labels[row], answer])
        };
        let all = trial.answers.iter().copied().enumerate().filter(belongs);
        let shown: Vec<_> = all.clone().take(MOST_EXAMPLES).collect();
        let mut signals = data.test.select(&shown.iter().map(|&(row, _)| row).collect::<Vec<_>>()).signals;
        for mut signal in signals.rows_mut() {
            signal -= signal
                .fold(f32::MAX, |low, &sample| low.min(sample))
                .midpoint(signal.fold(f32::MIN, |high, &sample| high.max(sample)));
        }
        Self {
            cell,
            count: all.count(),
            shown,
            sheet: Sheet::of(context, signals.rows(), data.shape),
            signals,
        }
    }

    pub fn show(&self, ui: &mut Ui, data: &Labelled, actions: &mut Actions) {
        let palette = Palette::of(ui);
        let name = |class: usize| data.classes.get(class).map_or("", String::as_str);
        let title = match self.cell {
            Some([truth, answer]) => format!(
                "{} of {} predicted as {}",
                count(self.count),
                widgets::shortened(name(truth), 14),
                widgets::shortened(name(answer), 14)
            ),
            None => plural(self.count, "mistake"),
        };
        widgets::header(ui, None, &title, |ui| {
            if self.cell.is_some() {
                actions.extend(
                    ui.button("All mistakes").clicked().then_some(Action::Classify(Edit::Cell(None))),
                );
            }
            if self.count > self.shown.len() {
                widgets::aside(ui, format!("the first {MOST_EXAMPLES}"));
            } else if self.cell.is_none() {
                widgets::aside(ui, "click a cell above for its examples");
            }
        });
        let columns = ((ui.available_width() / (EXAMPLE_SIDE + 4.0)) as usize).max(1);
        let size = vec2(ui.available_width() / columns as f32, EXAMPLE_SIDE + 18.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt(self.cell).auto_shrink(false).show_rows(
            ui,
            size.y,
            self.shown.len().div_ceil(columns),
            |ui, lines| {
                for line in lines {
                    let (space, _) =
                        ui.allocate_exact_size(vec2(ui.available_width(), size.y), Sense::hover());
                    for (index, &(row, answer)) in
                        self.shown.iter().enumerate().skip(line * columns).take(columns)
                    {
                        let rect = Rect::from_min_size(
                            space.min + vec2((index % columns) as f32 * size.x, 0.0),
                            vec2(EXAMPLE_SIDE, EXAMPLE_SIDE),
                        );
                        self.sheet.paint(ui.painter(), palette, rect, index, self.signals.row(index));
                        let [truth, answer] = [data.test.labels[row], answer].map(name);
                        let caption = if truth.len() + answer.len() <= 6 {
                            format!("{truth} as {answer}")
                        } else {
                            widgets::shortened(answer, 9)
                        };
                        ui.painter().text(
                            rect.center_bottom() + vec2(0.0, 1.0),
                            Align2::CENTER_TOP,
                            caption,
                            theme::regular(SMALL),
                            palette.weak,
                        );
                        let hint = format!("Test example {}: {truth}, predicted as {answer}", row + 1);
                        ui.interact(rect, ui.scope_id().with(row), Sense::hover()).on_hover_text(hint);
                    }
                }
            },
        );
    }
}
