//! The binary in a pseudo-terminal, read back through a terminal emulator.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::{Color, MouseProtocolMode, Screen};

use crate::support::Scratch;

/// Only a failing test waits this long.
const GIVE_UP: Duration = Duration::from_secs(90);

const FOLDED: &str = "main;parse 30\nmain;集計する 60\nmain;bell\x07\x1b[2J 10\n";

pub(crate) struct Terminal {
    master: Box<dyn MasterPty>,
    child: Box<dyn Child>,
    input: Box<dyn Write>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    raw: Vec<u8>,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

impl Terminal {
    /// Runs a shell command, in which `$T` is the binary.
    pub(crate) fn run(scratch: &Scratch, script: &str) -> Self {
        let pty = native_pty_system().openpty(size(80, 24)).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.cwd(scratch.path(""));
        command.env("T", env!("CARGO_BIN_EXE_tickscope"));
        command.env("TERM", "xterm-256color");
        command.env_remove("NO_COLOR");
        let child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let Ok(count @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..count].to_vec()).is_ok()
            {}
        });
        let input = pty.master.take_writer().unwrap();
        Self {
            master: pty.master,
            child,
            input,
            output,
            parser: vt100::Parser::new(24, 80, 0),
            raw: Vec::new(),
        }
    }

    pub(crate) fn send(&mut self, keys: &str) -> &mut Self {
        self.input.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn until(&mut self, holds: impl Fn(&Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + GIVE_UP;
        while !holds(self.parser.screen()) {
            let Ok(bytes) = self
                .output
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            else {
                panic!(
                    "it never came; the screen is\n{}",
                    self.parser.screen().contents()
                );
            };
            self.parser.process(&bytes);
            self.raw.extend(bytes);
        }
        self
    }

    #[track_caller]
    pub(crate) fn sees(&mut self, words: &str) -> &mut Self {
        self.until(|screen| screen.contents().contains(words))
    }

    /// Waits for the exit, asserts that the terminal is as it was, and returns the status.
    #[track_caller]
    pub(crate) fn ends(&mut self) -> u32 {
        self.until(|screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == MouseProtocolMode::None
        });
        let status = self.child.wait().unwrap().exit_code();
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON"), "still in raw mode: {modes}");
        status
    }

    fn has_colour(&self) -> bool {
        let mut cells = (0..24).flat_map(|row| {
            (0..80).filter_map(move |column| self.parser.screen().cell(row, column))
        });
        cells.any(|cell| (cell.fgcolor(), cell.bgcolor()) != (Color::Default, Color::Default))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

fn with_folded() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run.folded", FOLDED);
    scratch
}

#[test]
fn keys_mouse_and_resize_work_and_the_terminal_is_given_back() {
    let scratch = with_folded();
    let mut terminal = Terminal::run(&scratch, "exec $T view run.folded");
    terminal.sees("Hottest functions").sees(r"bell\u{7}");
    assert!(terminal.has_colour());
    terminal.send("2\x1b[B\x1b[B").sees("60 samples");
    // A click on `parse`: the fifth row, past the 48 cells of its wider sibling.
    terminal
        .send("\x1b[<0;55;5M\x1b[<0;55;5m")
        .sees("30 samples");
    terminal.parser.screen_mut().set_size(30, 120);
    terminal.master.resize(size(120, 30)).unwrap();
    terminal.until(|screen| screen.contents_between(29, 100, 29, 120).contains("quit"));
    assert_eq!(terminal.send("q").ends(), 0);
    assert!(!terminal.raw.contains(&0x07));
}

#[test]
fn export_by_key_never_overwrites() {
    let scratch = with_folded();
    let precious = scratch.write("flamegraph.svg", "precious");
    let mut terminal = Terminal::run(&scratch, "exec $T view run.folded");
    terminal
        .sees("Hottest")
        .send("e")
        .sees("Wrote flamegraph-2.svg")
        .send("\x03")
        .ends();
    assert_eq!(std::fs::read_to_string(precious).unwrap(), "precious");
    assert!(
        std::fs::read_to_string(scratch.path("flamegraph-2.svg"))
            .unwrap()
            .contains("集計する")
    );
}

#[test]
fn no_color_leaves_frames_and_the_cursor_visible() {
    let scratch = with_folded();
    let mut terminal = Terminal::run(&scratch, "NO_COLOR=1 exec $T view run.folded");
    terminal.sees("Hottest").send("2").sees("[parse──");
    assert!(!terminal.has_colour());
    assert!(terminal.parser.screen().cell(2, 1).unwrap().inverse());
}

#[test]
fn a_piped_profile_still_takes_keys() {
    let scratch = with_folded();
    let mut terminal = Terminal::run(&scratch, "cat run.folded | $T view -");
    assert_eq!(
        terminal
            .sees("Hottest")
            .send("?")
            .sees("Look closer")
            .send("qq")
            .ends(),
        0
    );
}

#[test]
fn being_terminated_gives_the_terminal_back() {
    let scratch = with_folded();
    let mut terminal = Terminal::run(&scratch, "exec $T view run.folded");
    let pid = terminal.sees("Hottest").child.process_id().unwrap();
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {pid}")])
            .status()
            .unwrap()
            .success()
    );
    terminal.ends();
}

#[test]
fn without_a_terminal_view_points_to_report() {
    with_folded()
        .run(&["view", "run.folded"])
        .fails_with("tickscope report");
}
