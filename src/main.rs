//! The `atomscope` program: a command if one is named, and otherwise the window.

fn main() -> std::process::ExitCode {
    atomscope::cli::main(|_| Ok(()))
}
