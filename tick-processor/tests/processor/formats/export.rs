//! What the exports that are not read back hold.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use tickscope_tick_processor::diff::Diff;
use tickscope_tick_processor::export::{AtomicFile, svg};
use tickscope_tick_processor::report;
use tickscope_tick_processor::text::printable;

use super::*;

pub(super) struct Drawn {
    pub(super) title: String,
    pub(super) width: Weight,
    fill: String,
}

/// The frames of an SVG, which must be well-formed.
pub(super) fn frames(svg: &[u8]) -> Vec<Drawn> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let text = std::str::from_utf8(svg).unwrap();
    let document = roxmltree::Document::parse_with_options(text, options).unwrap();
    let scripts = document.descendants().filter(|n| n.has_tag_name("script"));
    assert_eq!(scripts.count(), 1);
    let titles = document.descendants().filter(|n| n.has_tag_name("title"));
    let drawn = titles.map(|title| {
        let rect = title.next_sibling_element().unwrap();
        let width = rect.attributes().find(|a| a.name() == "w").unwrap();
        Drawn {
            title: title.text().unwrap().to_owned(),
            width: width.value().parse().unwrap(),
            fill: rect.attribute("fill").unwrap().to_owned(),
        }
    });
    drawn.collect()
}

fn find<'a>(frames: &'a [Drawn], start: &str) -> &'a Drawn {
    let frame = frames.iter().find(|frame| frame.title.starts_with(start));
    frame.unwrap_or_else(|| panic!("no frame starts with {start:?}"))
}

fn hostile() -> Profile {
    let samples = HOSTILE_NAMES.map(|name| (0, vec![name], 3.0));
    let mut profile = profile_of(Unit::Samples, &samples);
    profile.notes.push("<img src=x>".to_owned());
    profile.findings = Some(vec![Finding {
        kind: FindingKind::Megamorphic,
        cause: profile.site_of(FunctionId::from_index(0)),
        payers: Vec::new(),
        cost: 3.0,
        estimated: false,
        message: "`a<b` in <img src=x>".to_owned(),
        evidence: vec!["one ` <img src=x>".to_owned()],
        fix: "``<img src=x>``".to_owned(),
        shapes: Vec::new(),
    }]);
    profile
}

#[test]
fn the_svg_keeps_every_name_whole() {
    let frames = frames(&written(&hostile(), Format::Svg));
    assert_eq!(frames.len(), HOSTILE_NAMES.len() + 1);
    for name in HOSTILE_NAMES {
        let shown = printable(name).replace('\u{ffff}', "\u{fffd}");
        assert_eq!(find(&frames, &format!("{shown} ")).width, 3.0);
    }
}

#[test]
fn the_svg_shows_tiers_in_colour_and_in_words() {
    let frames = frames(&written(&open(fixture("shop.perf.txt")), Format::Svg));
    let main = find(&frames, "main shop.js:1 [interpreted] (9 samples, 90.00%)");
    let parse = find(&frames, "parse shop.js:12 [optimized] (5 samples");
    assert_ne!(main.fill, parse.fill);
    assert_eq!(find(&frames, "lex").fill, parse.fill);
}

#[test]
fn the_svg_keeps_threads_and_namesakes_apart() {
    let threads = frames(&written(
        &open(fixture("shop.speedscope.json")),
        Format::Svg,
    ));
    assert_eq!(find(&threads, "(thread worker)").width, 5.0);
    let namesakes = open("f (a/index.js:1) 1\nf (b/index.js:1) 1\n");
    assert_eq!(frames(&written(&namesakes, Format::Svg)).len(), 3);
}

#[test]
fn frames_too_narrow_to_draw_still_count() {
    let frames = frames(&written(&open("a 50000\na;b 1\nc 1\n"), Format::Svg));
    assert_eq!(find(&frames, "all").width, 50002.0);
    assert_eq!(find(&frames, "a ").width, 50001.0);
}

#[test]
fn the_differential_svg_is_red_for_growth_and_blue_for_a_fall() {
    let before = open("main;up 10\nmain;down 30\nmain;same 10\nmain;same;gone 10\n");
    let after = open("main;up 30\nmain;down 10\nmain;same 10\n");
    let mut file = Vec::new();
    svg::write_differential(&Diff::new(&before, &after).unwrap(), "", &mut file).unwrap();
    let frames = frames(&file);
    assert!(
        find(&frames, "up (30 samples, 60.00%; +40.00%)")
            .fill
            .starts_with("rgb(255,")
    );
    assert!(
        find(&frames, "down (10 samples, 20.00%; -40.00%)")
            .fill
            .ends_with(",255)")
    );
    find(&frames, "same (10 samples, 20.00%; -20.00%)");
}

#[test]
fn the_html_report_holds_findings_and_a_graph_and_only_its_own_markup() {
    let html = String::from_utf8(written(&hostile(), Format::Html)).unwrap();
    assert!(html.contains("<code>a&lt;b</code> in &lt;img src=x&gt;"));
    assert!(html.contains(r#"<svg id="frames""#));
    assert!(!html.contains("<img") && !html.contains("<script>alert"));
}

#[test]
fn markdown_keeps_names_out_of_its_syntax() {
    let mut file = Vec::new();
    report::markdown(&hostile(), &mut file).unwrap();
    let markdown = String::from_utf8(file).unwrap();
    assert!(markdown.contains(r"**megamorphic:** `a<b` in \<img src=x\>"));
    assert!(markdown.contains(r"a\|b \`c\` \*d\* @&#8288;someone \#&#8288;1 \[x\]"));
    assert_eq!(
        markdown.matches("<img").count(),
        markdown.matches(r"\<img").count()
    );
}

#[test]
fn the_firefox_profile_has_tiers_and_markers() {
    let mut profile = open(fixture("shop.perf.txt"));
    let (thread, function) = (ThreadId::from_index(0), FunctionId::from_index(0));
    profile.gc = Some(vec![GcPause {
        thread,
        start: 2_000_000,
        duration: 500_000,
        kind: GcKind::Minor,
    }]);
    profile.deopts = Some(vec![Deopt {
        trigger: None,
        time: 1_000_000,
        thread,
        site: profile.site_of(function),
        optimized_function: function,
        kind: DeoptKind::Eager,
        reason: "wrong map".into(),
    }]);
    let file: Value = serde_json::from_slice(&written(&profile, Format::Firefox)).unwrap();
    let thread = &file["threads"][0];
    let at = |table: &Value, index: &Value| table[index.as_u64().unwrap() as usize].clone();

    let frame = at(
        &thread["stackTable"]["frame"],
        &thread["samples"]["stack"][0],
    );
    let category = at(&thread["frameTable"]["category"], &frame);
    assert_eq!(
        at(&file["meta"]["categories"], &category)["name"],
        "Optimized"
    );
    assert_eq!(thread["samples"]["length"], 10);

    let (markers, strings) = (&thread["markers"], &thread["stringArray"]);
    assert_eq!(
        at(strings, &markers["data"][0]["detail"]),
        "parse shop.js:12: wrong map (eager)"
    );
    assert_eq!(at(strings, &markers["name"][1]), "GC");
    assert_eq!(markers["endTime"][1], 2.5);
}

#[test]
fn no_export_holds_source_text() {
    let mut profile = open(fixture("shop.cpuprofile"));
    for script in profile.scripts.values_mut() {
        script.source = Some("const password = 1;\n".repeat(50).into());
    }
    for format in Format::ALL {
        let mut file = written(&profile, format);
        if format == Format::Pprof {
            let mut plain = flate2::write::GzDecoder::new(Vec::new());
            plain.write_all(&file).unwrap();
            file = plain.finish().unwrap();
        }
        let text = String::from_utf8_lossy(&file);
        assert!(
            text.contains("render") && !text.contains("password"),
            "{format:?}"
        );
    }
}

#[test]
fn the_format_follows_the_extension() {
    for (name, format) in [
        ("a.SVG", Some(Format::Svg)),
        ("dir.svg/a.pb.gz", Some(Format::Pprof)),
        ("a.firefox.json.gz", Some(Format::Firefox)),
        ("speedscope.json", Some(Format::Speedscope)),
        ("a.json", None),
    ] {
        assert_eq!(Format::of_path(Path::new(name)), format, "{name}");
    }
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all_through_a_link_and_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("out"), folder.path().join("link"));
    std::fs::write(&path, "old").unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&path, &link).unwrap();

    for (commit, expected) in [(false, "old"), (true, "new")] {
        let mut file = AtomicFile::create(&link).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        if commit {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    }
    assert!(link.is_symlink());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
