//! Opens perf events, and reads their rings.

use std::os::fd::{AsRawFd, RawFd};
use std::time::Duration;
use std::{fs, io};

use perf_event::data::Record;
use perf_event::events::{Hardware, Software};
use perf_event::{Builder, Clock, SampleFlag};
use rustix::io::Errno;
use tickscope_events::{Address, Tick};

use super::unwind::StackCopy;
use super::{Counter, Error, Report, Task};

/// The bytes of each CPU's ring, and of the stack that a sample copies at the usual rate. The first
/// that fits the limit on locked memory is used. Any user may lock the last, and a little more.
const SIZES: [(usize, u32); 4] = [
    (4 << 20, 8 << 10),
    (2 << 20, 4 << 10),
    (1 << 20, 2 << 10),
    (512 << 10, 1 << 10),
];
const USUAL_INTERVAL: Duration = Duration::from_millis(1);

/// It takes no copies of the stack.
const OWN_RING_BYTES: usize = 128 << 10;

/// `PERF_REG_X86_BP` and `PERF_REG_X86_SP`. Other processors' conventions keep the frame pointer.
const STACK_REGISTERS: Option<u64> = if cfg!(target_arch = "x86_64") {
    Some(1 << 6 | 1 << 7)
} else {
    None
};

/// Entries of a call chain from here up say whose frames follow (`PERF_CONTEXT_MAX`).
const FIRST_CONTEXT_MARK: u64 = -4095_i64 as u64;

/// `PERF_RECORD_MISC_COMM_EXEC`
const NAMED_BY_EXEC: u16 = 1 << 13;

pub(crate) struct Sampler {
    rings: Vec<perf_event::Sampler>,
    counter: Counter,
    interval: Duration,
    max_depth: usize,
}

impl Sampler {
    /// Samples each program that this thread starts from now on, and all that those start.
    ///
    /// The events are opened on this thread, disabled. Children inherit them, and `exec` enables
    /// them, so no instruction of the program is missed and none of ours is counted.
    pub(crate) fn for_children(counter: Counter, interval: Duration) -> Result<Self, Error> {
        let mut builder = builder(counter, interval);
        builder.enabled(false).enable_on_exec(true);
        Self::inherited(builder, counter, interval)
    }

    /// Samples this thread, and those that it starts from now on.
    pub(super) fn for_new_threads(counter: Counter, interval: Duration) -> Result<Self, Error> {
        let mut builder = builder(counter, interval);
        builder.enabled(true);
        Self::inherited(builder, counter, interval)
    }

    /// Samples this thread alone, and raises `signal` on it right after each sample.
    pub(super) fn for_this_thread(
        counter: Counter,
        interval: Duration,
        signal: i32,
    ) -> Result<Self, Error> {
        let mut builder = builder(counter, interval);
        builder.enabled(true).mmap(false).comm(false).task(false);
        let ring = open(&builder, OWN_RING_BYTES, counter)?;
        signal_this_thread(ring.as_raw_fd(), signal).map_err(Error::Other)?;
        Ok(Self::new(vec![ring], counter, interval))
    }

    /// The kernel maps an inherited event's ring only for one CPU at a time.
    fn inherited(
        mut builder: Builder,
        counter: Counter,
        interval: Duration,
    ) -> Result<Self, Error> {
        builder.inherit(true);
        let cpus = online_cpus().map_err(Error::Other)?;
        for (ring_bytes, stack_bytes) in SIZES {
            if let Some(registers) = STACK_REGISTERS {
                // At a higher rate, smaller copies keep the ring from filling sooner.
                let faster = USUAL_INTERVAL.div_duration_f64(interval).ceil() as u32;
                builder
                    .sample(SampleFlag::REGS_USER)
                    .sample_regs_user(registers)
                    .sample_stack_user((stack_bytes / faster.max(1)).next_multiple_of(8));
            }
            let rings = cpus
                .iter()
                .map(|&cpu| open(builder.one_cpu(cpu), ring_bytes, counter));
            match rings.collect() {
                Err(Error::LockedMemory) => {}
                rings => return Ok(Self::new(rings?, counter, interval)),
            }
        }
        Err(Error::LockedMemory)
    }

    fn new(rings: Vec<perf_event::Sampler>, counter: Counter, interval: Duration) -> Self {
        Self {
            rings,
            counter,
            interval,
            max_depth: setting("max_stack").unwrap_or(127),
        }
    }

    pub(super) fn settings(&self) -> (Counter, Duration) {
        (self.counter, self.interval)
    }

    /// Passes on each report with its `CLOCK_MONOTONIC` time, one CPU after another.
    pub(super) fn drain(&mut self, mut each: impl FnMut(u64, Report)) {
        for ring in &mut self.rings {
            while let Some(raw) = ring.next_record() {
                if let Some((time, report)) = report(&raw, self.max_depth) {
                    each(time, report);
                }
            }
        }
    }
}

fn open(
    builder: &Builder,
    ring_bytes: usize,
    counter: Counter,
) -> Result<perf_event::Sampler, Error> {
    let opened = builder.build();
    let opened = opened.map_err(|error| refusal(error, counter, setting("paranoid")))?;
    opened
        .sampled(ring_bytes)
        .map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => Error::LockedMemory,
            _ => Error::Other(error),
        })
}

fn signal_this_thread(event: RawFd, signal: i32) -> io::Result<()> {
    const F_SETSIG: i32 = 10;
    const F_SETOWN_EX: i32 = 15;
    const F_OWNER_TID: i32 = 0;
    // SAFETY: the descriptor is open, and `owner` is laid out as `struct f_owner_ex`.
    let failed = unsafe {
        let owner = [F_OWNER_TID, libc::gettid()];
        libc::fcntl(event, F_SETOWN_EX, &owner) < 0
            || libc::fcntl(event, F_SETSIG, signal) < 0
            || libc::fcntl(event, libc::F_SETFL, libc::O_ASYNC) < 0
    };
    if failed {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

fn builder(counter: Counter, interval: Duration) -> Builder<'static> {
    let mut builder = match counter {
        Counter::CpuClock => Builder::new(Software::CPU_CLOCK),
        Counter::Cycles => Builder::new(Hardware::CPU_CYCLES),
        Counter::Instructions => Builder::new(Hardware::INSTRUCTIONS),
        Counter::CacheMisses => Builder::new(Hardware::CACHE_MISSES),
        Counter::BranchMisses => Builder::new(Hardware::BRANCH_MISSES),
    };
    if counter == Counter::CpuClock {
        builder.sample_period(interval.as_nanos() as u64);
    } else {
        builder.sample_frequency(interval.as_secs_f64().recip().round() as u64);
    }
    builder
        .exclude_kernel(true)
        .exclude_hv(true)
        .exclude_callchain_kernel(true)
        .sample(SampleFlag::TID | SampleFlag::TIME | SampleFlag::CALLCHAIN | SampleFlag::STACK_USER)
        .sample_stack_user(size_of::<u64>() as u32)
        .sample_id_all(true)
        .clockid(Clock::MONOTONIC)
        .mmap(true)
        .comm(true)
        .comm_exec(true)
        .task(true);
    builder
}

fn report(raw: &perf_event::Record, max_depth: usize) -> Option<(u64, Report)> {
    let task = |pid, tid| Task { pid, tid };
    let report = match raw.parse_record().ok()? {
        Record::Sample(sample) => {
            let chain = sample.callchain()?.iter().copied();
            let frames: Vec<_> = chain
                .filter(|&entry| entry < FIRST_CONTEXT_MARK)
                .map(Address)
                .collect();
            let top = sample.stack_user().and_then(|stack| stack.first_chunk());
            let tick = Tick {
                truncated: frames.len() >= max_depth,
                top_of_stack: top.map(|&word| Address(u64::from_ne_bytes(word))),
                frames,
                ..Tick::default()
            };
            let task = task(sample.pid()?, sample.tid()?);
            let stack = sample.regs_user().and_then(|registers| {
                let &[frame_pointer, stack_pointer] = &*registers.regs else {
                    return None;
                };
                let bytes = sample.stack_user()?.to_vec();
                Some(StackCopy {
                    stack_pointer,
                    frame_pointer,
                    bytes,
                })
            });
            return Some((sample.time()?, Report::Sample { task, tick, stack }));
        }
        Record::Mmap(map) => Report::Mapped {
            pid: map.pid,
            path: text(&map.filename),
            start: map.addr,
            length: map.len,
            offset: map.pgoff,
        },
        Record::Comm(comm) => Report::Named {
            task: task(comm.pid, comm.tid),
            name: text(&comm.comm),
            by_exec: raw.misc() & NAMED_BY_EXEC != 0,
        },
        Record::Fork(fork) => Report::Started {
            task: task(fork.pid, fork.tid),
            parent: task(fork.ppid, fork.ptid),
        },
        Record::Exit(exit) => Report::Exited(task(exit.pid, exit.tid)),
        Record::Lost(lost) => Report::Lost(lost.lost),
        _ => return None,
    };
    // With the sample fields chosen above, every other record ends in its time.
    Some((
        u64::from_ne_bytes(*raw.to_contiguous().last_chunk()?),
        report,
    ))
}

/// The parser leaves the padding and the sample's id after a name.
fn text(bytes: &[u8]) -> String {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = fs::read_to_string(format!("/proc/sys/kernel/perf_event_{name}")).ok()?;
    text.trim().parse().ok()
}

/// The list looks like `0-3,6`.
fn online_cpus() -> io::Result<Vec<usize>> {
    let list = fs::read_to_string("/sys/devices/system/cpu/online")?;
    let mut cpus = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let number = |text: &str| text.parse::<usize>().map_err(io::Error::other);
        cpus.extend(number(first)?..=number(last)?);
    }
    Ok(cpus)
}

fn refusal(error: io::Error, counter: Counter, paranoid: Option<i32>) -> Error {
    match (Errno::from_io_error(&error), paranoid) {
        (Some(Errno::ACCESS | Errno::PERM), Some(level @ 3..)) => Error::Paranoid(level),
        (Some(Errno::ACCESS | Errno::PERM | Errno::NOSYS), _) => Error::Sandboxed,
        (Some(Errno::NOENT | Errno::OPNOTSUPP | Errno::NODEV), _)
            if counter != Counter::CpuClock =>
        {
            Error::NoSuchCounter(counter)
        }
        _ => Error::Other(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_its_remedy() {
        let message = |errno: Errno, counter, paranoid| {
            refusal(errno.into(), counter, Some(paranoid)).to_string()
        };
        let paranoid = message(Errno::ACCESS, Counter::CpuClock, 4);
        assert!(
            paranoid.contains("is 4") && paranoid.contains("sysctl kernel.perf_event_paranoid=2")
        );
        assert!(paranoid.contains("Plain --prof needs neither"));
        assert!(message(Errno::PERM, Counter::CpuClock, 2).contains("--cap-add PERFMON"));
        assert!(message(Errno::NOENT, Counter::Cycles, 2).contains("cannot count cycles"));
    }
}
