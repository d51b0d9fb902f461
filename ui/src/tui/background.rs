//! Work that may take longer than a key press should.
//!
//! Every sum over a profile runs on another thread. The UI waits a few milliseconds for it, which
//! is enough for most profiles, and otherwise draws what it has and asks again.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How long one frame may wait for background work, and whether it had to do without any.
pub(super) struct Patience {
    deadline: Option<Instant>,
    missed: Cell<bool>,
}

impl Patience {
    pub(super) fn lasting(duration: Duration) -> Self {
        Self {
            deadline: Some(Instant::now() + duration),
            missed: Cell::new(false),
        }
    }

    pub(super) fn endless() -> Self {
        Self {
            deadline: None,
            missed: Cell::new(false),
        }
    }

    pub(super) fn ran_out(&self) -> bool {
        self.missed.get()
    }
}

/// A value that another thread is computing.
pub(super) struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub(super) fn spawn(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        // Sending fails only if the value is no longer wanted.
        thread::spawn(move || drop(sender.send(job())));
        Self(receiver)
    }

    /// The value, if it comes in time. The task is spent once this returns it.
    pub(super) fn wait(&self, patience: &Patience) -> Option<T> {
        let left = patience.deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(Instant::now())
        });
        match self.0.recv_timeout(left) {
            Ok(value) => Some(value),
            Err(RecvTimeoutError::Timeout) => {
                patience.missed.set(true);
                None
            }
            Err(RecvTimeoutError::Disconnected) => panic!("a background task panicked"),
        }
    }
}

/// Frees a large value on another thread: unmapping its pages can take several frames' time.
pub(super) fn discard(value: impl Send + 'static) {
    thread::spawn(move || drop(value));
}

/// The value for the key that was last asked for. At most one job runs at a time, so a held key
/// cannot pile up threads.
pub(super) struct Memo<K, T>(Mutex<Option<(K, Slot<T>)>>);

enum Slot<T> {
    Working(Task<T>),
    Ready(Arc<T>),
}

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, T: Send + 'static> Memo<K, T> {
    pub(super) fn get(
        &self,
        key: K,
        patience: &Patience,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<Arc<T>> {
        let mut entry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((held, slot)) = &mut *entry {
            let value = slot.wait(patience)?;
            if *held == key {
                return Some(value);
            }
        }
        let (_, slot) = entry.insert((key, Slot::Working(Task::spawn(job))));
        slot.wait(patience)
    }
}

impl<T: Send + 'static> Slot<T> {
    fn wait(&mut self, patience: &Patience) -> Option<Arc<T>> {
        let value = match self {
            Self::Working(task) => Arc::new(task.wait(patience)?),
            Self::Ready(value) => value.clone(),
        };
        *self = Self::Ready(value.clone());
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_job_is_missed_and_then_found_without_running_again() {
        let memo = Memo::default();
        let (release, gate) = mpsc::channel();
        let hurried = Patience::lasting(Duration::ZERO);
        assert_eq!(memo.get("a", &hurried, move || gate.recv().unwrap()), None);
        assert!(hurried.ran_out());

        release.send(1).unwrap();
        assert_eq!(memo.get("a", &Patience::endless(), || 2), Some(Arc::new(1)));
        assert_eq!(memo.get("b", &Patience::endless(), || 3), Some(Arc::new(3)));
    }
}
