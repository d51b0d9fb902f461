//! Recording at a terminal: the UI afterwards, Ctrl-C, and `--live`.

use std::process::Command;

use super::{Project, Running};
use crate::tui::terminal::Terminal;

fn terminal(project: &Project, arguments: &str) -> Terminal {
    let bin = project.bin();
    Terminal::run(
        project,
        &format!("PATH='{}':$PATH exec $T {arguments}", bin.display()),
    )
}

#[test]
fn ctrl_c_ends_the_program_and_opens_the_ui() {
    let project = Project::new("node24");
    project.write(
        "app.mjs",
        "await import('./endless.mjs'); console.log('ready');",
    );
    let mut terminal = terminal(&project, "--prof node app.mjs");
    terminal.sees("ready").send("\x03");
    terminal
        .until(|screen| screen.alternate_screen())
        .sees("spin");
    assert_eq!(
        terminal.send("q").sees("tickscope view app.ticks").ends(),
        128 + 2
    );
}

#[test]
fn live_shows_a_running_program_and_quitting_stops_it() {
    let project = Project::new("node24");
    let mut terminal = terminal(&project, "--prof --live -o run.ticks node endless.mjs");
    terminal.sees("spin").send("q");
    assert_eq!(terminal.sees("tickscope view run.ticks").ends(), 128 + 2);
    project.report(&[]).function("beforeTheEnd");
}

#[cfg(target_os = "linux")]
#[test]
fn live_shows_an_attached_program_and_quitting_leaves_it_running() {
    let project = Project::new("node24");
    let busy =
        "console.log(); setInterval(function pulse() { for (let i = 0; i < 1e7; i++); }, 20)";
    let mut node = Command::new(project.bin().join("node"));
    let mut target = Running::start(node.args(["--inspect-port=0", "-e", busy]));
    target.line();
    let mut terminal = terminal(&project, &format!("attach {} --live", target.pid()));
    assert_eq!(
        terminal
            .sees("pulse")
            .send("q")
            .sees("tickscope view")
            .ends(),
        0
    );
    assert_eq!(target.child.try_wait().unwrap(), None);
}
