//! Jobs on threads of their own. Only whole state crosses: a one-slot mailbox carries what is
//! wanted, another what there is to show, and in both the newest wins. A small queue carries the
//! news that must arrive.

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

pub use self::classifying::{Classified, ClassifyingJob, ClassifyingWish};
pub use self::inspection::{Inspection, InspectionJob, InspectionWish, Overview};
use self::mailbox::Mailbox;
pub use self::preview::{Pane, Panes, PreviewJob, PreviewWish};
pub use self::snapshot::Snapshot;
pub use self::training::{TrainingJob, TrainingWish};
pub use self::tuning::{Tuned, Tuning, TuningJob};
use crate::{Cancel, Error, Result};

/// The first answer to a wish may take this long before a newer wish cancels it. Otherwise nothing
/// would show while a slider is being dragged.
const GRACE: Duration = Duration::from_millis(90);

/// What must reach the window.
#[derive(Debug)]
pub enum News {
    /// The run with this number could not start, and the one before it goes on.
    Refused(u64, Error),
    Failed(Error),
}

/// Set while the user is waiting for a preview. Training then only creeps.
pub type RightOfWay = Arc<AtomicBool>;

pub trait Job: Send + 'static {
    type Wish: Send + 'static;
    type Shown: Send + 'static;

    /// Does a little of what is wished, and returns whether there is more to do. After
    /// [`Error::Cancelled`] it is called again, perhaps with the same wish.
    fn advance(&mut self, wish: &Self::Wish, link: &Link<Self::Shown>) -> Result<bool>;
}

/// A job's side of the channels.
pub struct Link<Shown> {
    cancel: Cancel,
    shown: Mailbox<Shown>,
    news: Sender<News>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl<Shown> Link<Shown> {
    fn show(&self, shown: Shown) {
        self.shown.post(shown);
        (self.wake)();
    }

    fn tell(&self, news: News) {
        // This fails only once the window has gone.
        self.news.send(news).ok();
        (self.wake)();
    }
}

/// The window's side. Dropping it ends the thread.
pub struct Worker<J: Job> {
    wishes: Mailbox<J::Wish>,
    shown: Receiver<J::Shown>,
    news: Receiver<News>,
    cancel: Cancel,
}

impl<J: Job> Worker<J> {
    /// `wake` is called whenever there is something to collect.
    pub fn spawn(mut job: J, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let (wishes, shown, cancel) = (Mailbox::new(), Mailbox::new(), Cancel::default());
        let (news_sender, news) = crossbeam_channel::bounded(16);
        let (wished, worker_shown) = (wishes.receiver(), shown.receiver());
        let link = Link { cancel: cancel.clone(), shown, news: news_sender, wake: Box::new(wake) };
        // A pool each, so that a preview never queues behind training.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        pool.map_err(|error| Error::System(error.to_string()))?
            .spawn(move || serve(&mut job, &wished, &link));
        Ok(Self { wishes, shown: worker_shown, news, cancel })
    }

    pub fn wish(&self, wish: J::Wish) {
        self.wishes.post(wish);
        self.cancel.raise();
    }

    pub fn newest(&self) -> Option<J::Shown> {
        self.shown.try_recv().ok()
    }

    pub fn news(&self) -> Vec<News> {
        self.news.try_iter().collect()
    }
}

impl<J: Job> Drop for Worker<J> {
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

fn serve<J: Job>(job: &mut J, wished: &Receiver<J::Wish>, link: &Link<J::Shown>) {
    while let Ok(mut wish) = wished.recv() {
        loop {
            link.cancel.lower();
            match wished.try_recv() {
                Ok(newer) => wish = newer,
                Err(error) if error.is_disconnected() => return,
                Err(_) => {}
            }
            match Error::catching(|| job.advance(&wish, link)) {
                Ok(true) | Err(Error::Cancelled) => {}
                Ok(false) => break,
                Err(error) => break link.tell(News::Failed(error)),
            }
        }
    }
}
