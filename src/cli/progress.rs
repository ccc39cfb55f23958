//! One line on a terminal that says what a command is doing, from its start to its end.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::{Cancel, Result, Watch};

const TICKS: u64 = 1000;

/// The progress line, which is drawn only if standard error is a terminal.
static LINE: LazyLock<ProgressBar> = LazyLock::new(|| ProgressBar::new(TICKS));

fn begin(label: &str, template: &str) {
    LINE.set_style(ProgressStyle::with_template(template).expect("a valid template"));
    LINE.set_position(0);
    LINE.set_message(label.to_owned());
}

fn begin_bar(label: &str) {
    LINE.set_length(TICKS);
    begin(label, "{msg} {wide_bar} {percent}% {elapsed}");
}

/// Shows a spinner for a stage whose length is not known.
pub fn stage(label: &str) {
    LINE.unset_length();
    begin(label, "{msg} {spinner} {elapsed}");
    // A steady tick keeps the elapsed time moving, in this stage and during any slow step of a later one.
    LINE.enable_steady_tick(Duration::from_millis(200));
}

pub fn clear() {
    LINE.finish_and_clear();
}

/// Prints a line on standard error. A failure to print is ignored, since it should not end the work.
pub fn say(message: impl Display) {
    LINE.suspend(|| drop(writeln!(io::stderr(), "atomscope: {message}")));
}

/// Runs `work`, while a bar follows the stages that it reports.
pub fn with_progress_bar<T>(cancel: &Cancel, work: impl FnOnce(&Watch<'_>) -> Result<T>) -> Result<T> {
    let done = work(&Watch::new(cancel.clone(), |stage, share| {
        if LINE.length().is_none() || LINE.message() != stage {
            begin_bar(stage);
        }
        LINE.set_position((share * TICKS as f64) as u64);
    }));
    stage("Finishing");
    done
}

/// Runs `work` as a [`stage`].
pub fn with_spinner<T>(label: &str, work: impl FnOnce() -> T) -> T {
    stage(label);
    work()
}
