//! What a command prints: results on standard output, and warnings on standard error.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::progress;
use crate::coding::{Coder, Diagnostics, Score};
use crate::settings::{Settings, Spec, Value};
use crate::{Error, Result};

/// The results and the warnings of a command, which are printed as text or as JSON.
#[derive(Default)]
pub struct Report {
    results: Map<String, Json>,
    /// Text that is printed in place of the list of results, unless JSON is asked for.
    text: Option<String>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn from_text(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }

    pub fn add(&mut self, key: &str, value: impl Into<Json>) {
        self.results.insert(key.to_owned(), value.into());
    }

    pub fn add_score(&mut self, coder: &Coder<'_>, score: &Score, diagnostics: &Diagnostics) {
        self.add("method", coder.method().name());
        self.add("objective", score.objective());
        self.add("mse", score.mse());
        self.add("mean_nonzeros", score.mean_nonzeros());
        if let Some(lambda) = coder.lambda() {
            self.add("lambda", shortest(lambda));
            self.add("max_kkt_violation", shortest(score.violations.largest));
        }
        self.add("stopped_short", diagnostics.not_converged);
        self.warnings.extend(coder.warnings(diagnostics));
    }

    pub fn print(mut self, as_json: bool) -> Result<()> {
        self.warnings.iter().for_each(|warning| progress::say(format_args!("warning: {warning}")));
        let text = if as_json {
            self.results.insert("warnings".to_owned(), json!(self.warnings));
            format!("{}\n", Json::Object(self.results))
        } else {
            self.text.unwrap_or_else(|| lines(&self.results))
        };
        io::stdout()
            .write_all(text.as_bytes())
            .map_err(|error| Error::System(format!("cannot print the results: {error}")))
    }
}

/// Converts `number` to JSON with its shortest decimal form, without the spurious digits of widening it to
/// `f64`.
pub fn shortest(number: f32) -> Json {
    number.to_string().parse::<f64>().map_or(Json::Null, Json::from)
}

/// Returns the value of each of `specs` that is explicitly set in `settings`, by its key.
pub fn chosen(settings: &Settings, specs: impl IntoIterator<Item = &'static Spec>) -> Map<String, Json> {
    let entry = |spec: &Spec| {
        (
            spec.key.to_owned(),
            if let Value::Number(number) = settings.value(spec) {
                shortest(number)
            } else {
                json!(settings.value(spec))
            },
        )
    };
    specs.into_iter().filter(|spec| settings.is_chosen(spec)).map(entry).collect()
}

/// Formats results as text, with a key and its value on each line.
fn lines(results: &Map<String, Json>) -> String {
    let line = |(key, value): (&String, &Json)| match value {
        Json::Array(items) if items.iter().all(Json::is_object) => {
            items.iter().filter_map(Json::as_object).map(|item| format!("\n{}", lines(item))).collect()
        }
        Json::Array(items) if items.iter().all(Json::is_string) => {
            let items = items
                .iter()
                .filter_map(Json::as_str)
                .zip([key.as_str()].into_iter().chain(std::iter::repeat("")));
            items.map(|(text, key)| format!("{key:<19}{text}\n")).collect()
        }
        Json::Object(entries) => {
            let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key} {value}")).collect();
            format!("{key:<19}{}\n", entries.join(", ").replace('"', ""))
        }
        Json::String(text) => format!("{key:<19}{text}\n"),
        Json::Number(number) if number.is_f64() => {
            format!("{key:<19}{}\n", Value::rounded(number.as_f64().unwrap_or_default() as f32, 5))
        }
        other => format!("{key:<19}{other}\n"),
    };
    results.iter().map(line).collect()
}
