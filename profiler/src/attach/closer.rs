//! A process that closes the target's inspector if tickscope cannot.
//!
//! tickscope may be killed. And a target that is blocked in a call takes SIGUSR1 only when the
//! call returns, which may be after tickscope has given up. Neither may leave a debug port open.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::inspector::Inspector;
use super::target::Target;
use crate::process;

const NAME: &str = "tickscope-close-inspector";

/// A program that handles SIGUSR1 itself never opens the port, so the wait has an end.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(600);
const LOOK_EVERY: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(5);

/// Goes to work when this is dropped without being dismissed, or when this process dies.
pub(super) struct Closer(Child);

impl Closer {
    /// `port` is where the inspector is expected. Zero stands for any new port.
    pub(super) fn start(target: &Target, port: u16) -> io::Result<Self> {
        let before = target
            .own_addresses()
            .into_iter()
            .map(|address| address.port().to_string());
        let child = Command::new(env::current_exe()?)
            .arg0(NAME)
            .args([target.pid.to_string(), port.to_string()])
            .args(before)
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of the terminal's Ctrl-C.
            .process_group(0)
            .spawn()?;
        Ok(Self(child))
    }

    pub(super) fn opened_on(&mut self, port: u16) {
        if let Some(pipe) = &mut self.0.stdin {
            let _ = write!(pipe, "{port}");
        }
    }

    pub(super) fn dismiss(mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `None` unless this process is a closer.
pub(crate) fn run_if_closer() -> Option<io::Result<()>> {
    env::args_os().next().filter(|name| name == NAME)?;
    let numbers: Vec<u32> = env::args().filter_map(|word| word.parse().ok()).collect();
    let [pid, expected, ref before @ ..] = numbers[..] else {
        return None;
    };
    let opened_on = io::read_to_string(io::stdin());
    Some(opened_on.map(|port| close(&Target { pid }, port.parse().ok(), expected, before)))
}

fn close(target: &Target, opened_on: Option<u32>, expected: u32, before: &[u32]) {
    let wanted = opened_on.unwrap_or(expected);
    let began = Instant::now();
    let mut has_opened = opened_on.is_some();
    let mut others = before.to_vec();
    while process::is_running(target.pid) && (has_opened || began.elapsed() < LONGEST_WAIT) {
        let found = target.own_addresses().into_iter().find(|address| {
            let port = address.port().into();
            port == wanted || (wanted == 0 && !others.contains(&port))
        });
        match found.map(|address| (address, Inspector::connect(address))) {
            Some((_, Ok(inspector))) => {
                has_opened = true;
                inspector.close_port(PATIENCE);
            }
            Some((address, Err(_))) if wanted == 0 => others.push(address.port().into()),
            Some(_) => {}
            None if has_opened => return,
            None => {}
        }
        thread::sleep(LOOK_EVERY);
    }
}
