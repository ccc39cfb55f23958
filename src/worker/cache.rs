//! A cache of one value.

/// The last value that was computed, with the key that it was computed for.
pub struct Cache<Key, T>(Option<(Key, T)>);

impl<Key, T> Default for Cache<Key, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, T: Clone> Cache<Key, T> {
    /// Returns the value for `key`, and calls `compute` only if the key differs from the last one.
    pub fn get(&mut self, key: Key, compute: impl FnOnce() -> T) -> T {
        self.0.take_if(|(known, _)| *known != key);
        self.0.get_or_insert_with(|| (key, compute())).1.clone()
    }
}
