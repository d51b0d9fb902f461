//! Finds the line that made an array of numbers into an array of any values.
//!
//! V8 logs no such change, and code that runs once has no inline caches. So each line that puts
//! something else in an array is a suspect, and the clues are added up.

use super::context::Context;
use super::{arrays, syntax};
use crate::profile::*;

/// Less than this fits any array of names or flags.
const FEWEST_CLUES: u32 = 2;

pub(super) fn is_general(kind: ElementsKind) -> bool {
    matches!(kind, ElementsKind::Packed | ElementsKind::Holey)
}

fn is_double(kind: ElementsKind) -> bool {
    matches!(kind, ElementsKind::PackedDouble | ElementsKind::HoleyDouble)
}

/// `payer` uses the array.
pub(super) fn cause(context: &Context, payer: Site) -> Option<Site> {
    let profile = context.profile;
    let mut reported = profile.elements_changes.iter().filter(|change| {
        is_general(change.to) && is_double(change.from) && !context.is_runtime(change.site.function)
    });
    if let Some(change) = reported.next() {
        return Some(change.site);
    }
    let payer_code: String = context
        .body(payer.function)
        .into_iter()
        .map(|line| line.1 + "\n")
        .collect();
    let lines = context.own_lines();
    let suspects = lines.iter().flat_map(|(site, code)| {
        let payer_code = &payer_code;
        stores(code).filter_map(move |(array, value)| {
            let clues = clues(context, *site, array, value)?;
            let name = array.rsplit('.').next().unwrap_or(array);
            Some((clues + u32::from(syntax::has_word(payer_code, name)), *site))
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
    if !syntax::has_non_number(value) {
        let is_plain = syntax::calculates(value) || syntax::number(value.trim()).is_some();
        return (met_doubles && !is_plain).then_some(1);
    }
    let also_gets_numbers = context.body(site.function).iter().any(|(_, code)| {
        stores(code).any(|(other, value)| other == array && syntax::calculates(value))
    });
    let is_among_numbers = value.contains('?') || also_gets_numbers;
    Some(1 + u32::from(is_missing) + u32::from(is_among_numbers) + 2 * u32::from(met_doubles))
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
            (_, Some(elements)) => Some((syntax::last_path(before), elements)),
            _ => None,
        }
        .map(|(array, value)| (array, syntax::first_expression(value)))
    });
    by_method
        .chain(by_operator)
        .filter(|store| !store.1.trim().is_empty())
}
