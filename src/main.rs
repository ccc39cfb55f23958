//! The `atomscope` program: a command if one is named, and otherwise the window.

use std::process::ExitCode;

#[cfg(feature = "gui")]
fn main() -> ExitCode {
    atomscope::cli::main(atomscope::gui::open)
}

#[cfg(not(feature = "gui"))]
fn main() -> ExitCode {
    let advice = "this build has no window: name a command, which `atomscope --help` lists";
    atomscope::cli::main(|_, _| Err(atomscope::Error::Input(advice.into())))
}
