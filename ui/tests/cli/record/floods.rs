//! Programs that make V8 log the same event in every turn of a loop.

use std::fs::File;

use tickscope_events::Event;
use tickscope_profiler::recording;

use super::{Project, RECORDING};

const TURNS: usize = 4_000_000;

/// It runs on for long after the flood, whose backlog an unoptimised build is slow to read.
const PROGRAM: &str = "
function scrub(session) {
  delete session.token;
  return session;
}
for (let id = 0; id < TURNS; id++) scrub({ id, token: 't', user: 'u' });

const weightOf = (item) => item.weight;
let made = 0;
const timer = setInterval(() => {
  for (let call = 0; call < 20; call++) weightOf({ ['key' + made]: 0, weight: 1 });
  if (++made === 600) clearInterval(timer);
}, 10);
";

on!(nodes, a_flood_is_thinned_out_while_it_lasts);
fn a_flood_is_thinned_out_while_it_lasts(project: &Project) {
    project.write("flood.js", PROGRAM.replace("TURNS", &TURNS.to_string()));
    let (_, report) = project.profile(&[], "flood.js");
    assert!(report.top().contains("so often that they were sampled"));
    assert_eq!(report.list("findings")[0]["kind"], "dictionary-object");

    let (mut changes, mut late_keys) = (0, 0);
    let file = File::open(project.path(RECORDING)).unwrap();
    recording::read(file, |record| {
        if let Event::ShapeChanged(change) = record.event {
            changes += 1;
            let number = change.name.strip_prefix("key").map(str::parse);
            late_keys += usize::from(matches!(number, Some(Ok(590_u32..))));
        }
    })
    .unwrap();
    assert!(changes < TURNS / 4, "{changes} changes were logged");
    assert!(late_keys >= 10, "only {late_keys} came after the flood");
}
