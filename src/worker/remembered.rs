//! A cache of one value.

/// The last value computed, and what it was computed from.
pub struct Remembered<Key, T>(Option<(Key, T)>);

impl<Key, T> Default for Remembered<Key, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, T: Clone> Remembered<Key, T> {
    pub fn get(&mut self, key: Key, compute: impl FnOnce() -> T) -> T {
        self.0.take_if(|(known, _)| *known != key);
        self.0.get_or_insert_with(|| (key, compute())).1.clone()
    }
}
