//! Collections, heap sizes and sampled allocations.

use super::Project;
use crate::support::Outcome;

const MB: f64 = (1 << 20) as f64;

on!(all, collections_are_recorded_and_allocations_sampled);
fn collections_are_recorded_and_allocations_sampled(project: &Project) {
    // What is made while a major collection marks survives it, and a busy machine marks for long.
    let program: &[&str] = match project.is_deno() {
        true => &["memory.mjs"],
        false => &["--no-incremental-marking", "memory.mjs"],
    };
    Outcome::of(&mut project.profiling(&["--heap"], program)).success();
    let report = project.report(&[]);
    let gc = &report.0["gc"];
    assert!(gc["collections"].as_f64().unwrap() >= 5.0, "{gc}");
    assert!(gc["max_pause_ms"].as_f64().unwrap() > 0.0, "{gc}");
    assert!(gc["peak_heap_bytes"].as_f64().unwrap() > 16.0 * MB, "{gc}");

    let megabytes = |function: &str, measure: &str| -> f64 {
        let rows = report
            .list("allocations")
            .iter()
            .filter(|row| row["function"] == function);
        rows.map(|row| row[measure].as_f64().unwrap() / MB).sum()
    };
    let all = &report.0["allocations"];
    assert!(
        (250.0..600.0).contains(&megabytes("churn", "allocated_bytes")),
        "{all:#}"
    );
    if !project.is_deno() {
        assert!(
            (8.0..28.0).contains(&megabytes("keep", "live_bytes")),
            "{all:#}"
        );
        assert!(megabytes("churn", "live_bytes") < 8.0, "{all:#}");
    }
}
