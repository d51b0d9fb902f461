//! Scripts on the built-in engine.

mod cache;
#[cfg(target_os = "linux")]
mod embedded_heap;
mod endings;
mod like_node;
mod profiling;
mod snapshots;
mod sources;

use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Scratch};

impl Scratch {
    /// As `command`, with a code cache of this folder's own.
    fn engine(&self, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env_remove("FORCE_COLOR");
        command
    }

    fn execute(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.engine(args))
    }

    /// What a successful run prints.
    #[track_caller]
    fn printed(&self, args: &[&str]) -> String {
        self.execute(args).success().stdout
    }

    /// Profiles a run into `run.ticks`, and gives its outcome and its JSON report.
    #[track_caller]
    fn profiled(&self, args: &[&str]) -> (Outcome, Value) {
        let outcome = self.execute(&[&["--prof", "-o", "run.ticks"], args].concat());
        let report = self.run(&["report", "run.ticks", "--json"]).success();
        (outcome, serde_json::from_str(&report.stdout).unwrap())
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
