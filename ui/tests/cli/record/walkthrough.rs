//! The commands in `docs/walkthrough.md` work as that page says.

use std::fs;

use super::{Project, fixture};
use crate::support::Outcome;

#[test]
fn leads_from_the_finding_to_the_gain() {
    let project = Project::new("node24");
    for name in ["cart.js", "cart.fixed.js"] {
        project.write(name, fs::read(fixture(&format!("cases/{name}"))).unwrap());
    }
    let page = fs::read_to_string(fixture("../docs/walkthrough.md")).unwrap();
    let mut printed = String::new();
    for command in page
        .lines()
        .filter_map(|line| line.strip_prefix("tickscope "))
    {
        let arguments: Vec<&str> = command.split(' ').collect();
        printed += &Outcome::of(&mut project.tickscope(&arguments))
            .success()
            .stdout;
    }
    for words in ["[property-order]", "(cart.js:8)", "Findings that went"] {
        assert!(printed.contains(words), "no {words:?} in {printed}");
    }
    assert!(project.path("before.svg").exists() && project.path("change.svg").exists());
}
