//! Stands in for `perf.rs` on systems without perf events.

use std::convert::Infallible;
use std::time::Duration;

use super::{Counter, Error, Report};

pub(crate) struct Sampler(Infallible);

impl Sampler {
    pub(crate) fn for_children(_: Counter, _: Duration) -> Result<Self, Error> {
        Err(Error::NotLinux)
    }

    pub(super) fn for_new_threads(_: Counter, _: Duration) -> Result<Self, Error> {
        Err(Error::NotLinux)
    }

    pub(super) fn for_this_thread(_: Counter, _: Duration, _: i32) -> Result<Self, Error> {
        Err(Error::NotLinux)
    }

    pub(super) fn settings(&self) -> (Counter, Duration) {
        match self.0 {}
    }

    pub(super) fn drain(&mut self, _: impl FnMut(u64, Report)) {
        match self.0 {}
    }
}
