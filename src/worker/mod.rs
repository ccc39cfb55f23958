//! Jobs on threads of their own. Only whole state crosses: a one-slot mailbox carries what is
//! wanted, another what there is to show, and in both the newest wins. A small queue carries the
//! events that must arrive.

mod classifying;
mod inspection;
mod mailbox;
mod preview;
mod remembered;
mod run;
mod snapshot;
mod training;
mod tuning;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

pub use self::classifying::{Classified, ClassifyingRequest, ClassifyingService};
pub use self::inspection::{Inspection, InspectionRequest, InspectionService, Overview};
use self::mailbox::Mailbox;
pub use self::preview::{Pane, Panes, PreviewRequest, PreviewService};
pub use self::snapshot::Snapshot;
pub use self::training::{TrainingRequest, TrainingService};
pub use self::tuning::{Tuned, Tuning, TuningService};
use crate::{Cancel, Error, Result};

/// The first answer to a request may take this long before a newer request cancels it. Otherwise nothing
/// would show while a slider is being dragged.
const GRACE: Duration = Duration::from_millis(90);

/// What must reach the window.
#[derive(Debug)]
pub enum Event {
    /// The run with this number could not start, and the one before it goes on.
    Refused(u64, Error),
    Failed(Error),
}

/// Set while the user is waiting for a preview. Training then only creeps.
pub type RightOfWay = Arc<AtomicBool>;

pub trait Service: Send + 'static {
    type Request: Send + 'static;
    type Shown: Send + 'static;

    /// Does a little of what is requested, and returns whether there is more to do. After
    /// [`Error::Cancelled`] it is called again, perhaps with the same request.
    fn advance(&mut self, request: &Self::Request, link: &Link<Self::Shown>) -> Result<bool>;
}

/// A job's side of the channels.
pub struct Link<Shown> {
    cancel: Cancel,
    shown: Mailbox<Shown>,
    events: Sender<Event>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl<Shown> Link<Shown> {
    fn show(&self, shown: Shown) {
        self.shown.post(shown);
        (self.wake)();
    }

    fn tell(&self, events: Event) {
        // This fails only once the window has gone.
        self.events.send(events).ok();
        (self.wake)();
    }
}

/// The window's side. Dropping it ends the thread.
pub struct Worker<S: Service> {
    requests: Mailbox<S::Request>,
    shown: Receiver<S::Shown>,
    events: Receiver<Event>,
    cancel: Cancel,
}

impl<S: Service> Worker<S> {
    /// `wake` is called whenever there is something to collect.
    pub fn spawn(mut service: S, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let (requests, shown, cancel) = (Mailbox::new(), Mailbox::new(), Cancel::default());
        let (event_sender, events) = crossbeam_channel::bounded(16);
        let (requested, worker_shown) = (requests.receiver(), shown.receiver());
        let link = Link { cancel: cancel.clone(), shown, events: event_sender, wake: Box::new(wake) };
        // A pool each, so that a preview never queues behind training.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        pool.map_err(|error| Error::System(error.to_string()))?
            .spawn(move || serve(&mut service, &requested, &link));
        Ok(Self { requests, shown: worker_shown, events, cancel })
    }

    pub fn request(&self, request: S::Request) {
        self.requests.post(request);
        self.cancel.raise();
    }

    pub fn newest(&self) -> Option<S::Shown> {
        self.shown.try_recv().ok()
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

/// Cancellation ends the job's turn. Any other failure, a panic included, belongs to one part of what it shows.
fn unless_cancelled<T>(work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
    match Error::catching(work) {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        other => Ok(other),
    }
}

fn serve<S: Service>(service: &mut S, requested: &Receiver<S::Request>, link: &Link<S::Shown>) {
    while let Ok(mut request) = requested.recv() {
        loop {
            link.cancel.lower();
            match requested.try_recv() {
                Ok(newer) => request = newer,
                Err(error) if error.is_disconnected() => return,
                Err(_) => {}
            }
            match Error::catching(|| service.advance(&request, link)) {
                Ok(true) | Err(Error::Cancelled) => {}
                Ok(false) => break,
                Err(error) => break link.tell(Event::Failed(error)),
            }
        }
    }
}
