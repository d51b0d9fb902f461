//! Collections, heap sizes and sampled allocations.

use super::Project;

const MB: f64 = (1 << 20) as f64;

on!(all, collections_are_recorded_and_allocations_sampled);
fn collections_are_recorded_and_allocations_sampled(project: &Project) {
    let (_, report) = project.profile(&["--heap"], "memory.mjs");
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
        // What is made while a major collection marks survives it, though it is garbage.
        assert!(megabytes("churn", "live_bytes") < 8.0, "{all:#}");
    }
}
