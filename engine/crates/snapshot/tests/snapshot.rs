//! What the build leaves in the binary, and what making it costs.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

#[test]
fn nothing_of_the_build_machine_is_embedded() {
    let snapshot = tickscope_snapshot::startup();
    let bytes = [snapshot.unsealed(), &tickscope_snapshot::HOST_CODE.concat()].concat();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("queueMicrotask"));
    for local in [
        env!("CARGO_MANIFEST_DIR"),
        env!("OUT_DIR"),
        env!("CARGO"),
        "CARGO_",
    ] {
        assert!(!text.contains(local), "{local} is in the snapshot");
    }
}

/// The features of each package at or under `root`, as the whole workspace's build has them.
fn features_under(tree: &str, root: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut features = BTreeMap::<_, BTreeSet<_>>::new();
    let mut root_depth = None;
    for line in tree.lines().filter(|line| !line.is_empty()) {
        let (depth, rest) = line.split_once('|').unwrap();
        let (depth, (package, list)) = (
            depth.parse::<usize>().unwrap(),
            rest.split_once('|').unwrap(),
        );
        root_depth = root_depth.filter(|&root_depth| depth > root_depth);
        if root_depth.is_none() && package.starts_with(root) {
            root_depth = Some(depth);
        }
        if root_depth.is_some() {
            features
                .entry(package.to_owned())
                .or_default()
                .insert(list.to_owned());
        }
    }
    features
}

#[test]
fn the_build_script_shares_the_engine_with_the_binary() {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--package", "tickscope", "--no-dedupe"])
        .args([
            "--edges",
            "normal,build,no-proc-macro",
            "--prefix",
            "depth",
            "--format",
            "|{p}|{f}",
        ])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    // The host is in the tree twice, under the build script and under the binary.
    let mut features = features_under(
        &String::from_utf8(output.stdout).unwrap(),
        "tickscope-host ",
    );
    assert!(
        features
            .keys()
            .any(|package| package.starts_with("oxc_parser "))
    );
    features.retain(|_, variants| variants.len() > 1);
    assert!(
        features.is_empty(),
        "give these the same features in Cargo.toml: {features:#?}"
    );
}
