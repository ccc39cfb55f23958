//! The name and the scores of one pane, which all the views of a comparison share.

use egui::{RichText, Ui};

use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::jobs::Outcome;
use crate::numbers;
use crate::worker::{Pane, Panes};

/// One coder's result in the comparison, with the name that it is shown under.
pub struct PaneSummary<'a> {
    pub pane: &'a Pane,
    /// Whether every patch has been coded with the current settings.
    pub is_final: bool,
}

impl<'a> PaneSummary<'a> {
    pub fn all(panes: &'a Panes, is_current: bool) -> Vec<Self> {
        panes.panes.iter().map(|pane| Self { pane, is_final: is_current && pane.share_done >= 1.0 }).collect()
    }

    pub fn name(&self) -> &'a str {
        &self.pane.label.name
    }

    pub fn outcome(&self) -> Option<&'a Outcome> {
        self.pane.outcome.as_ref().ok()?.as_deref()
    }

    /// Returns the PSNR as text, which is grey and marked as approximate until every patch has been coded.
    pub fn psnr(&self) -> Option<RichText> {
        let text = numbers::decibels(self.outcome()?.quality?.psnr);
        Some(if self.is_final { RichText::new(text) } else { RichText::new(format!("≈ {text}")).weak() })
    }

    /// Draws the pane's header, what sets it apart and two lines of scores, or the reason that it has none.
    pub fn figures(&self, ui: &mut Ui) {
        widgets::header(ui, Some(Palette::of(ui).ink(self.pane.label.ink)), self.name(), |ui| {
            if let Some(psnr) = self.psnr() {
                widgets::headline(ui, psnr).on_hover_text(
                    "PSNR against the original. It is provisional, and grey, until every patch is coded.",
                );
            }
        });
        ui.add_space(-7.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        let details = &self.pane.label.details;
        let details =
            if details.is_empty() { "least squares already".to_owned() } else { details.join(" · ") };
        ui.add(egui::Label::new(details).truncate());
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
                Some(quality) if let Some(refitted) = outcome.psnr_refitted => {
                    format!("{about}SSIM {:.3} · {} with a refit", quality.ssim, numbers::decibels(refitted))
                }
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
                "{about}{}{lambda} · {}",
                outcome.describe_nonzeros(),
                numbers::duration(outcome.seconds)
            ),
        );
    }
}
