//! What the system tells of processes and threads. Without `/proc`, most of it is `None`.

use std::fs;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

pub(crate) fn pid(raw: u32) -> Option<Pid> {
    Pid::from_raw(raw.try_into().ok()?)
}

/// The state and the parent, from `/proc/PID/stat`.
fn status(process: u32) -> Option<(char, u32)> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    let after_name = &stat[memchr::memrchr(b')', &stat)? + 1..];
    let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
    Some((fields.next()?.chars().next()?, fields.next()?.parse().ok()?))
}

pub(crate) fn parent(process: u32) -> Option<u32> {
    status(process).map(|(_, parent)| parent)
}

pub(crate) fn exists(process: u32) -> bool {
    pid(process).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}

/// Whether the process is there, and has not merely yet to be reaped.
pub(crate) fn is_running(process: u32) -> bool {
    status(process).is_some_and(|(state, _)| state != 'Z')
}

pub(crate) fn command_line(process: u32) -> Option<Vec<String>> {
    let bytes = fs::read(format!("/proc/{process}/cmdline")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let words: Vec<_> = text.split_terminator('\0').map(str::to_owned).collect();
    (!words.is_empty()).then_some(words)
}

pub(crate) fn has_thread(process: u32, thread: u32) -> bool {
    fs::exists(format!("/proc/{process}/task/{thread}")).unwrap_or(true)
}

/// The time that a thread has spent on a CPU.
pub(crate) fn cpu_time(process: u32, thread: u32) -> Option<Duration> {
    let stat = fs::read_to_string(format!("/proc/{process}/task/{thread}/schedstat")).ok()?;
    let nanoseconds = stat.split(' ').next()?.parse().ok()?;
    // A kernel that keeps no such statistics gives zero.
    (nanoseconds > 0).then(|| Duration::from_nanos(nanoseconds))
}

/// The living children of `ancestor`, theirs, and so on.
pub(crate) fn descendants(ancestor: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<(u32, u32)> = entries
        .filter_map(|entry| {
            let process = entry.file_name().to_str()?.parse().ok()?;
            let (state, parent) = status(process)?;
            (state != 'Z').then_some((process, parent))
        })
        .collect();
    let mut found = vec![ancestor];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(
            others
                .extract_if(.., |other| other.1 == parent)
                .map(|other| other.0),
        );
        next += 1;
    }
    found.split_off(1)
}

/// A short label for a command: `node server.js --port 80`.
pub(crate) fn label(command: &[String]) -> String {
    const LONGEST: usize = 60;
    let words = command.iter().map(|word| match word.rsplit_once('/') {
        Some((_, name)) if word.starts_with('/') && !name.is_empty() => name,
        _ => word,
    });
    let label = words
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ");
    match label.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &label[..cut]),
        None => label,
    }
}

/// The system's id of the calling thread.
pub(crate) fn this_thread() -> Option<u32> {
    let link = fs::read_link("/proc/thread-self").ok()?;
    link.file_name()?.to_str()?.parse().ok()
}

/// From now on the calling thread, when it wakes, waits its turn and does not push the profiled
/// program off a core. It keeps its share of a busy machine, so the recording does not fall behind.
/// Threads and processes that it starts inherit this.
pub fn defer_to_program() {
    #[cfg(target_os = "linux")]
    // SAFETY: zeroes are the parameters of this policy. If it is refused, nothing changes.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
    }
}

/// Call it before a recording's threads start. glibc grows a thread's heap by one system call for
/// each page, and each call holds up the page faults of an engine in the same process.
pub fn reserve_thread_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both take any size. Pages that are never touched cost nothing.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        // The line above stops this from adapting, and would leave it at 128 KB.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}
