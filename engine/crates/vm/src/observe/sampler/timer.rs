//! Sends `SIGPROF` to one thread.

use std::time::Duration;

pub(super) use system::Timer;

pub(super) fn thread_cpu_time() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: it only fills in the time.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(target_os = "linux")]
mod system {
    use std::io;
    use std::time::Duration;

    pub(crate) struct Timer(Handle);

    /// It must not outlive its timer.
    #[derive(Clone, Copy)]
    pub(crate) struct Handle(libc::timer_t);

    impl Timer {
        /// A timer for the current thread, which is not yet running.
        pub(crate) fn new(_interval: Duration) -> io::Result<Self> {
            let mut id = std::ptr::null_mut();
            // SAFETY: zeroes make a valid event, and the call only fills in the id.
            let status = unsafe {
                let mut event: libc::sigevent = std::mem::zeroed();
                event.sigev_notify = libc::SIGEV_THREAD_ID;
                event.sigev_signo = libc::SIGPROF;
                event.sigev_notify_thread_id = libc::gettid();
                libc::timer_create(libc::CLOCK_MONOTONIC, &raw mut event, &raw mut id)
            };
            if status != 0 {
                return Err(io::Error::last_os_error());
            }
            Ok(Self(Handle(id)))
        }

        pub(crate) fn handle(&self) -> Handle {
            self.0
        }
    }

    impl Handle {
        pub(crate) fn fire_every(self, period: Duration) {
            let period = libc::timespec {
                tv_sec: period.as_secs() as _,
                tv_nsec: period.subsec_nanos().into(),
            };
            let setting = libc::itimerspec {
                it_interval: period,
                it_value: period,
            };
            // SAFETY: the timer exists, and the call is async-signal-safe.
            unsafe { libc::timer_settime(self.0, 0, &raw const setting, std::ptr::null_mut()) };
        }
    }

    impl Drop for Timer {
        fn drop(&mut self) {
            // SAFETY: the timer exists, and is deleted once.
            unsafe { libc::timer_delete(self.0.0) };
        }
    }
}

/// Without timers for threads, another thread sends the signals, at a steady rate.
#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::sync::mpsc::{self, RecvTimeoutError};
    use std::thread::{self, JoinHandle};
    use std::time::Duration;

    pub(crate) struct Timer(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

    #[derive(Clone, Copy)]
    pub(crate) struct Handle;

    impl Timer {
        pub(crate) fn new(interval: Duration) -> io::Result<Self> {
            // SAFETY: it only names the calling thread.
            let target = unsafe { libc::pthread_self() } as usize;
            let (stop, stopped) = mpsc::channel();
            let sender = thread::Builder::new()
                .name("sampler".into())
                .spawn(move || {
                    while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                        // SAFETY: the target joins this thread before it ends.
                        unsafe { libc::pthread_kill(target as libc::pthread_t, libc::SIGPROF) };
                    }
                })?;
            Ok(Self(Some((stop, sender))))
        }

        pub(crate) fn handle(&self) -> Handle {
            Handle
        }
    }

    impl Handle {
        pub(crate) fn fire_every(self, _period: Duration) {}
    }

    impl Drop for Timer {
        fn drop(&mut self) {
            if let Some((stop, sender)) = self.0.take() {
                drop(stop);
                sender.join().ok();
            }
        }
    }
}
