//! What `/proc` says of a process that is to be attached to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use object::{Object, ObjectSymbol, ReadCache};
use rustc_hash::FxHashSet;
use rustix::process::{Signal, kill_process};

use super::Error;
use crate::process;

const DEFAULT_PORT: u16 = 9229;

/// `node::Start`, which Node's executable exports or imports, even when it is stripped.
const NODE_SYMBOL: &str = "_ZN4node5StartEiPPc";

/// A process that is Node, and that this user may look into.
pub struct Target {
    pub(super) pid: u32,
}

/// A listening TCP socket of the target's network.
pub(super) struct Listener {
    /// Where to reach it.
    pub(super) address: SocketAddr,
    pub(super) is_own: bool,
}

impl Target {
    /// Sends the process nothing.
    pub fn find(pid: u32) -> Result<Self, Error> {
        if !cfg!(target_os = "linux") {
            return Err(Error::NotLinux);
        }
        let target = Self { pid };
        if !process::is_running(pid) {
            return Err(Error::Missing(pid));
        }
        if let Some(group) = target
            .status("Tgid")
            .filter(|group| *group != pid.to_string())
        {
            return Err(Error::IsThread { pid, group });
        }
        let is_node = match fs::File::open(target.file("exe")) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(Error::Forbidden(pid));
            }
            Err(_) => false,
            Ok(file) => object::File::parse(&ReadCache::new(file)).is_ok_and(|binary| {
                let mut symbols = binary.dynamic_symbols();
                symbols.any(|symbol| symbol.name() == Ok(NODE_SYMBOL))
            }),
        };
        if !is_node {
            let name = target.status("Name").unwrap_or_default();
            return Err(Error::NotNode { pid, name });
        }
        if target
            .status("State")
            .is_some_and(|state| state.starts_with(['T', 't']))
        {
            return Err(Error::Stopped(pid));
        }
        // In another network, its port numbers would lead to other programs.
        if fs::read_link(target.file("ns/net")).ok() != fs::read_link("/proc/self/ns/net").ok() {
            return Err(Error::OtherNetwork(pid));
        }
        Ok(target)
    }

    /// Its command line, a word an entry.
    pub fn command(&self) -> Vec<String> {
        let mut words = process::command_line(self.pid).unwrap_or_default();
        // A process that has set its title leaves the rest blank.
        words.retain(|word| !word.is_empty());
        words
    }

    /// The port on which its inspector opens, unless the program has chosen another. Zero is any.
    pub(super) fn inspector_port(&self) -> u16 {
        let environment = fs::read(self.file("environ")).unwrap_or_default();
        let environment = String::from_utf8_lossy(&environment);
        let mut variables = environment.split('\0');
        let options = variables.find_map(|variable| variable.strip_prefix("NODE_OPTIONS="));
        let command = self.command();
        let words = options.unwrap_or_default().split_whitespace();
        port_among(words.chain(command.iter().map(String::as_str)))
    }

    pub(super) fn listeners(&self) -> Vec<Listener> {
        let descriptors = fs::read_dir(self.file("fd"))
            .into_iter()
            .flatten()
            .flatten();
        let own: FxHashSet<PathBuf> = descriptors
            .filter_map(|descriptor| fs::read_link(descriptor.path()).ok())
            .collect();
        let tables = ["net/tcp", "net/tcp6"].map(|table| fs::read_to_string(self.file(table)));
        let rows = tables.iter().flatten().flat_map(|table| table.lines());
        rows.filter_map(listening)
            .map(|(address, inode)| Listener {
                address,
                is_own: own.contains(&PathBuf::from(format!("socket:[{inode}]"))),
            })
            .collect()
    }

    pub(super) fn own_addresses(&self) -> Vec<SocketAddr> {
        let own = self
            .listeners()
            .into_iter()
            .filter(|listener| listener.is_own);
        own.map(|listener| listener.address).collect()
    }

    /// Sends SIGUSR1, unless that would kill it.
    pub(super) fn ask_for_inspector(&self) -> Result<(), Error> {
        let caught = self
            .status("SigCgt")
            .and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        if caught.is_none_or(|mask| mask >> (Signal::USR1.as_raw() - 1) & 1 == 0) {
            return Err(Error::NoHandler(self.pid));
        }
        let pid = process::pid(self.pid).ok_or(Error::Missing(self.pid))?;
        kill_process(pid, Signal::USR1).map_err(|_| Error::Forbidden(self.pid))
    }

    /// The text of one of its scripts, if the file is still what it was at `started`.
    pub(super) fn source(&self, url: &str, started: SystemTime) -> Option<String> {
        /// File times and a process's uptime are read from different clocks.
        const SLACK: Duration = Duration::from_millis(50);
        let path = crate::recorder::local_path(url)?;
        let path = self.file("root").join(path.strip_prefix("/").ok()?);
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        (metadata.modified().ok()? <= started + SLACK).then(|| fs::read_to_string(path).ok())?
    }

    /// Whether it sees the same process and thread ids as we do.
    pub(super) fn shares_our_ids(&self) -> bool {
        self.status("NSpid")
            .is_none_or(|ids| ids == self.pid.to_string())
    }

    fn status(&self, key: &str) -> Option<String> {
        let status = fs::read(self.file("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let value = status
            .lines()
            .find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        value.map(|value| value.trim().to_owned())
    }

    fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }
}

fn port_among<'a>(mut words: impl Iterator<Item = &'a str>) -> u16 {
    let mut port = DEFAULT_PORT;
    while let Some(word) = words.next() {
        let value = match word.split_once('=') {
            Some((flag, value)) if flag.starts_with("--inspect") || flag == "--debug-port" => value,
            None if word == "--inspect-port" => words.next().unwrap_or_default(),
            _ => continue,
        };
        port = value
            .rsplit(':')
            .next()
            .and_then(|port| port.parse().ok())
            .unwrap_or(port);
    }
    port
}

/// The address and inode of a row of `/proc/net/tcp`, if it is listening.
fn listening(row: &str) -> Option<(SocketAddr, &str)> {
    const LISTEN: &str = "0A";
    let fields: Vec<_> = row.split_whitespace().collect();
    let [_, local, _, LISTEN, _, _, _, _, _, inode, ..] = fields[..] else {
        return None;
    };
    let (host, port) = local.split_once(':')?;
    let mut bytes = Vec::new();
    // The kernel prints an address as 32-bit words in its own byte order.
    for word in (0..host.len()).step_by(8) {
        bytes.extend(
            u32::from_str_radix(host.get(word..word + 8)?, 16)
                .ok()?
                .to_ne_bytes(),
        );
    }
    let host = match <[u8; 4]>::try_from(bytes) {
        Ok([0, 0, 0, 0]) => IpAddr::from(Ipv4Addr::LOCALHOST),
        Ok(four) => four.into(),
        Err(bytes) => match Ipv6Addr::from(<[u8; 16]>::try_from(bytes).ok()?) {
            Ipv6Addr::UNSPECIFIED => Ipv6Addr::LOCALHOST.into(),
            host => host.into(),
        },
    };
    Some(((host, u16::from_str_radix(port, 16).ok()?).into(), inode))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_flag_that_names_a_port_decides() {
        let port = |words: &str| super::port_among(words.split(' '));
        assert_eq!(port("node --inspect app.js --port=80"), 9229);
        assert_eq!(port("--inspect=1 node --inspect-brk=[::1]:9300"), 9300);
        assert_eq!(port("node --inspect-port 0 --inspect=localhost"), 0);
    }
}
