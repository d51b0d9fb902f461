//! The add-on gathers the lines of V8's log.

use std::fs::File;

use tickscope_events::Event;
use tickscope_profiler::recording;

use super::{Project, RECORDING};

const SHAPES: usize = 1000;

/// Prints how many writes its thread made, and is killed without having logged anything more.
const PROGRAM: &str = "
const fs = require('node:fs');
const writes = () => Number(/syscw: (\\d+)/.exec(fs.readFileSync('/proc/thread-self/io', 'utf8'))[1]);
const sleep = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
const before = writes();
for (let key = 0; key < SHAPES; key++) ({})[`key${key}`] = key;
fs.writeSync(1, String(writes() - before));
process.kill(process.pid, 0);
sleep(1);
({}).lastKey = 1;
sleep(1000);
process.kill(process.pid, 'SIGKILL');
";

on!(nodes, shapes_are_logged_in_few_writes_and_survive_a_kill);
fn shapes_are_logged_in_few_writes_and_survive_a_kill(project: &Project) {
    project.write("shapes.js", PROGRAM.replace("SHAPES", &SHAPES.to_string()));
    for options in [&[][..], &["--native"]] {
        let output = project.profiling(options, &["shapes.js"]).output().unwrap();
        let writes: usize = String::from_utf8(output.stdout).unwrap().parse().unwrap();
        assert!(writes < SHAPES / 2, "{writes} writes with {options:?}");

        let mut added = Vec::new();
        let file = File::open(project.path(RECORDING)).unwrap();
        recording::read(file, |record| match record.event {
            Event::ShapeChanged(change) => added.push(change.name),
            Event::Lost(lost) => assert_eq!(lost.unknown, 0),
            _ => {}
        })
        .unwrap();
        assert!(added.iter().any(|name| name == "key0"));
        assert!(added.iter().any(|name| name == "lastKey"));
    }
}
