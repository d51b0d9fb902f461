//! `Symbol.split`.

use std::ops::Range;

use tickscope_regexp::Flags;
use tickscope_vm::{Array, ElementsKind, Intrinsic, JsResult, JsString, Object, Value, Vm, name};

use super::RegExp;
use super::exec::regexp_exec;
use super::pattern::RegExpPattern;
use super::properties::ObservedFlags;
use super::searcher::{Searcher, advance_string_index};

pub(crate) fn to_split_limit(vm: &mut Vm, limit: Value) -> JsResult<u32> {
    limit
        .defined()
        .map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))
}

/// The result, which takes no more than its limit.
struct Parts {
    array: Array,
    subject: JsString,
    limit: u32,
}

impl Parts {
    fn new(vm: &mut Vm, subject: JsString, limit: Value) -> JsResult<Self> {
        let limit = to_split_limit(vm, limit)?;
        let array = Array::from_values_as(vm, &[], ElementsKind::Packed);
        Ok(Self {
            array,
            subject,
            limit,
        })
    }

    fn is_full(&self) -> bool {
        self.array.length() == self.limit
    }

    fn push(&self, vm: &mut Vm, part: Value) {
        if !self.is_full() {
            self.array.push(vm, part);
        }
    }

    fn push_text(&self, vm: &mut Vm, range: Range<usize>) {
        let text = self.subject.substring(vm, range);
        self.push(vm, text.into());
    }
}

pub(crate) fn split(vm: &mut Vm, regexp: Object, subject: Value, limit: Value) -> JsResult {
    let subject = subject.to_js_string(vm)?;
    if let Some(regexp) = RegExp::unmodified(vm, regexp.into()) {
        let pattern = regexp.pattern();
        let parts = Parts::new(vm, subject, limit)?;
        // Converting an object runs a script, which may have replaced `exec`.
        if !limit.is_object() {
            return split_directly(vm, pattern, &parts).map(|()| parts.array.into());
        }
        let sticky = RegExpPattern::get(vm, pattern.source(), pattern.flags().with(Flags::STICKY))?;
        let splitter = RegExp::of_pattern(vm, sticky);
        return split_by_steps(vm, *splitter, pattern.flags().is_unicode(), &parts)
            .map(|()| parts.array.into());
    }
    let species = regexp.species_constructor(vm, Intrinsic::RegExp)?;
    let flags = ObservedFlags::of(vm, regexp)?;
    let added = vm.string(if flags.sticky { "" } else { "y" });
    let sticky_flags = flags.text.concat(vm, added)?;
    let splitter = species.construct(vm, &[regexp.into(), sticky_flags.into()])?;
    let parts = Parts::new(vm, subject, limit)?;
    split_by_steps(vm, splitter, flags.unicode, &parts).map(|()| parts.array.into())
}

/// Searches for each separator, which comes to the same as trying every position in turn.
fn split_directly(vm: &mut Vm, mut pattern: RegExpPattern, parts: &Parts) -> JsResult<()> {
    if pattern.flags().has(Flags::STICKY) {
        pattern = RegExpPattern::get(vm, pattern.source(), pattern.flags().without(Flags::STICKY))?;
    }
    let searcher = Searcher::new(vm, pattern, parts.subject)?;
    let length = parts.subject.len();
    if parts.is_full() || length == 0 && searcher.find(vm, 0)?.is_some() {
        return Ok(());
    }
    let (mut start, mut from) = (0, 0);
    while from < length && !parts.is_full() {
        vm.poll()?;
        let Some(found) = searcher
            .find(vm, from)?
            .filter(|found| found.range().start < length)
        else {
            break;
        };
        from = searcher.position_after(vm, found.range());
        if found.range().end == start {
            continue;
        }
        parts.push_text(vm, start..found.range().start);
        for number in 1..found.group_count() {
            let capture = searcher.capture(vm, found, number);
            parts.push(vm, capture);
        }
        start = found.range().end;
    }
    parts.push_text(vm, start..length);
    Ok(())
}

fn split_by_steps(vm: &mut Vm, splitter: Object, unicode: bool, parts: &Parts) -> JsResult<()> {
    let (subject, length) = (parts.subject, parts.subject.len());
    if parts.is_full() || length == 0 && regexp_exec(vm, splitter, subject)?.is_some() {
        return Ok(());
    }
    let (mut start, mut position) = (0, 0);
    while position < length && !parts.is_full() {
        splitter.set(vm, name!("lastIndex"), position)?;
        let result = regexp_exec(vm, splitter, subject)?;
        let end = match result {
            Some(_) => (splitter.get(vm, name!("lastIndex"))?.to_length(vm)? as usize).min(length),
            None => start,
        };
        let Some(result) = result.filter(|_| end != start) else {
            position = advance_string_index(subject.units(vm), position, unicode);
            continue;
        };
        parts.push_text(vm, start..position);
        if parts.is_full() {
            break;
        }
        for number in (1..result.length_of_array_like(vm)?).take_while(|_| !parts.is_full()) {
            vm.poll()?;
            let capture = result.get(vm, number)?;
            parts.push(vm, capture);
        }
        (start, position) = (end, end);
    }
    parts.push_text(vm, start..length);
    Ok(())
}
