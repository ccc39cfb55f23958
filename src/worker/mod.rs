//! Background threads that do the window's computing, so that the window never waits.
//!
//! A [`Worker`] runs a [`Service`] on a thread. The window sends it requests and the service sends back
//! outputs, each through a one-slot mailbox in which a new message replaces an unread one. Every message
//! therefore holds the whole state and never a difference. Failures must not be lost in this way, so they
//! travel in a queue of [`Event`]s.

mod cache;
mod classifying;
mod inspection;
mod mailbox;
mod preview;
mod run;
mod snapshot;
mod training;
mod tuning;
mod what_if;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

pub use self::classifying::{ClassifyingOutput, ClassifyingRequest, ClassifyingService};
pub use self::inspection::{Inspection, InspectionRequest, InspectionService, Overview};
use self::mailbox::Mailbox;
pub use self::preview::{InView, Pane, Panes, PreviewRequest, PreviewService};
pub use self::snapshot::Snapshot;
pub use self::training::{TrainingRequest, TrainingService};
pub use self::tuning::{TuningOutput, TuningRequest, TuningService};
pub use self::what_if::{WhatIf, WhatIfRequest, WhatIfService};
use crate::{Cancel, Error, Result};

/// A newer request cannot cancel the first answer to a request until this much time has passed. Otherwise
/// nothing would be shown while a slider is being dragged.
const GRACE_PERIOD: Duration = Duration::from_millis(90);

/// A failure that must reach the window, and so is queued and never replaced by a later message.
#[derive(Debug)]
pub enum Event {
    /// The run with this number could not start, so the previous run continues.
    Refused(u64, Error),
    /// The service failed, and is idle until the next request.
    Failed(Error),
}

/// A flag that is set while the user is waiting for a preview. Training then slows down to leave it the cores.
pub type PreviewPriority = Arc<AtomicBool>;

/// The work that a [`Worker`] does on its thread, in pieces short enough that new requests are noticed quickly.
pub trait Service: Send + 'static {
    /// All that the window wants from the service.
    type Request: Send + 'static;
    /// All that the service has for the window to show.
    type Output: Send + 'static;

    /// Does a little of what is requested, and returns whether there is more to do. After
    /// [`Error::Cancelled`] it is called again, perhaps with the same request.
    fn advance(&mut self, request: &Self::Request, connection: &Connection<Self::Output>) -> Result<bool>;
}

/// The service's end of its connection to the window.
pub struct Connection<Output> {
    /// Raised by the window when it sends a newer request or closes.
    cancel: Cancel,
    output: Mailbox<Output>,
    events: Sender<Event>,
    /// Asks the window to repaint, which is when it collects outputs and events.
    wake: Box<dyn Fn() + Send + Sync>,
}

impl<Output> Connection<Output> {
    /// Sends `output` to the window, in place of any output that it has not collected.
    fn publish(&self, output: Output) {
        self.output.post(output);
        (self.wake)();
    }

    fn send_event(&self, event: Event) {
        // Sending fails only if the window has closed, and then there is nobody to tell.
        self.events.send(event).ok();
        (self.wake)();
    }
}

/// The window's handle on a service that runs in the background. Dropping it ends the thread.
pub struct Worker<S: Service> {
    requests: Mailbox<S::Request>,
    output: Receiver<S::Output>,
    events: Receiver<Event>,
    cancel: Cancel,
}

impl<S: Service> Worker<S> {
    /// Starts `service` on a thread. `wake` is called whenever there is an output or an event to collect.
    pub fn spawn(mut service: S, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let requests = Mailbox::new();
        let output = Mailbox::new();
        let cancel = Cancel::default();
        let (event_sender, events) = crossbeam_channel::bounded(16);
        let request_receiver = requests.receiver();
        let output_receiver = output.receiver();
        let connection =
            Connection { cancel: cancel.clone(), output, events: event_sender, wake: Box::new(wake) };
        // Each worker has its own thread pool, so that a preview never queues behind training.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        pool.map_err(|error| Error::System(error.to_string()))?
            .spawn(move || serve(&mut service, &request_receiver, &connection));
        Ok(Self { requests, output: output_receiver, events, cancel })
    }

    /// Replaces the current request, and cancels the work that is being done for it.
    pub fn request(&self, request: S::Request) {
        self.requests.post(request);
        self.cancel.raise();
    }

    /// Replaces the current request once the piece of work in hand is done.
    pub fn update(&self, request: S::Request) {
        self.requests.post(request);
    }

    /// Takes the newest output, if one has arrived since the last call.
    pub fn newest(&self) -> Option<S::Output> {
        self.output.try_recv().ok()
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.try_iter().collect()
    }
}

impl<S: Service> Drop for Worker<S> {
    fn drop(&mut self) {
        self.cancel.raise();
    }
}

/// Runs `work`, and separates cancellation from other failures.
///
/// Cancellation is the outer error, so that `?` abandons the current request. Any other failure, including a
/// panic, is the inner error, which the caller shows in place of the one result that it affects.
fn unless_cancelled<T>(work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
    match Error::catching(work) {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        other => Ok(other),
    }
}

/// The loop of a worker's thread: it advances the newest request until that is done, and then waits for
/// another.
fn serve<S: Service>(
    service: &mut S,
    request_receiver: &Receiver<S::Request>,
    connection: &Connection<S::Output>,
) {
    while let Ok(mut request) = request_receiver.recv() {
        loop {
            connection.cancel.lower();
            match request_receiver.try_recv() {
                Ok(newer) => request = newer,
                Err(error) if error.is_disconnected() => return,
                Err(_) => {}
            }
            match Error::catching(|| service.advance(&request, connection)) {
                Ok(true) | Err(Error::Cancelled) => {}
                Ok(false) => break,
                Err(error) => break connection.send_event(Event::Failed(error)),
            }
        }
    }
}
