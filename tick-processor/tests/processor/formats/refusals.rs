//! Bad input gets a message with its place and cause, and large input is handled up to a limit.

use tickscope_tick_processor::import::limits::{EXPANSION_ALLOWANCE, MAX_DEPTH};

use super::*;

#[test]
fn a_message_gives_the_place_and_the_cause() {
    let speedscope = fixture("shop.speedscope.json");
    let cases = [
        ("", "it is empty"),
        (
            "Dear reader,\nthis is a letter.\n",
            "it starts with \"Dear reader,",
        ),
        (r#"{"name": "app"}"#, "it is JSON, without"),
        (r#"[{"name": "app"}]"#, "holds no trace events"),
        (r#"{"snapshot": {}, "nodes": [1, 2]}"#, "a heap snapshot"),
        ("PERFILE2\0\0", "`perf script` turns into text"),
        ("a\0;\0b\0 \x001\0", "UTF-16 without a byte-order mark"),
        (
            "{\"nodes\": [\n{\"id\": 1},\n{\"id\": oops}]}",
            "line 3, column 8: expected value",
        ),
        (r#"{"nodes": [{"callFrame": {}}]}"#, "missing field `id`"),
        (
            r#"{"nodes": [{"id": 1, "#,
            "cut off before its first whole sample",
        ),
        (
            r#"{"nodes": [{"id": 1, "parent": 2}, {"id": 2, "parent": 1}]}"#,
            "node 1: it is among its own callers",
        ),
        (r#"{"nodes": [{"id": 1, "children": [1]}]}"#, "cycle"),
        (
            r#"{"nodes": [{"id": 1, "children": [2]}, {"id": 2, "children": [3]}, {"id": 3, "children": [2]}]}"#,
            "node 2: both node 1 and node 3",
        ),
        (
            r#"{"nodes": [{"id": 1}, {"id": 1, "callFrame": {"url": "a"}}]}"#,
            "node 1: two different nodes",
        ),
        ("a 1\nb -2\n", "line 2: the weight -2 is negative"),
        (
            "a 1\nb 1e300\n",
            "line 2: the weight 1e300 is past the limit",
        ),
        ("a 1\nb 1,234\n", "line 2: the count 1,234 is ambiguous"),
        ("a 1,5\nb 2,25\n", "line 1: the count 1,5 is ambiguous"),
        (
            &speedscope.replace("[0,3]", "[0,9]"),
            "profile 2, sample 2: `shared.frames` has no frame 9",
        ),
        (
            &speedscope.replace("[1,4,2]", "[1]"),
            "there are 1 for 3 samples",
        ),
        (
            &speedscope.replace(r#""C","frame":2"#, r#""C","frame":0"#),
            "profile 1, event 4: it closes frame 0",
        ),
    ];
    for (file, words) in cases {
        let message = refusal(file);
        assert!(message.contains(words), "{file}\ngave: {message}");
    }
}

#[test]
fn damaged_binary_files_say_so() {
    let mut compressed = gzip(fixture("shop.folded"));
    let checksum = compressed.len() - 6;
    compressed[checksum] ^= 1;
    assert!(refusal(compressed).contains("gzip data is damaged"));

    let pprof = written(&open(fixture("shop.folded")), Format::Pprof);
    assert!(refusal(&pprof[..pprof.len() - 30]).contains("cut off"));
}

#[test]
fn gzip_that_expands_too_far_is_refused() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    let comment = format!("# {}\n", " ".repeat(1 << 20));
    std::io::Write::write_all(&mut encoder, comment.as_bytes()).unwrap();
    let members = (EXPANSION_ALLOWANCE >> 20) as usize + 2;
    let file = [gzip("a 1\n"), encoder.finish().unwrap().repeat(members)].concat();
    assert!(refusal(file).contains("decompress it first"));
}

fn nested(depth: usize) -> String {
    let open = r#"{"functionName":"f","children":["#.repeat(depth - 1);
    let close = "]}".repeat(depth - 1);
    format!(r#"{{"head":{open}{{"functionName":"f","hitCount":1}}{close}}}"#)
}

fn depth(profile: &Profile) -> usize {
    profile.walk(profile.samples[0].stack).count()
}

#[test]
fn a_stack_of_a_hundred_thousand_frames_opens_and_exports() {
    let profile = open(nested(100_000));
    assert_eq!(depth(&profile), 100_000);
    for format in Format::ALL {
        let file = written(&profile, format);
        match format {
            Format::Svg | Format::Html => {
                assert!(
                    String::from_utf8(file)
                        .unwrap()
                        .contains("(deeper frames) (1 samples")
                );
            }
            Format::Firefox => assert!(file.len() > 100_000),
            _ => assert_eq!(depth(&open(file)), 100_000, "{format:?}"),
        }
    }
}

#[test]
fn a_stack_past_the_limit_is_refused() {
    for file in [
        nested(MAX_DEPTH + 2),
        format!("{}f 1\n", "f;".repeat(MAX_DEPTH)),
    ] {
        assert!(refusal(file).contains("deeper than the limit"));
    }
}

#[test]
fn a_fault_at_the_bottom_of_a_deep_tree_is_reported() {
    let file = nested(100_000);
    let bottom = file.find("\"hitCount\"").unwrap();
    assert!(refusal(&file[..bottom]).contains("cut off"));
    assert!(refusal(file.replace(":1}", ":[]}")).contains(&format!("column {}", bottom + 12)));
}

#[test]
fn deep_nesting_elsewhere_in_json_is_skipped_without_recursion() {
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let event = format!(r#"[{{"ph":"X","name":"a","ts":0,"dur":1,"args":{{"name":{deep}}}}}]"#);
    assert_eq!(stacks(&open(event)), expect(&[("a", 1e3)]));
}
