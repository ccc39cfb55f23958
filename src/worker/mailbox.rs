//! A channel with one slot, in which the newest message replaces the one waiting.

use crossbeam_channel::{Receiver, Sender, TrySendError};

/// The sending end of a one-slot channel. It holds a receiver too, so that it can discard a stale message.
pub struct Mailbox<T> {
    sender: Sender<T>,
    receiver: Receiver<T>,
}

impl<T> Mailbox<T> {
    pub fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        Self { sender, receiver }
    }

    /// Returns a receiving end, which is disconnected once the mailbox is dropped.
    pub fn receiver(&self) -> Receiver<T> {
        self.receiver.clone()
    }

    /// Sends `message` without blocking, and discards any message that has not been received yet.
    pub fn post(&self, mut message: T) {
        while let Err(TrySendError::Full(again)) = self.sender.try_send(message) {
            self.receiver.try_recv().ok();
            message = again;
        }
    }
}
