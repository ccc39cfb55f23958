//! What the program does on Ctrl-C, SIGTERM and SIGHUP.
//!
//! By default the program ends at once and leaves no half-written file. Work that needs to save its state first can ask
//! for the signal to be deferred.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Cancel, Error, Result, files};

/// A second Ctrl-C within this time is taken as a duplicate of the first. Programs such as `timeout` send one signal
/// twice, to the process and to its group, and no person types that fast.
const DUPLICATE_WINDOW: Duration = Duration::from_millis(30);

type WindUp = Box<dyn Fn() + Send>;

/// The handler that a signal calls instead of ending the program, and the time of the first Ctrl-C.
static DEFERRAL: Mutex<Option<(WindUp, Option<Instant>)>> = Mutex::new(None);

/// From now on, a signal calls `wind_up` and the program goes on. A second Ctrl-C still ends it.
pub fn defer(wind_up: impl Fn() + Send + 'static) {
    *DEFERRAL.lock().unwrap_or_else(PoisonError::into_inner) = Some((Box::new(wind_up), None));
}

/// Like [`defer`], but a signal only raises the flag that is returned.
pub fn defer_to_flag() -> Cancel {
    let cancel = Cancel::default();
    let raised = cancel.clone();
    defer(move || raised.raise());
    cancel
}

/// Calls the deferred handler if there is one, and returns whether the program may go on. Only a repeated Ctrl-C forces
/// an exit, because a scheduler or a closing terminal often sends the other signals twice.
fn is_deferred(is_ctrl_c: bool) -> bool {
    let mut deferral = DEFERRAL.lock().unwrap_or_else(PoisonError::into_inner);
    let Some((wind_up, first)) = deferral.as_mut() else { return false };
    wind_up();
    !is_ctrl_c || first.get_or_insert_with(Instant::now).elapsed() < DUPLICATE_WINDOW
}

/// Installs the signal handlers, for the rest of the process's life.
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
            // The process ends by the signal itself and not by an exit code, so that a shell loop that runs it stops
            // too.
            files::abandon_writes(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    });
    Ok(())
}

/// Installs the Ctrl-C handler, for the rest of the process's life.
#[cfg(not(unix))]
pub fn listen() -> Result<()> {
    let on_ctrl_c = || {
        if !is_deferred(true) {
            files::abandon_writes(|| std::process::exit(130));
        }
    };
    ctrlc::set_handler(on_ctrl_c).map_err(|error| Error::System(error.to_string()))
}
