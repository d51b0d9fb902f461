//! A file as people really save it gives the same result as a clean one.

use super::*;

const FILES: [&str; 8] = [
    "shop.cpuprofile",
    "shop.head.cpuprofile",
    "shop.heapprofile",
    "shop.trace.json",
    "shop.hermes.json",
    "shop.speedscope.json",
    "shop.folded",
    "shop.perf.txt",
];

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn encodings_line_ends_and_layout_change_nothing() {
    for name in FILES {
        let clean = fixture(name).replace("lex", "léx😀");
        let crlf = clean.replace('\n', "\r\n");
        let laid_out = match serde_json::from_str::<serde_json::Value>(&clean) {
            Ok(json) => {
                let commented = format!("{json:#}").replace(",\n", ",\n  // a note\n");
                format!("\n# saved at 12\n```json\n{commented}\n```\n")
            }
            Err(_) => format!(
                "# saved at 12\n\n{}",
                clean.replace('\n', " \n// note 1\n\n")
            ),
        };
        let (front, back) = clean.as_bytes().split_at(clean.len() / 2);
        let variants = [
            ("CRLF", crlf.clone().into_bytes()),
            ("CR", clean.replace('\n', "\r").into_bytes()),
            ("BOM", format!("\u{feff}{clean}").into_bytes()),
            ("UTF-16LE", utf16(&crlf, u16::to_le_bytes)),
            ("UTF-16BE", utf16(&clean, u16::to_be_bytes)),
            ("gzip", gzip(utf16(&crlf, u16::to_le_bytes))),
            ("two gzip members", [gzip(front), gzip(back)].concat()),
            ("no last line end", clean.trim_end().into()),
            ("laid out", laid_out.into_bytes()),
        ];
        let expected = open(&clean);
        for (variant, bytes) in variants {
            let profile = open(bytes);
            assert_eq!(stacks(&profile), stacks(&expected), "{name} with {variant}");
            assert_eq!(profile.notes, [""; 0], "{name} with {variant}");
        }
    }
}

#[test]
fn a_cut_anywhere_never_invents_weight() {
    for name in FILES {
        let file = fixture(name);
        let total = |profile: &Profile| stacks(profile).values().sum::<Weight>();
        let whole = total(&open(&file));
        // Cut within its time, perf's first line is a valid folded stack.
        let first = file.find(" cpu-clock").unwrap_or(0);
        let cuts = (first..file.len()).map(|cut| &file.as_bytes()[..cut]);
        let opened = cuts.filter_map(|cut| tickscope_tick_processor::import::read("", cut).ok());
        let totals: Vec<_> = opened.map(|profile| total(&profile)).collect();
        // Hermes names its frames last, and until then even idle samples are unresolved.
        let most = whole + if name.contains("hermes") { 2.0 } else { 0.0 };
        assert!(totals.iter().all(|&total| total <= most), "{name}");
        assert!(totals.len() > file.len() / 4, "{name}");
    }
}

#[test]
fn a_cpuprofile_cut_after_its_nodes_keeps_every_count() {
    let file = fixture("shop.cpuprofile");
    for cut in file.find("\"startTime").unwrap()..file.len() - 1 {
        let profile = open(&file[..cut]);
        assert_eq!(stacks(&profile), stacks(&open(&file)), "{}", &file[..cut]);
        assert!(profile.notes[0].contains("cut off"));
    }
}

#[test]
fn a_cut_off_last_line_or_gzip_stream_gets_a_note() {
    let compressed = gzip("a;b 3\n");
    for file in [b"a;b 3\na;c", &compressed[..compressed.len() - 4]] {
        let profile = open(file);
        assert_eq!(stacks(&profile), expect(&[("a;b", 3.0)]));
        assert!(profile.notes[0].contains("cut off"));
    }
}
