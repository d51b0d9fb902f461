//! Importers and exporters. The `shop` fixtures all describe the same run.

mod as_saved;
mod export;
mod import;
mod refusals;
mod round_trip;

use std::collections::BTreeMap;

use tickscope_tick_processor::export::Format;
use tickscope_tick_processor::profile::*;

type Stacks = BTreeMap<Vec<String>, Weight>;

fn fixture(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/formats");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

#[track_caller]
fn open(bytes: impl AsRef<[u8]>) -> Profile {
    tickscope_tick_processor::import::read("file", bytes.as_ref()).unwrap()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let outcome = tickscope_tick_processor::import::read("file", bytes.as_ref());
    outcome
        .map(|profile| profile.notes)
        .unwrap_err()
        .to_string()
}

#[track_caller]
fn written(profile: &Profile, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    tickscope_tick_processor::export::write(profile, format, "title", &mut bytes).unwrap();
    bytes
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The weight of each stack of names, outermost first.
fn stacks(profile: &Profile) -> Stacks {
    let mut stacks = Stacks::new();
    for sample in &profile.samples {
        let name = |frame: &Frame| profile.functions[frame.function].name.to_string();
        let mut names: Vec<_> = profile.walk(sample.stack).map(name).collect();
        names.reverse();
        *stacks.entry(names).or_default() += sample.weight;
    }
    stacks
}

fn expect(entries: &[(&str, Weight)]) -> Stacks {
    let names = |path: &str| path.split(';').map(str::to_owned).collect();
    entries.iter().map(|&(path, n)| (names(path), n)).collect()
}

/// A profile of stacks of names, each with a thread and a weight.
fn profile_of<Name: AsRef<str>>(unit: Unit, samples: &[(usize, Vec<Name>, Weight)]) -> Profile {
    let mut builder = ProfileBuilder::new();
    builder.profile.meta.unit = unit;
    for number in 0..=samples.iter().map(|sample| sample.0).max().unwrap() {
        builder.profile.threads.push(Thread {
            name: format!("worker; {number}"),
            ..Thread::default()
        });
    }
    let script = builder.script("/my app (old)/a.js");
    for (thread, names, weight) in samples {
        let frames = names.iter().map(|name| {
            let length = name.as_ref().len() as u32;
            let located = length.is_multiple_of(2);
            let function = builder.function(Function {
                script: located.then_some(script),
                line: located.then_some(length + 1),
                column: located.then_some(7),
                ..Function::named(name.as_ref(), FunctionKind::JavaScript)
            });
            builder.frame(Frame::of(function))
        });
        let frames: Vec<_> = frames.collect();
        let stack = builder.stack_of(frames).unwrap();
        builder.profile.samples.push(Sample {
            time: 0,
            weight: *weight,
            stack,
            thread: ThreadId::from_index(*thread),
        });
    }
    builder.finish()
}

const HOSTILE_NAMES: [&str; 16] = [
    "a;b, c",
    "<script>alert(1)</script>",
    "]]><!-- --> &nbsp; \"'",
    "line\nbreak\r\ttab\u{1b}[31m\0",
    "\u{ffff}\u{202e}",
    "ends in 12",
    "# comment",
    "#private",
    "// comment",
    " padded ",
    "--",
    "kernel_[k]",
    "back\\x3Bslash\\",
    "{\"json\": 1",
    "漢字 😀",
    "a|b `c` *d* @someone #1 [x](https://example.com)",
];
