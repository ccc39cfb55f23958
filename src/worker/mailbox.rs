//! A channel with one slot, in which the newest message replaces the one waiting.

use crossbeam_channel::{Receiver, Sender, TrySendError};

pub struct Mailbox<T> {
    sender: Sender<T>,
    receiver: Receiver<T>,
}

impl<T> Mailbox<T> {
    pub fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        Self { sender, receiver }
    }

    /// It is disconnected once the mailbox is dropped.
    pub fn receiver(&self) -> Receiver<T> {
        self.receiver.clone()
    }

    pub fn post(&self, mut message: T) {
        while let Err(TrySendError::Full(again)) = self.sender.try_send(message) {
            self.receiver.try_recv().ok();
            message = again;
        }
    }
}
