//! Changes to what optimised code takes for granted: prototypes and global properties. They make no
//! new shape, so no event names their line.

use rustc_hash::FxHashSet;

use super::context::{Context, quoted};
use super::{Draft, costs};
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax;
use crate::text::count;

/// V8 soon stops relying on a property that keeps changing, so there are never many.
const FEWEST_DEOPTS: usize = 4;
/// The lines would take part of this time anyway.
const LEAST_SHARE: f64 = 0.4;

const GLOBAL_DELETES: [&str; 2] = ["delete globalThis.", "delete global."];

fn is_cause_of(deopt: &Deopt) -> bool {
    deopt.reason.contains("depend") && !deopt.reason.contains("tenuring")
}

/// The line that keeps changing a prototype.
pub(super) fn prototype_changer(context: &Context) -> Option<Site> {
    context.hottest_line(
        &[".prototype", "__proto__", "setPrototypeOf("],
        |site, code| {
            // Only code that has run several times has inline caches.
            let mut ics = context.ics_in(site.function).iter();
            let target = code.split_once(" = ").unwrap_or_default().0;
            (target.contains(".prototype")
                || target.contains("__proto__")
                || code.contains("setPrototypeOf(")
                || (code.contains(".prototype") && code.contains("Object.")))
                && ics.any(|ic| ic.site.line == site.line)
        },
    )
}

/// The global property that a line deletes.
fn unsettled(code: &str) -> Option<&str> {
    let mut rests = GLOBAL_DELETES.into_iter();
    rests.find_map(|start| Some(leading_identifier(code.split_once(start)?.1)))
}

/// A global that comes and goes first costs its readers their code, and is then read the slow way.
pub(super) fn unsettled_global(context: &Context) -> Option<Draft> {
    let deopts = context.profile.deopts.iter().flatten();
    let deopts =
        deopts.filter(|deopt| is_cause_of(deopt) && context.profile.is_own(deopt.site.function));
    let times = deopts.clone().count();
    if times < FEWEST_DEOPTS {
        return None;
    }
    let victims: FxHashSet<_> = deopts.map(|deopt| deopt.site.function).collect();
    let theirs = victims.iter().flat_map(|&id| context.costs.of(id));
    if !context.is_at_least(costs::weight(theirs), LEAST_SHARE) {
        return None;
    }
    let deleting = context.lines_near(&GLOBAL_DELETES);
    let (cause, name) = deleting
        .iter()
        .find_map(|(site, code)| Some((*site, unsettled(code)?)))?;
    let lines = context.lines_near(&[name]);
    let readers = lines
        .iter()
        .filter(|(site, code)| syntax::has_word(code, name) && victims.contains(&site.function));
    let spots = readers.flat_map(|(site, _)| {
        let spots = context.costs.of(site.function).iter();
        spots.filter(|spot| spot.site.line == site.line && spot.is_optimized())
    });
    let summary = format!(
        "the code that reads the global {} cannot rely on it, because {} keeps deleting it.",
        quoted(name),
        context.name(cause)
    );
    let fix = "Pass the value as an argument, or keep it in a variable or in a field of one lasting object.";
    let mut draft = Draft::new(FindingKind::DeoptLoop, cause, summary, fix);
    draft.evidence.push(format!(
        "Optimised code was thrown away {}. The cost is all the time of the lines that read it.",
        count(times as u64, "time", "times")
    ));
    draft.payers = costs::payers(spots);
    draft.estimated = true;
    context
        .is_at_least(draft.cost(), LEAST_SHARE)
        .then_some(draft)
}
