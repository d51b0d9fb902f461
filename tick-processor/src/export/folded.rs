//! Folded stacks, for inferno, `flamegraph.pl` and anything else that takes `outer;inner 12`.

use std::io::{self, Write};

use super::simplify::{Keep, check_spelled_size, simplify};
use crate::Selection;
use crate::frame_label::{escape_folded, label};
use crate::profile::*;

pub(super) fn write(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let keep = Keep {
        threads_as_roots: true,
        ..Keep::default()
    };
    let profile = &simplify(profile, keep);
    let selection = Selection::all(profile);
    check_spelled_size(profile, selection.weighted_stacks().map(|(stack, _)| stack))?;
    let labels: Table<FunctionId, String> = (profile.functions.ids())
        .map(|function| escape_folded(&label(profile, function)))
        .collect();

    if profile.meta.unit != Unit::Samples {
        writeln!(out, "# unit: {}", profile.meta.unit.label())?;
    }
    let mut names: Vec<&str> = Vec::new();
    for (stack, weight) in selection.weighted_stacks() {
        names.clear();
        names.extend(profile.walk(stack).map(|frame| &*labels[frame.function]));
        names.reverse();
        writeln!(out, "{} {weight}", names.join(";"))?;
    }
    Ok(())
}
