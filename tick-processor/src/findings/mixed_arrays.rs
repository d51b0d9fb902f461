//! Finds the line that made an array of numbers into an array of any values.
//!
//! V8 logs no such change, and code that runs once has no inline caches. So each line that puts
//! something else in an array is a suspect, and the clues are added up.

use super::context::Context;
use super::{Draft, arrays, costs};
use crate::profile::*;
use crate::syntax;

/// Less than this fits any array of names or flags.
const FEWEST_CLUES: u32 = 2;
/// More clues than any guess can have.
const CERTAIN: u32 = 8;
/// Without garbage to show for it, one store must stand out.
const LEAST_STORE_SHARE: f64 = 0.35;

pub(super) const FIX: &str = "Keep only numbers in the array, with `NaN` for a missing one, or use a `Float64Array`. An array never changes back.";

pub(super) fn is_general(kind: ElementsKind) -> bool {
    matches!(kind, ElementsKind::Packed | ElementsKind::Holey)
}

fn is_double(kind: ElementsKind) -> bool {
    matches!(kind, ElementsKind::PackedDouble | ElementsKind::HoleyDouble)
}

/// An engine that boxes nothing still tests each value that it reads from such an array, or stores.
pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    let Some(cause) = reported(context) else {
        return;
    };
    let changer = context.code_of(cause.function);
    for (function, spots) in context.costs.by_function() {
        for ic in context.ics_in(function) {
            let storing = costs::at(spots, ic.site).iter();
            let payers = costs::payers(storing.filter(|spot| spot.is_optimized()));
            let cost = payers.iter().map(|payer| payer.1).sum();
            if ic.access != Access::KeyedStore || !context.is_at_least(cost, LEAST_STORE_SHARE) {
                continue;
            }
            let code = context.code(ic.site);
            let is_changed = |name| syntax::has_word(changer, name);
            if !syntax::calculates(code.stored()) || !code.indexed().is_some_and(is_changed) {
                continue;
            }
            let summary = format!(
                "{} stores numbers in an array that has changed to holding any values, because {} puts something else in it.",
                context.name(ic.site),
                context.name_after(ic.site, cause)
            );
            let mut draft = Draft::new(FindingKind::ElementsTransition, cause, summary, FIX);
            draft.evidence.push("The engine reported the change. The cost is all of the store's time, of which a fix saves part.".to_owned());
            draft.payers = payers;
            draft.estimated = true;
            drafts.push(draft);
        }
    }
}

fn reported(context: &Context) -> Option<Site> {
    let mut changes = context.profile.elements_changes.iter();
    let change = changes.find(|change| {
        is_general(change.to) && is_double(change.from) && !context.is_runtime(change.site.function)
    });
    change.map(|change| change.site)
}

/// `payer` uses the array.
pub(super) fn cause(context: &Context, payer: Site) -> Option<Site> {
    if let Some(site) = reported(context) {
        return Some(site);
    }
    let payer_code = context.code_of(payer.function);
    let code = context.code(payer);
    let lines = context.lines_near(code.indexed().as_slice());
    let returning = lines.iter().filter_map(|(site, code)| {
        let (_, value) = code.split_once("return ").or(code.split_once("=> "))?;
        let name = &*context.profile.functions[site.function].name;
        syntax::has_non_number(value).then(|| (name, *site, syntax::first_expression(value)))
    });
    let returning: Vec<_> = returning.collect();
    let suspects = lines.iter().flat_map(|(site, code)| {
        let returning = &returning;
        stores(code).filter_map(move |(array, value)| {
            // The value may be the result of a function, called or passed to `map`.
            let result = returning
                .iter()
                .find(|result| syntax::has_word(value, result.0));
            let (site, value) = result.map_or((*site, value), |result| (result.1, result.2));
            // That a function returns text says nothing of an array of numbers.
            let clues = clues(context, site, array, value)
                .filter(|&clues| result.is_none() || clues >= FEWEST_CLUES)?;
            let name = syntax::bare_name(array);
            Some((clues + u32::from(syntax::has_word(payer_code, name)), site))
        })
    });
    let mut suspects: Vec<_> = suspects.collect();
    suspects.sort_by_key(|&(clues, site)| (std::cmp::Reverse(clues), site));
    suspects.dedup_by_key(|suspect| suspect.1);
    match suspects[..] {
        [(_, only)] => Some(only),
        [(best, site), (next, other), ..]
            if best >= FEWEST_CLUES && (best > next || site.function == other.function) =>
        {
            Some(site)
        }
        _ => None,
    }
}

/// Whether a value is an element of the array itself, turned from text into a number.
fn converts_in_place(array: &str, value: &str) -> bool {
    let conversions = ["parseFloat(", "Number.parseFloat(", "Number(", "+"];
    let mut operands = conversions
        .iter()
        .filter_map(|start| value.trim_start().strip_prefix(start));
    operands.any(|operand| {
        operand
            .strip_prefix(array)
            .is_some_and(|rest| rest.starts_with('['))
    })
}

/// What the line that [`cause`] found does to the array, and what to do about it.
pub(super) fn deed(context: &Context, cause: Site) -> (&'static str, &'static str) {
    match stores(context.text_of_line(cause)).any(|(array, value)| converts_in_place(array, value))
    {
        true => (
            "turns its strings into numbers in place",
            "Put the numbers in a new array, or a `Float64Array`. An array that has held strings never changes back.",
        ),
        false => ("puts something else in it", FIX),
    }
}

/// `None` if nothing suggests that the value is not a number.
fn clues(context: &Context, site: Site, array: &str, value: &str) -> Option<u32> {
    let ics = || context.ics_in(site.function).iter();
    let met_doubles = ics().any(|ic| {
        let is_store = ic.access == Access::KeyedStore || ic.property.as_deref() == Some("push");
        is_store && ic.site.line == site.line && arrays::kinds(context, ic).any(is_double)
    });
    let is_missing = ["null", "undefined"]
        .iter()
        .any(|word| syntax::has_word(value, word));
    if value.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let also_gets_numbers = || {
        context.body(site.function).any(|(_, code)| {
            stores(code).any(|(other, value)| other == array && syntax::calculates(value))
        })
    };
    if converts_in_place(array, value) {
        return Some(CERTAIN);
    }
    // An array that is joined is there for its text.
    if context
        .code_of(site.function)
        .contains(&format!("{array}.join("))
        && !met_doubles
    {
        return None;
    }
    if !syntax::has_non_number(value) {
        let is_plain = syntax::calculates(value) || syntax::number(value.trim()).is_some();
        return (!is_plain && (met_doubles || also_gets_numbers())).then_some(1);
    }
    let is_among_numbers = value.contains('?') || also_gets_numbers();
    Some(1 + u32::from(is_among_numbers) + 2 * (u32::from(is_missing) + u32::from(met_doubles)))
}

/// Each array that a line puts something in, with what it puts there.
fn stores(code: &str) -> impl Iterator<Item = (&str, &str)> {
    let target = |before: &'_ str| before.rfind('=').unwrap_or(before.len());
    let by_method = syntax::calls(code).filter_map(move |(before, method)| {
        let arguments = &code[before.len() + method.len() + 2..];
        let array = match method {
            "push" | "unshift" => syntax::last_path(before),
            "fill" | "map" => syntax::last_path(&before[..target(before)]),
            _ => return None,
        };
        Some((array, syntax::first_expression(arguments)))
    });
    let by_operator = code.match_indices('=').filter_map(move |(at, _)| {
        let (before, value) = (code[..at].trim_end(), code[at + 1..].trim_start());
        if value.starts_with(['=', '>']) || before.ends_with(['=', '!', '<', '>']) {
            return None;
        }
        match (before.strip_suffix(']'), value.strip_prefix('[')) {
            (Some(indexed), None) => Some((syntax::last_path(indexed.rsplit_once('[')?.0), value)),
            // What a method makes of the literal is another array.
            (_, Some(elements)) if elements.contains("].") => None,
            (_, Some(elements)) => Some((syntax::last_path(before), elements)),
            _ => None,
        }
        .map(|(array, value)| (array, syntax::first_expression(value)))
    });
    // These fill an array with `undefined`, where `new Array(n)` would leave holes.
    let by_default = code.split_once(" = ").filter(|(_, value)| {
        let spreads = value.starts_with("[...Array(") || value.starts_with("[...new Array(");
        (spreads || value.starts_with("Array.from({ length")) && !value.contains([',', '>'])
    });
    by_method
        .chain(by_default.map(|(array, _)| (syntax::last_path(array), "undefined")))
        .chain(by_operator)
        .filter(|store| !store.1.trim().is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_conversion_of_the_arrays_own_element_is_in_place() {
        let is_in_place =
            |code| super::stores(code).any(|(array, value)| super::converts_in_place(array, value));
        assert!(is_in_place("cells[i] = parseFloat(cells[i]);"));
        assert!(is_in_place("this.row[i] = +this.row[i];"));
        assert!(!is_in_place("values[i] = Number(cells[i]);"));
        assert!(!is_in_place("cells[i] = cells[i] + 1;"));
    }
}
