use crate::support::{Outcome, Scratch};

#[test]
fn help_has_examples() {
    let help = Scratch::new().run(&["--help"]).success();
    assert!(help.stdout.contains("tickscope --prof node app.js"));
}

#[test]
fn everything_after_the_script_belongs_to_it() {
    let scratch = Scratch::new();
    scratch.write(
        "app.js",
        "console.log(process.argv.slice(2).join(' ')); process.exit(7)",
    );
    let outcome = scratch.run(&["app.js", "--prof", "view", "--", "--help"]);
    assert_eq!(outcome.stdout, "--prof view -- --help\n");
    assert_eq!(outcome.status, Some(7));
}

#[test]
fn a_command_needs_prof() {
    Scratch::new()
        .run(&["node", "app.js"])
        .fails_with("tickscope --prof node");
}

#[test]
fn profiling_options_need_prof() {
    Scratch::new()
        .run(&["--heap", "app.js"])
        .fails_with("--prof");
}

#[test]
fn prof_needs_a_program() {
    Scratch::new().run(&["--prof"]).fails_with("nothing to run");
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            scratch
                .run(&["completions", shell])
                .success()
                .stdout
                .contains("no-ui")
        );
    }
    assert!(scratch.run(&["man"]).success().stdout.contains(r"\-\-prof"));
    scratch.run(&["man", "man1"]).success();
    let page = std::fs::read_to_string(scratch.path("man1/tickscope-report.1")).unwrap();
    assert!(page.contains(r"\-\-json"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    scratch.write("run.folded", "main;parse 3\n");
    for args in [
        &["report", "run.folded"][..],
        &["report", "run.folded", "--json"],
        &["completions", "bash"],
        &["man"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Outcome::of(scratch.command(args).stdout(writer))
                .success()
                .stderr,
            ""
        );
    }
}
