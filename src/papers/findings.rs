//! The results of a reproduction, and their report in Markdown.

use std::fmt;

use crate::numbers;

/// A table with the published numbers beside ours, and what a reader needs to judge it.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Findings {
    /// The title of the report.
    pub title: String,
    /// A header, and then the rows. A cell is empty where there is no number.
    pub table: Vec<Vec<String>>,
    /// Each target in words, with the measured value, and whether it was reached. Only a full run on the paper's own
    /// data has targets.
    pub targets: Vec<(String, bool)>,
    /// Each choice that the paper leaves open, or that differs from it.
    pub assumptions: Vec<String>,
    /// The file names of the figures.
    pub figures: Vec<String>,
    /// The total computing time, including that of the cells that were resumed from an earlier run.
    pub seconds: f64,
    /// How many cells were resumed from an earlier run.
    pub cells_resumed: usize,
}

/// Writes the report as Markdown, with the table's columns aligned so that it also reads as plain text.
impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "# {}\n", self.title)?;
        let width =
            |column: usize| self.table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.table.first().map_or(0, Vec::len)).map(width).collect();
        for (index, row) in self.table.iter().enumerate() {
            row.iter().zip(&widths).try_for_each(|(cell, width)| write!(out, "| {cell:width$} "))?;
            writeln!(out, "|")?;
            if index == 0 {
                widths.iter().try_for_each(|width| write!(out, "|{}", "-".repeat(width + 2)))?;
                writeln!(out, "|")?;
            }
        }
        for (target, is_reached) in &self.targets {
            writeln!(out, "\n{}: {target}.", if *is_reached { "Reached" } else { "Not reached" })?;
        }
        writeln!(out, "\nAssumptions:\n")?;
        self.assumptions.iter().try_for_each(|assumption| writeln!(out, "- {assumption}"))?;
        writeln!(out, "\nFigures: {}", self.figures.join(", "))?;
        writeln!(out, "\nComputing took {}.", numbers::duration(self.seconds))
    }
}
