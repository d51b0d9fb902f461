//! Methods that take a pattern: a regular expression, which does the work, or a plain string.

use tickscope_regexp::Flags;
use tickscope_vm::{Args, Array, ElementsKind, JsResult, JsString, Value, Vm, WellKnown, name};

use super::{find, require_this};
use crate::regexp::{self, RegExp, Replacement, Splicer, is_regexp};

/// Calls the pattern's own method for the job, if it has one.
#[inline]
fn delegate(
    vm: &mut Vm,
    pattern: Value,
    method: WellKnown,
    arguments: &[Value],
) -> JsResult<Option<Value>> {
    if pattern.is_object()
        && let Some(method) = pattern.get_method(vm, method)?
    {
        return method.call(vm, pattern, arguments).map(Some);
    }
    Ok(None)
}

/// The steps of `match`, `matchAll` and `search`, which make a regular expression of anything else.
fn delegate_or_create(
    vm: &mut Vm,
    this: Value,
    pattern: Value,
    method: WellKnown,
    flags: Flags,
) -> JsResult {
    if let Some(result) = delegate(vm, pattern, method, &[this])? {
        return Ok(result);
    }
    let string = this.to_js_string(vm)?;
    Value::from(RegExp::from_source(vm, pattern, flags)?).invoke(vm, method, &[string.into()])
}

/// Refuses a regular expression without the `g` flag.
fn require_global(vm: &mut Vm, args: &Args<'_>) -> JsResult<()> {
    let pattern = args.get(0);
    let is_global = match RegExp::unmodified(vm, pattern) {
        Some(regexp) => regexp.flags().has(Flags::GLOBAL),
        None if is_regexp(vm, pattern)? => {
            let flags = pattern.get(vm, name!("flags"))?;
            !flags.is_nullish()
                && flags
                    .to_js_string(vm)?
                    .units(vm)
                    .iter()
                    .any(|unit| unit == u16::from(b'g'))
        }
        None => true,
    };
    if !is_global {
        let name = args.callee.info().display_name();
        return Err(vm.type_error(format!("{name} called with a non-global RegExp argument")));
    }
    Ok(())
}

pub(super) fn match_(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let this = require_this(vm, args)?;
    match RegExp::unmodified(vm, args.get(0)).zip(this.as_string()) {
        Some((regexp, string)) => regexp::match_unmodified(vm, regexp, string),
        None => delegate_or_create(vm, this, args.get(0), WellKnown::Match, Flags::default()),
    }
}

pub(super) fn match_all(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let this = require_this(vm, args)?;
    require_global(vm, args)?;
    delegate_or_create(vm, this, args.get(0), WellKnown::MatchAll, Flags::GLOBAL)
}

pub(super) fn search(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let this = require_this(vm, args)?;
    match RegExp::unmodified(vm, args.get(0)).zip(this.as_string()) {
        Some((regexp, string)) => regexp::search_unmodified(vm, regexp, string),
        None => delegate_or_create(vm, this, args.get(0), WellKnown::Search, Flags::default()),
    }
}

pub(super) fn replace(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    require_this(vm, args)?;
    replace_occurrences(vm, args, false)
}

pub(super) fn replace_all(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    require_this(vm, args)?;
    require_global(vm, args)?;
    replace_occurrences(vm, args, true)
}

fn replace_occurrences(vm: &mut Vm, args: &Args<'_>, all: bool) -> JsResult {
    let (pattern, replacement) = (args.get(0), args.get(1));
    if let Some(regexp) = RegExp::unmodified(vm, pattern) {
        return regexp::replace(vm, *regexp, args.this, replacement);
    }
    if let Some(result) = delegate(vm, pattern, WellKnown::Replace, &[args.this, replacement])? {
        return Ok(result);
    }
    let string = args.this.to_js_string(vm)?;
    let needle = pattern.to_js_string(vm)?;
    let replacement = Replacement::new(vm, replacement)?;
    let mut result = Splicer::new(string, all);
    let mut from = 0;
    while let Some(start) = find(string.units(vm), needle.units(vm), from) {
        let text = replacement.for_values(vm, string, start, &[needle.into()], Value::UNDEFINED)?;
        result.replace(vm, start..start + needle.len(), text)?;
        if !all {
            break;
        }
        from = start + needle.len().max(1);
    }
    result.finish(vm)
}

pub(super) fn split(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let this = require_this(vm, args)?;
    let (separator, limit) = (args.get(0), args.get(1));
    if let Some(regexp) = RegExp::unmodified(vm, separator) {
        return regexp::split(vm, *regexp, this, limit);
    }
    if let Some(result) = delegate(vm, separator, WellKnown::Split, &[this, limit])? {
        return Ok(result);
    }
    let string = this.to_js_string(vm)?;
    let limit = regexp::to_split_limit(vm, limit)?;
    let needle = separator.to_js_string(vm)?;
    let parts = Array::from_values_as(vm, &[], ElementsKind::Packed);
    let units = string.units(vm);
    if needle.is_empty() {
        for unit in units.iter().take(limit as usize) {
            vm.poll()?;
            let character = JsString::from_unit(vm, unit);
            parts.push(vm, character);
        }
        return Ok(parts.into());
    }
    let mut start = 0;
    while parts.length() < limit {
        vm.poll()?;
        let end = separator
            .defined()
            .and_then(|_| find(units, needle.units(vm), start));
        let part = string.substring(vm, start..end.unwrap_or(string.len()));
        parts.push(vm, part);
        let Some(end) = end else { break };
        start = end + needle.len();
    }
    Ok(parts.into())
}
