//! Open files and the standard streams. A program can reach only the descriptors that it opened,
//! never tickscope's own.

use std::collections::BTreeMap;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, Result};
use tickscope_events::VmState;
use tickscope_vm::{Args, ArrayBuffer, JsResult, Native, Termination, Value, Vm};

use super::bytes::{with_bytes, with_bytes_mut};
use super::encoding::Encoding;
use super::{Arguments, ToValue, paths};
use crate::state::state;

/// How long a wait goes on before it looks whether the program has been stopped.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) static NATIVES: &[Native] = &[
    Native::method("open", 3, open),
    Native::method("close", 1, |vm, args| {
        let number = args.number(0) as i32;
        let was_open =
            state(vm).descriptors.0.remove(&number).is_some() || (0..=2).contains(&number);
        was_open.then_some(()).ok_or(Errno::BADF).to_value(vm)
    }),
    Native::method("read", 3, |vm, args| {
        let position = args.get(2).as_number().map(|position| position as u64);
        let number = args.number(0) as i32;
        await_input(vm, number)?;
        let read = |fd: BorrowedFd<'_>| {
            with_bytes_mut(args.get(1), |bytes| read_some(fd, bytes, position))
        };
        with_fd(vm, number, read).to_value(vm)
    }),
    Native::method("readToEnd", 2, read_to_end),
    Native::method("write", 3, |vm, args| {
        let position = args.get(2).as_number().map(|position| position as u64);
        let number = args.number(0) as i32;
        let written = match args.get(1).as_string() {
            Some(text) => {
                let bytes = Encoding::Utf8.encode(text.units(vm));
                write_all(vm, number, &bytes, position)
            }
            None => with_bytes(args.get(1), |bytes| write_all(vm, number, bytes, position)),
        };
        written?.to_value(vm)
    }),
    Native::method("waitForInput", 2, |vm, args| {
        let limit = Duration::try_from_secs_f64(args.number(1) / 1e3)
            .map_or(PATIENCE, |limit| limit.min(PATIENCE));
        Ok(is_ready(vm, args.number(0) as i32, PollFlags::IN, limit).into())
    }),
    Native::method("fstat", 1, |vm, args| {
        let metadata = with_fd(vm, args.number(0) as i32, |fd| rustix::io::dup(fd));
        let metadata = metadata
            .map_err(Into::into)
            .and_then(|fd| std::fs::File::from(fd).metadata());
        metadata
            .map(|metadata| paths::stat_fields(&metadata))
            .to_value(vm)
    }),
    Native::method("fsync", 1, |vm, args| {
        with_fd(vm, args.number(0) as i32, |fd| rustix::fs::fsync(fd)).to_value(vm)
    }),
    Native::method("ftruncate", 2, |vm, args| {
        with_fd(vm, args.number(0) as i32, |fd| {
            rustix::fs::ftruncate(fd, args.number(1) as u64)
        })
        .to_value(vm)
    }),
    Native::method("isTerminal", 1, |vm, args| {
        Ok((with_fd(vm, args.number(0) as i32, |fd| {
            Ok(rustix::termios::isatty(fd))
        }) == Ok(true))
        .into())
    }),
    Native::method("terminalSize", 1, |vm, args| {
        let size = with_fd(vm, args.number(0) as i32, |fd| {
            rustix::termios::tcgetwinsize(fd)
        })
        .ok();
        size.map(|size| (u32::from(size.ws_col), u32::from(size.ws_row)))
            .to_value(vm)
    }),
    Native::method("openFlags", 0, |vm, _| {
        let flags = named_constants![
            O_RDONLY,
            O_WRONLY,
            O_RDWR,
            O_CREAT,
            O_EXCL,
            O_NOCTTY,
            O_TRUNC,
            O_APPEND,
            O_DIRECTORY,
            O_NOFOLLOW,
            O_SYNC,
            O_NONBLOCK
        ];
        flags.to_vec().to_value(vm)
    }),
];

/// The files that the program has open, with their paths.
#[derive(Default)]
pub(crate) struct Descriptors(BTreeMap<i32, (OwnedFd, String)>);

impl Descriptors {
    pub(crate) fn any_open_path(&self) -> Option<String> {
        self.0.values().next().map(|(_, path)| path.clone())
    }
}

fn with_fd<T>(
    vm: &mut Vm,
    number: i32,
    action: impl FnOnce(BorrowedFd<'_>) -> Result<T>,
) -> Result<T> {
    let state = state(vm);
    let nothing;
    action(match (number, &state.settings.output) {
        (0, None) => rustix::stdio::stdin(),
        (1, None) => rustix::stdio::stdout(),
        (2, None) => rustix::stdio::stderr(),
        (0, Some(_)) => {
            nothing = rustix::fs::open("/dev/null", OFlags::RDONLY, Mode::empty())?;
            nothing.as_fd()
        }
        (1 | 2, Some(output)) => output.as_fd(),
        _ => state
            .descriptors
            .0
            .get(&number)
            .ok_or(Errno::BADF)?
            .0
            .as_fd(),
    })
}

fn open(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let path = args.text(vm, 0)?;
    let flags = OFlags::from_bits_retain(args.number(1) as u32) | OFlags::CLOEXEC;
    let opened =
        rustix::fs::open(&path, flags, Mode::from_raw_mode(args.number(2) as _)).map(|fd| {
            let number = fd.as_raw_fd();
            state(vm).descriptors.0.insert(number, (fd, path));
            number
        });
    opened.to_value(vm)
}

/// A descriptor that is in error counts as ready, so that using it reports the error.
fn is_ready(vm: &mut Vm, number: i32, event: PollFlags, limit: Duration) -> bool {
    let limit = Timespec {
        tv_sec: 0,
        tv_nsec: limit.subsec_nanos().into(),
    };
    let previous = vm.shared.enter_state(VmState::Waiting);
    let ready = with_fd(vm, number, |fd| {
        rustix::event::poll(&mut [PollFd::new(&fd, event)], Some(&limit))
    });
    vm.shared.enter_state(previous);
    !matches!(ready, Ok(0) | Err(Errno::INTR))
}

/// Blocks until a read would not, unless the program is stopped first.
fn await_input(vm: &mut Vm, number: i32) -> JsResult<()> {
    while !is_ready(vm, number, PollFlags::IN, PATIENCE) {
        vm.poll()?;
    }
    Ok(())
}

fn read_some(fd: BorrowedFd<'_>, bytes: &mut [u8], position: Option<u64>) -> Result<usize> {
    rustix::io::retry_on_intr(|| match position {
        Some(position) => rustix::io::pread(fd, &mut *bytes, position),
        None => rustix::io::read(fd, &mut *bytes),
    })
}

/// Gives a string if the second argument is an encoding, and otherwise an `ArrayBuffer`.
fn read_to_end(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    /// The most that Node reads at once.
    const LARGEST: usize = i32::MAX as usize;
    let number = args.number(0) as i32;
    let size =
        with_fd(vm, number, |fd| rustix::fs::fstat(fd)).map_or(0, |stat| stat.st_size as usize);
    let mut bytes = Vec::new();
    loop {
        let needed = size.max(bytes.len());
        if needed > LARGEST || !vm.heap.could_hold(needed) {
            return Err(vm.range_error("The file is too large to read at once"));
        }
        if size == 0 {
            await_input(vm, number)?;
        }
        vm.poll()?;
        bytes.reserve(if bytes.is_empty() { size + 4096 } else { 1024 });
        match with_fd(vm, number, |fd| {
            rustix::io::read(fd, rustix::buffer::spare_capacity(&mut bytes))
        }) {
            Ok(0) => break,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err::<(), _>(error).to_value(vm),
        }
    }
    match args.get(1).defined() {
        Some(encoding) => Encoding::of(encoding).decode(vm, &bytes),
        None => ArrayBuffer::from_bytes(vm, &bytes).map(Value::from),
    }
}

fn write_all(
    vm: &mut Vm,
    number: i32,
    bytes: &[u8],
    position: Option<u64>,
) -> JsResult<Result<usize>> {
    let mut done = 0;
    while done < bytes.len() {
        let written = with_fd(vm, number, |fd| match position {
            Some(position) => rustix::io::pwrite(fd, &bytes[done..], position + done as u64),
            None => rustix::io::write(fd, &bytes[done..]),
        });
        match written {
            Ok(count) => done += count,
            Err(Errno::INTR | Errno::AGAIN) => {
                is_ready(vm, number, PollFlags::OUT, PATIENCE);
                vm.poll()?;
            }
            // A reader such as `head` has had enough.
            Err(Errno::PIPE) if number == 1 => return Err(vm.terminate(Termination::Exit(0))),
            Err(Errno::PIPE) if number == 2 => break,
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(bytes.len()))
}

/// Writes a line to the program's standard error. There is nobody to tell of a failure.
pub(crate) fn print_error(vm: &mut Vm, line: &str) -> JsResult<()> {
    write_all(vm, 2, format!("{line}\n").as_bytes(), None).map(drop)
}
