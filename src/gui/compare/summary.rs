//! The name and the scores of one pane, which all the views of a comparison share.

use egui::{RichText, Ui};

use crate::figures::Ink;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::jobs::Outcome;
use crate::numbers;
use crate::worker::{Pane, Panes};

/// One coder's result in the comparison, with the name that it is shown under.
pub struct PaneSummary<'a> {
    /// The method's name, with a number added if an earlier pane has the same method.
    pub name: String,
    pub pane: &'a Pane,
    /// Whether every patch has been coded with the current settings.
    is_final: bool,
}

impl<'a> PaneSummary<'a> {
    pub fn all(panes: &'a Panes, is_current: bool) -> Vec<Self> {
        let summary = |(index, pane): (usize, &'a Pane)| {
            let earlier = panes.panes[..index].iter().filter(|other| other.method == pane.method).count();
            let name = if earlier > 0 {
                format!("{} {}", pane.method.label(), earlier + 1)
            } else {
                pane.method.label().to_owned()
            };
            Self { name, pane, is_final: is_current && pane.share_done >= 1.0 }
        };
        panes.panes.iter().enumerate().map(summary).collect()
    }

    pub fn outcome(&self) -> Option<&'a Outcome> {
        self.pane.outcome.as_ref().ok()?.as_deref()
    }

    /// Returns the PSNR as text, which is grey and marked as approximate until every patch has been coded.
    pub fn psnr(&self) -> Option<RichText> {
        let psnr = self.outcome()?.quality?.psnr;
        let text = if psnr.is_finite() { format!("{psnr:.1} dB") } else { "exact".to_owned() };
        Some(if self.is_final { RichText::new(text) } else { RichText::new(format!("≈ {text}")).weak() })
    }

    /// Draws the pane's header and two lines of scores, or the reason that it has none.
    pub fn figures(&self, ui: &mut Ui) {
        widgets::header(ui, Some(Palette::of(ui).ink(Ink::Of(self.pane.method))), &self.name, |ui| {
            if let Some(psnr) = self.psnr() {
                widgets::headline(ui, psnr).on_hover_text(
                    "PSNR against the original. It is provisional, and grey, until every patch is coded.",
                );
            }
        });
        ui.add_space(-7.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        let outcome = match &self.pane.outcome {
            Ok(Some(outcome)) => outcome,
            Ok(None) => {
                ui.weak("Coding the first pass…");
                return;
            }
            Err(error) => {
                ui.colored_label(Palette::of(ui).error, widgets::sentence(&error.to_string()));
                return;
            }
        };
        let about = if self.is_final { "" } else { "≈ " };
        widgets::aside(
            ui,
            match outcome.quality {
                _ if self.pane.is_learning => "Learning its dictionary…".to_owned(),
                Some(quality) => {
                    format!("{about}SSIM {:.3} · MSE {}", quality.ssim, numbers::figure(quality.pixel_mse))
                }
                None => "No clean image to score against".to_owned(),
            },
        );
        let lambda =
            outcome.lambda.map_or(String::new(), |lambda| format!(" · λ {}", numbers::figure(lambda.into())));
        widgets::aside(
            ui,
            format!(
                "{about}{:.1} non-zeros{lambda} · {}",
                outcome.mean_nonzeros,
                numbers::duration(outcome.seconds)
            ),
        );
    }
}
