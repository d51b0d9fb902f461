//! Objects that keep their properties in a hash table.

use super::access::SlowAccess;
use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, heaviest};
use crate::builtins::Work;
use crate::profile::*;
use crate::syntax;

const AVOID_DELETE: &str = "Set the property to `undefined` or `null` instead of deleting it, or build the object without it. If keys come and go, use a `Map`.";
/// Searching the source for a cause is not worth it for less.
const LEAST_SEARCHED_SHARE: f64 = 0.01;

/// The step by which the program made a shape a dictionary. Prototypes pass through that state on
/// their way to being fast.
pub(super) fn step_of(context: &Context, shape: ShapeId) -> Option<ShapeId> {
    let shapes = &context.profile.shapes;
    let ancestors = std::iter::successors(Some(shape), |&id| shapes[id].parent);
    let is_the_programs = |shape: &Shape| match &shape.change {
        ShapeChange::Dictionary { reason, deleted } => {
            !reason.contains("Prototype") && (*deleted || shape.made_at.is_some())
        }
        _ => false,
    };
    ancestors
        .take_while(|&id| shapes[id].dictionary)
        .filter(|&id| is_the_programs(&shapes[id]))
        .last()
}

/// Objects that a step on record made into dictionaries.
pub(super) fn changed(context: &Context, access: &SlowAccess, step: ShapeId) -> Option<Draft> {
    let shape = &context.profile.shapes[step];
    let (deed, fix) = match &shape.change {
        ShapeChange::Dictionary {
            deleted: false,
            reason,
        } if reason.to_lowercase().contains("many") => (
            "adds so many properties to them".to_owned(),
            "Create the properties together in a literal or constructor, or keep them in a `Map`.",
        ),
        ShapeChange::Dictionary {
            deleted: false,
            reason,
        } => (
            format!("redefines their properties ({reason})"),
            "Define each property once, in the constructor, with accessors on the prototype.",
        ),
        _ => {
            let cause = deleting_line(context, access, shape.made_at)?;
            return Some(draft(
                context,
                access,
                cause,
                "uses `delete` on them",
                AVOID_DELETE,
            ));
        }
    };
    let cause = context.placed(shape.made_at?);
    Some(draft(context, access, cause, &deed, fix))
}

/// V8 may name the caller of a function that it inlined, and names nothing for a library function.
fn deleting_line(context: &Context, access: &SlowAccess, stated: Option<Site>) -> Option<Site> {
    let stated = stated.map(|site| context.pinned(site, deletes));
    let is_right = stated.is_some_and(|site| deletes(context.text_of_line(site)));
    if is_right || !context.is_at_least(access.cost, LEAST_SEARCHED_SHARE) {
        return stated;
    }
    match stated {
        Some(site) => {
            let callees = || syntax::callees(context.text_of_line(site));
            let lines = context.lines_near(&["delete"]);
            let in_callee = lines.iter().find(|(line, code)| {
                let name = &*context.profile.functions[line.function].name;
                deletes(code) && callees().any(|callee| callee == name)
            });
            // Optimised code may give the first line of the loop.
            let mut body = context.body(site.function);
            let nearby = || body.find(|line| deletes(line.1)).map(|line| line.0);
            in_callee.map(|line| line.0).or_else(nearby).or(stated)
        }
        None => context.hottest_line(&["delete"], |_, code| deletes(code)),
    }
}

fn deletes(code: &str) -> bool {
    code.contains("Reflect.deleteProperty(")
        || syntax::occurrences(code, "delete")
            .any(|at| !code[..at].ends_with('.') && !code[at..].starts_with("delete("))
}

/// Objects without a prototype are dictionaries from the start, so no step is on record.
pub(super) fn born(context: &Context, access: &SlowAccess) -> Option<Draft> {
    if !context.is_at_least(access.cost, LEAST_SEARCHED_SHARE) {
        return None;
    }
    let makers = ["Object.create(null", "__proto__: null"];
    let stores_same_name = |site: Site| {
        let mut ics = context.ics_in(site.function).iter();
        ics.any(|ic| ic.access == Access::Store && ic.property == access.ic.property)
    };
    let cause = context
        .hottest_line(&makers, |site, _| stores_same_name(site))
        .or_else(|| context.hottest_call(&makers))?;
    let fix = "Make records with a literal or a class. Keep `Object.create(null)` for tables whose keys are data.";
    let deed = "makes them without a prototype";
    Some(draft(context, access, cause, deed, fix))
}

fn draft(context: &Context, access: &SlowAccess, cause: Site, deed: &str, fix: &str) -> Draft {
    let payer = access.ic.site;
    let summary = format!(
        "{} {} on objects that have become hash tables, because {} {deed}.",
        context.name(payer),
        access.action(),
        context.name_after(payer, cause)
    );
    let mut draft = Draft::new(FindingKind::DictionaryObject, cause, summary, fix);
    draft.evidence.push("The inline cache met a dictionary shape, so each access searches for the name instead of reading a fixed offset.".to_owned());
    draft.shapes = access.ic.shapes.clone();
    access.charge(draft)
}

/// The time inside `delete` itself.
pub(super) fn slow_deletes(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let deleting = spots.iter().filter(|spot| {
        matches!(
            spot.doing,
            Doing::Helper(Work::Other | Work::Unnamed | Work::Allocation)
        ) && deletes(context.code(spot.site).statement())
    });
    let payers = costs::payers(deleting);
    let (cause, _) = heaviest(payers.iter().copied())?;
    let summary = format!(
        "{} spends it in `delete`, which rebuilds each object as a hash table.",
        context.name(cause)
    );
    let mut draft = Draft::new(FindingKind::DictionaryObject, cause, summary, AVOID_DELETE);
    draft.evidence.push(
        "The samples on this line are inside the engine's runtime, not in compiled code."
            .to_owned(),
    );
    draft.payers = payers;
    Some(draft)
}
