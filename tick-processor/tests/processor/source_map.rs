//! Minified code under its original names.

use tickscope_events::{Event, SourceMap};
use tickscope_tick_processor::Profile;

use crate::story::{SCRIPT, Story, last_stack};

fn minified(map: &str) -> Profile {
    let mut story = Story::new("function n(t){return t.w}");
    story.tell(Event::SourceMap(SourceMap {
        script: SCRIPT,
        path: "/app/dist/main.js.map".to_owned(),
        json: map.to_owned(),
    }));
    story.optimized(0x1000, "n", &["return"]);
    story.ticks(1, &[0x1001]);
    story.deopt(0x1000, "return", "wrong map");
    story.end()
}

#[test]
fn names_files_and_lines_are_the_originals() {
    // Columns 0, 9 and 14 come from 1:0, 1:9 (named) and 2:2.
    let profile = minified(
        r#"{"version": 3, "sources": ["../src/box.ts"], "names": ["width"], "mappings": "AACA,SAASA,KACP",
            "sourcesContent": ["// A box.\nfunction width(box: Box) {\n  return box.w;\n}"]}"#,
    );
    assert_eq!(last_stack(&profile), ["width:3"]);
    let deopt = profile.deopts.as_ref().unwrap()[0].site;
    assert_eq!(profile.location(deopt).unwrap(), "box.ts:3");
    let script = profile.script_of(deopt.function).unwrap();
    assert_eq!(&*script.path, "/app/src/box.ts");
    assert_eq!(script.line(3), Some("  return box.w;"));
}

#[test]
fn a_broken_map_costs_only_the_mapping() {
    for map in [
        "{",
        r#"{"version": 3, "sources": [], "names": [], "mappings": "!!"}"#,
    ] {
        let profile = minified(map);
        assert_eq!(last_stack(&profile), ["n:1"]);
        assert!(
            profile.notes[0].contains("source map"),
            "{:?}",
            profile.notes
        );
    }
}
