//! What every target does with a profile that opened.

use std::io;

use tickscope_tick_processor::export::{self, Format};
use tickscope_tick_processor::{Profile, Selection, report};

/// Checks that the totals agree, then reports the profile and writes it in one format. The
/// input's length picks the format, which keeps each run short and repeatable.
pub fn exercise(profile: &Profile, input: &[u8]) {
    let selection = Selection::all(profile);
    let total = selection.total();
    let rows = selection.functions(profile);
    let sum: f64 = rows.iter().map(|row| row.self_weight).sum();
    assert!((sum - total).abs() <= total * 1e-9, "{sum} of {total}");

    report::text(profile, &mut io::sink()).expect("a sink takes any report");
    report::json(profile, &mut io::sink()).expect("a sink takes any report");
    let format = Format::ALL[input.len() % Format::ALL.len()];
    // A format may refuse a profile, such as one without samples.
    let _ = export::write(profile, format, "fuzz", &mut io::sink());
}
