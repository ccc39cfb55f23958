//! What the program does on Ctrl-C, SIGTERM and SIGHUP.
//!
//! It ends at once and leaves no half-written file, unless some work has asked for the chance to save itself.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Cancel, Error, Result, files};

/// Programs such as `timeout` send one signal twice, to the process and to its group. No hand is this quick.
const ECHO: Duration = Duration::from_millis(30);

type WindUp = Box<dyn Fn() + Send>;

/// What to call in place of ending, and when it was first called.
static DEFERRAL: Mutex<Option<(WindUp, Option<Instant>)>> = Mutex::new(None);

/// From now on, a signal calls `wind_up` and the program goes on. A second Ctrl-C still ends it.
pub fn defer(wind_up: impl Fn() + Send + 'static) {
    *DEFERRAL.lock().unwrap_or_else(PoisonError::into_inner) = Some((Box::new(wind_up), None));
}

/// [`defer`] to a flag, which a signal raises.
pub fn defer_to_flag() -> Cancel {
    let cancel = Cancel::default();
    let raised = cancel.clone();
    defer(move || raised.raise());
    cancel
}

/// Whether the program may go on. A scheduler or a closing terminal often signals twice, so only Ctrl-C insists.
fn is_deferred(is_ctrl_c: bool) -> bool {
    let mut deferral = DEFERRAL.lock().unwrap_or_else(PoisonError::into_inner);
    let Some((wind_up, first)) = deferral.as_mut() else { return false };
    wind_up();
    !is_ctrl_c || first.get_or_insert_with(Instant::now).elapsed() < ECHO
}

/// Takes over the signals, for the rest of the process.
#[cfg(unix)]
pub fn listen() -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup` starts a program with hang-ups ignored, and they must stay so.
    #[expect(unsafe_code, reason = "no safe crate tells whether a signal is ignored")]
    // SAFETY: ignoring a signal installs no handler, so no code of ours runs in one.
    let is_nohup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let heeded = [SIGINT, SIGTERM].into_iter().chain((!is_nohup).then_some(SIGHUP));
    let mut signals =
        signal_hook::iterator::Signals::new(heeded).map_err(|error| Error::System(error.to_string()))?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| !is_deferred(signal == SIGINT)) {
            // Ending by the signal itself tells a shell to leave its loop too.
            files::abandon_writes(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    });
    Ok(())
}

/// Takes over Ctrl-C, for the rest of the process.
#[cfg(not(unix))]
pub fn listen() -> Result<()> {
    let on_ctrl_c = || {
        if !is_deferred(true) {
            files::abandon_writes(|| std::process::exit(130));
        }
    };
    ctrlc::set_handler(on_ctrl_c).map_err(|error| Error::System(error.to_string()))
}
