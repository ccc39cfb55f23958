//! The user's options for reading a file, such as `--transpose` and `--columns`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::settings::choices;
use crate::{Error, Result};

choices! {
    /// The decimal mark of the numbers in a text table.
    Decimal {
        /// A point, as in 1,234.5.
        Point = "point",
        /// A comma, as in 1.234,5.
        Comma = "comma",
    }
}

/// How to read a file. The default suits any file that can be read in only one way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// Whether a table's columns are its signals.
    pub transpose: bool,
    /// The array to read from a .npz, .mat or HDF5 file, or the sheet to read from a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array: Option<String>,
    /// The columns to read: `all`, or a list of names, numbers from 1 and ranges, as in `MLII` or `2-5,8`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<String>,
    /// The decimal mark of a text table. Without it, the mark is detected from the numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// Whether a text table's first row of numbers is a header. Without it, that is detected from the rows
    /// below.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// What an array's axes are, a letter each: `n` counts images, `h` and `w` are their sides, and
    /// `c` is colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<String>,
    /// The one page of a stack to read, counted from 1. Without it, every page is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    /// The column or the array that holds a table's labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl ReadOptions {
    /// Sets the option that an [`Error::Ambiguous`] asked about, given its `flag` and one of its choices.
    pub fn answer(&mut self, flag: &str, choice: &str) {
        match flag {
            "decimal" => self.decimal = Decimal::named(choice),
            "header" => self.header = Some(choice.eq_ignore_ascii_case("yes")),
            "axes" => self.axes = Some(choice.to_owned()),
            "label" => self.label = Some(choice.to_owned()),
            _ => self.array = Some(choice.to_owned()),
        }
    }

    /// These options as command-line arguments.
    pub(crate) fn flags(&self) -> Vec<String> {
        let flags = [
            self.transpose.then(|| "--transpose".to_owned()),
            self.array.as_ref().map(|name| format!("--array={name}")),
            self.columns.as_ref().map(|list| format!("--columns={list}")),
            self.decimal.map(|mark| format!("--decimal={}", mark.name())),
            self.header.map(|is_header| format!("--header={}", if is_header { "yes" } else { "no" })),
            self.axes.as_ref().map(|letters| format!("--axes={letters}")),
            self.page.map(|page| format!("--page={page}")),
        ];
        flags.into_iter().flatten().collect()
    }

    /// A warning for each option that is set, but is not among the flags that this kind of file has a
    /// `use_for`.
    pub(super) fn unused(&self, use_for: &[&str]) -> Vec<String> {
        let flags =
            self.flags().into_iter().filter(|flag| !use_for.iter().any(|name| flag[2..].starts_with(name)));
        flags.map(|flag| format!("{flag} does not act on this kind of file")).collect()
    }

    pub(super) fn keeps_all_columns(&self) -> bool {
        self.columns.as_deref().is_some_and(|list| list.trim().eq_ignore_ascii_case("all"))
    }

    /// The indices, from 0, of the columns that `--columns` chose, or `None` if it was not given. The table
    /// has `count` columns, and `names` holds the names of the first ones.
    pub(super) fn chosen_columns(&self, count: usize, names: &[String]) -> Result<Option<Vec<usize>>> {
        let Some(list) = self.columns.as_deref().map(str::trim) else { return Ok(None) };
        let number = |text: &str| text.trim().parse().ok().filter(|number| (1..=count).contains(number));
        let places: HashMap<_, _> =
            names.iter().enumerate().rev().map(|(at, name)| (name.to_lowercase(), at)).collect();
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let named = places.get(&item.to_lowercase()).copied();
            let numbered = number(first).zip(number(last)).filter(|(first, last)| first <= last);
            numbered.map(|(first, last): (usize, usize)| first - 1..last).or(named.map(|at| at..at + 1))
        };
        if let Some(columns) = range(list).or(self.keeps_all_columns().then_some(0..count)) {
            return Ok(Some(columns.collect()));
        }
        let unknown = |item: &str| {
            let named: Vec<_> = names.iter().filter(|name| !name.is_empty()).take(12).collect();
            let names =
                if named.is_empty() { String::new() } else { format!(", or names such as {named:?}") };
            Error::Input(format!(
                "it has no column `{item}`: give --columns numbers from 1 to {count}{names}"
            ))
        };
        let ranges = list.split(',').map(str::trim).map(|item| range(item).ok_or_else(|| unknown(item)));
        Ok(Some(ranges.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()))
    }
}
