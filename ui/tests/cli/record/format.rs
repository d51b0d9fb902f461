//! A recording in format version 1, which every later release must open whole.
//!
//! It is a run of Node with `--heap`, without Node's own sources. Never record it again.

use std::collections::BTreeMap;
use std::fs;

use tickscope_profiler::recording;

use super::{RECORDING, Report, fixture};
use crate::support::Scratch;

const FILE: &str = "recordings/version-1.ticks";

#[test]
fn every_event_of_version_1_is_still_understood() {
    let mut counts = BTreeMap::<String, u32>::new();
    recording::read(fs::File::open(fixture(FILE)).unwrap(), |record| {
        let event = format!("{:?}", record.event);
        *counts
            .entry(event.split('(').next().unwrap().to_owned())
            .or_default() += 1;
    })
    .unwrap();
    let expected = [
        ("Allocation", 327),
        ("AllocationsFreed", 74),
        ("CodeCreated", 195),
        ("Collection", 374),
        ("CpuTime", 55),
        ("Deoptimized", 1),
        ("Function", 154),
        ("HeapSize", 374),
        ("IcChanged", 47),
        ("Library", 6),
        ("Mark", 2),
        ("ModuleLoaded", 1),
        ("NativeSymbol", 186),
        ("RunEnded", 1),
        ("RunStarted", 1),
        ("Script", 88),
        ("ShapeChanged", 52),
        ("SourceMap", 1),
        ("Stall", 1),
        ("Thread", 2),
        ("ThreadEnded", 1),
        ("Tick", 554),
    ];
    assert_eq!(
        counts,
        expected
            .map(|(name, count)| (name.to_owned(), count))
            .into()
    );
}

#[test]
fn version_1_gives_its_profile() {
    let scratch = Scratch::new();
    scratch.write(RECORDING, fs::read(fixture(FILE)).unwrap());
    let json = scratch
        .run(&["report", "--json", RECORDING])
        .success()
        .stdout;
    let report = Report(json.parse().unwrap());
    assert!(report.list("notes").is_empty(), "{}", report.top());
    let ticks = ["samples", "waiting", "overhead"].map(|kind| report.number(kind));
    assert_eq!(ticks.iter().sum::<f64>(), 554.0);
    report.assert_unresolved_at_most(1.0);
    let total = report.function("totalPrice");
    assert_eq!(
        (&total["file"], &total["line"]),
        (&"/app/orders.ts".into(), &7.into())
    );
    let is_cause =
        |ic: &serde_json::Value| ic["property"] == "price" && ic["state"] == "megamorphic";
    assert!(report.list("ics").iter().any(is_cause));
    assert!(
        report
            .list("marks")
            .iter()
            .any(|mark| mark["name"] == "totals")
    );
}
