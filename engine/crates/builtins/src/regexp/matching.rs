//! `Symbol.match`, `Symbol.search`, and `Symbol.matchAll` with its iterator.

use tickscope_regexp::Flags;
use tickscope_vm::{
    Args, Array, ElementsKind, Intrinsic, JsResult, JsString, Native, Object, Value, Vm, name,
    object_struct,
};

use super::RegExp;
use super::exec::{regexp_exec, take_matched_text};
use super::properties::ObservedFlags;
use super::searcher::Searcher;
use crate::support::step_receiver;

pub(super) static ITERATOR_METHODS: &[Native] = &[Native::iterator_next(step)];

object_struct! {
    struct RegExpStringIterator: RegExpStringIterator {
        /// `None` once it is done.
        regexp: Option<Object>,
        subject: JsString,
        global: bool,
        unicode: bool,
    }
}

fn object_or_null(object: Option<Object>) -> Value {
    object.map_or(Value::NULL, Value::from)
}

/// Appends to an array that exists only once it has an element.
fn collect(vm: &mut Vm, matches: &mut Option<Array>, text: JsString) {
    matches
        .get_or_insert_with(|| Array::from_values_as(vm, &[], ElementsKind::Packed))
        .push(vm, text);
}

pub(crate) fn match_unmodified(vm: &mut Vm, regexp: RegExp, subject: JsString) -> JsResult {
    if !regexp.flags().has(Flags::GLOBAL) {
        return regexp.builtin_exec(vm, subject);
    }
    regexp.set_last_index(vm, 0)?;
    let searcher = Searcher::new(vm, regexp.pattern(), subject)?;
    let (mut matches, mut from) = (None, 0);
    while let Some(found) = searcher.find(vm, from)? {
        let text = subject.substring(vm, found.range());
        collect(vm, &mut matches, text);
        from = searcher.position_after(vm, found.range());
        vm.poll()?;
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub(super) fn match_(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let regexp: Object = args.this_as(vm)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = RegExp::unmodified(vm, args.this) {
        return match_unmodified(vm, regexp, subject);
    }
    let flags = ObservedFlags::of(vm, regexp)?;
    if !flags.global {
        return regexp_exec(vm, regexp, subject).map(object_or_null);
    }
    regexp.set(vm, name!("lastIndex"), 0)?;
    let mut matches = None;
    while let Some(result) = regexp_exec(vm, regexp, subject)? {
        let text = take_matched_text(vm, regexp, result, subject, flags.unicode)?;
        collect(vm, &mut matches, text);
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub(crate) fn search_unmodified(vm: &mut Vm, regexp: RegExp, subject: JsString) -> JsResult {
    let found = Searcher::new(vm, regexp.pattern(), subject)?.find(vm, 0)?;
    Ok(found.map_or(Value::smi(-1), |found| found.range().start.into()))
}

pub(super) fn search(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let regexp: Object = args.this_as(vm)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = RegExp::unmodified(vm, args.this) {
        return search_unmodified(vm, regexp, subject);
    }
    let exchange_last_index = |vm: &mut Vm, wanted: Value| {
        let current = regexp.get(vm, name!("lastIndex"))?;
        if !current.same_value(vm, wanted) {
            regexp.set(vm, name!("lastIndex"), wanted)?;
        }
        JsResult::Ok(current)
    };
    let previous = exchange_last_index(vm, Value::smi(0))?;
    let result = regexp_exec(vm, regexp, subject)?;
    exchange_last_index(vm, previous)?;
    result.map_or(Ok(Value::smi(-1)), |result| result.get(vm, name!("index")))
}

pub(super) fn match_all(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let original: Object = args.this_as(vm)?;
    let subject = args.get(0).to_js_string(vm)?;
    let (copy, global, unicode) = match RegExp::unmodified(vm, args.this) {
        Some(regexp) => {
            let flags = regexp.flags();
            (
                *RegExp::of_pattern(vm, regexp.pattern()),
                flags.has(Flags::GLOBAL),
                flags.is_unicode(),
            )
        }
        None => {
            let species = original.species_constructor(vm, Intrinsic::RegExp)?;
            let flags = ObservedFlags::of(vm, original)?;
            (
                species.construct(vm, &[args.this, flags.text.into()])?,
                flags.global,
                flags.unicode,
            )
        }
    };
    let last_index = original.get(vm, name!("lastIndex"))?.to_length(vm)?;
    copy.set(vm, name!("lastIndex"), last_index)?;
    let prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    let fields = RegExpStringIteratorFields {
        regexp: Some(copy),
        subject,
        global,
        unicode,
    };
    Ok(RegExpStringIterator::create(vm, prototype, fields).into())
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator: RegExpStringIterator = step_receiver(vm, this)?;
    let Some(regexp) = iterator.regexp() else {
        return Ok(None);
    };
    let result = regexp_exec(vm, regexp, iterator.subject())?;
    if let Some(result) = result.filter(|_| iterator.global()) {
        take_matched_text(vm, regexp, result, iterator.subject(), iterator.unicode())?;
    } else {
        iterator.set_regexp(None);
    }
    Ok(result.map(Value::from))
}
