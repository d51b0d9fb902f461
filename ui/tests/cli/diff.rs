//! `tickscope diff`.

use serde_json::Value;

use crate::support::Scratch;

fn profiles() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("old.folded", "main;parse 600\nmain;render 400\n");
    scratch.write("new.folded", "main;parse 900\nmain;render 405\n");
    scratch
}

#[test]
fn lists_what_changed_by_more_than_noise() {
    let scratch = profiles();
    let text = scratch
        .run(&["diff", "old.folded", "new.folded"])
        .success()
        .stdout;
    assert!(
        text.contains("+30.5%") && text.contains("parse") && !text.contains("render"),
        "{text}"
    );

    let outcome = scratch.run(&[
        "diff",
        "old.folded",
        "new.folded",
        "--json",
        "--svg",
        "diff.svg",
    ]);
    let json: Value = serde_json::from_str(&outcome.success().stdout).unwrap();
    assert_eq!(json["functions"][0]["name"], "parse");
    assert_eq!(json["functions"][1]["self"]["significant"], false);
    assert!(
        std::fs::read_to_string(scratch.path("diff.svg"))
            .unwrap()
            .contains("parse")
    );
}

#[test]
fn fails_only_when_the_total_grew_by_more_than_the_limit() {
    let scratch = profiles();
    let status = |before, after, limit| {
        scratch
            .run(&["diff", before, after, "--fail-over", limit])
            .status
    };
    assert_eq!(status("old.folded", "new.folded", "30"), Some(1));
    assert_eq!(status("old.folded", "new.folded", "31%"), Some(0));
    assert_eq!(status("new.folded", "old.folded", "0"), Some(0));
    assert_eq!(status("old.folded", "new.folded", "nan"), Some(2));
}

#[test]
fn bad_input_is_an_error_and_not_a_verdict() {
    let scratch = profiles();
    scratch
        .run(&["diff", "old.folded", "missing.ticks", "--fail-over", "10"])
        .fails_with("missing.ticks");
    scratch
        .run(&["diff", "old.folded", "new.folded", "--svg", "old.folded"])
        .fails_with("overwritten");
}
