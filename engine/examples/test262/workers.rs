//! Runs tests in copies of this program, so that a crash or a hang costs one test.
//!
//! A worker reads a test's name on each line of its input, and answers with one line.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::Arguments;
use crate::case::{Outcome, Runner};

const PASSED: &str = "passed";
const OUT_OF_SCOPE: &str = "out of scope";
const PANICKED: &str = "the engine panicked";
const LONGEST_REASON: usize = 300;

fn one_line(text: &str) -> String {
    let words = text
        .split_whitespace()
        .flat_map(|word| word.chars().chain([' ']));
    words.take(LONGEST_REASON).collect()
}

/// The worker's side.
pub(crate) fn serve(suite: &Path, arguments: &Arguments) -> io::Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        println!("{PANICKED}: {}", one_line(&panic.to_string()));
        std::process::abort();
    }));
    let mut runner = Runner::new(suite, arguments);
    for name in io::stdin().lines() {
        match runner.run(&name?)? {
            Outcome::Passed => println!("{PASSED}"),
            Outcome::OutOfScope => println!("{OUT_OF_SCOPE}"),
            Outcome::Failed(reason) => println!("{}", one_line(&reason)),
        }
    }
    Ok(())
}

struct Worker {
    process: Child,
    names: ChildStdin,
    answers: Receiver<String>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).arg("--worker");
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (names, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .expect("both are piped");
        let (sender, answers) = channel();
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self {
            process,
            names,
            answers,
        })
    }

    /// Starts afresh if the test ends the process.
    fn run(&mut self, name: &str, timeout: Duration) -> io::Result<Outcome> {
        writeln!(self.names, "{name}")?;
        let reason = match self.answers.recv_timeout(timeout) {
            Ok(answer) if answer == PASSED => return Ok(Outcome::Passed),
            Ok(answer) if answer == OUT_OF_SCOPE => return Ok(Outcome::OutOfScope),
            Ok(answer) if !answer.starts_with(PANICKED) => return Ok(Outcome::Failed(answer)),
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) => "it took too long".to_owned(),
            Err(RecvTimeoutError::Disconnected) => {
                format!("the engine crashed with {}", self.process.wait()?)
            }
        };
        *self = Self::start()?;
        Ok(Outcome::Failed(reason))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Calls `report` with each test's outcome, as they come.
pub(crate) fn run_all(
    tests: &[String],
    arguments: &Arguments,
    mut report: impl FnMut(&str, Outcome),
) -> io::Result<()> {
    let (next, timeout) = (&AtomicUsize::new(0), Duration::from_secs(arguments.timeout));
    let (sender, outcomes) = channel();
    std::thread::scope(|scope| {
        let supervise = |sender: std::sync::mpsc::Sender<_>| {
            scope.spawn(move || -> io::Result<()> {
                let mut worker = Worker::start()?;
                while let Some(name) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
                    _ = sender.send((name, worker.run(name, timeout)?));
                }
                Ok(())
            })
        };
        let supervisors: Vec<_> = std::iter::repeat_n(sender, arguments.jobs)
            .map(supervise)
            .collect();
        outcomes
            .into_iter()
            .for_each(|(name, outcome)| report(name, outcome));
        supervisors
            .into_iter()
            .try_for_each(|supervisor| supervisor.join().expect("a supervisor does not panic"))
    })
}
