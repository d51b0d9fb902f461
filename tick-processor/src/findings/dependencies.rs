//! Changes to what optimised code takes for granted: prototypes and global properties. They make no
//! new shape, so no event names their line.

use std::collections::BTreeSet;

use super::context::{Context, quoted};
use super::costs::{self, Doing};
use super::{Draft, heaviest};
use crate::builtins::Work;
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax;
use crate::text::count;

/// V8 soon stops relying on a property that keeps changing, so there are never many.
const FEWEST_DEOPTS: usize = 4;
/// The lines would take part of this time anyway.
const LEAST_SHARE: f64 = 0.4;
const LEAST_SHARE_OF_LOOKUPS: f64 = 0.15;

pub(super) const FIX: &str = "Finish setting up prototypes and shared objects before the hot code runs, and keep what varies in ordinary variables or fields.";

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

/// Code that can no longer rely on a prototype looks up each inherited property as it runs.
pub(super) fn unsettled_prototype(context: &Context) -> Option<Draft> {
    let (victims, times) = victims(context)?;
    let lookup = Doing::Helper(Work::Cache {
        access: Access::Load,
        megamorphic: false,
    });
    let spots = victims.iter().flat_map(|&id| context.costs.of(id));
    let payers = costs::payers(spots.filter(|spot| spot.is_optimized() && spot.doing == lookup));
    let (payer, _) = heaviest(payers.iter().copied())?;
    if !context.is_at_least(
        payers.iter().map(|payer| payer.1).sum(),
        LEAST_SHARE_OF_LOOKUPS,
    ) {
        return None;
    }
    let cause = prototype_changer(context)?;
    let summary = format!(
        "{} has to look up what its objects inherit, because {} keeps changing a prototype.",
        context.name(payer),
        context.name_after(payer, cause)
    );
    let mut draft = Draft::new(FindingKind::DeoptLoop, cause, summary, FIX);
    draft.evidence.push(format!(
        "Optimised code was thrown away {}, and its replacement calls the inline caches.",
        count(times as u64, "time", "times")
    ));
    draft.payers = payers;
    Some(draft)
}

/// The user's functions that lost their code to such changes, and how often, if it was often.
fn victims(context: &Context) -> Option<(BTreeSet<FunctionId>, usize)> {
    let deopts = context.profile.deopts.iter().flatten();
    let deopts =
        deopts.filter(|deopt| is_cause_of(deopt) && context.profile.is_own(deopt.site.function));
    let times = deopts.clone().count();
    (times >= FEWEST_DEOPTS).then(|| (deopts.map(|deopt| deopt.site.function).collect(), times))
}

/// The global property that a line deletes.
fn unsettled(code: &str) -> Option<&str> {
    let mut rests = GLOBAL_DELETES.into_iter();
    rests.find_map(|start| Some(leading_identifier(code.split_once(start)?.1)))
}

/// A global that comes and goes first costs its readers their code, and is then read the slow way.
pub(super) fn unsettled_global(context: &Context) -> Option<Draft> {
    let (victims, times) = victims(context)?;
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
