//! Making regular expressions: by the constructor, from a literal, and again with `compile`.

use tickscope_regexp::Flags;
use tickscope_vm::heap::ValueArray;
use tickscope_vm::{Args, Intrinsic, JsResult, JsString, Value, Vm, name};

use super::pattern::RegExpPattern;
use super::state::{RegExpState, instance_shape};
use super::{RegExp, is_regexp};

pub(super) fn string_or_empty(vm: &mut Vm, value: Value) -> JsResult<JsString> {
    match value.defined() {
        Some(value) => value.to_js_string(vm),
        None => Ok(vm.empty_string()),
    }
}

/// The part of RegExpInitialize that converts and parses.
fn pattern_of(vm: &mut Vm, source: Value, flags: Value) -> JsResult<RegExpPattern> {
    let source = string_or_empty(vm, source)?;
    let letters = string_or_empty(vm, flags)?.to_string();
    let flags: Flags = letters.parse().map_err(|_| {
        vm.syntax_error(format!(
            "Invalid flags supplied to RegExp constructor '{letters}'"
        ))
    })?;
    RegExpPattern::get(vm, source, flags)
}

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (mut source, mut flags) = (args.get(0), args.get(1));
    let is_like_regexp = is_regexp(vm, source)?;
    if args.new_target.is_none()
        && is_like_regexp
        && flags.is_undefined()
        && source.get(vm, name!("constructor"))? == args.callee.into()
    {
        return Ok(source);
    }
    let mut copied = None;
    if let Some(original) = source.cast::<RegExp>() {
        copied = flags.is_undefined().then(|| original.pattern());
        source = original.original_source().into();
    } else if is_like_regexp {
        let original = source;
        source = original.get(vm, name!("source"))?;
        if flags.is_undefined() {
            flags = original.get(vm, name!("flags"))?;
        }
    }
    let prototype = args.prototype_for(vm, Intrinsic::RegExpPrototype)?;
    let pattern = match copied {
        Some(pattern) => pattern,
        None => pattern_of(vm, source, flags)?,
    };
    if args.new_target.is_none_or(|target| target == args.callee) {
        return Ok(RegExp::of_pattern(vm, pattern).into());
    }
    let shape = instance_shape(vm, prototype);
    Ok(RegExp::new(vm, shape, pattern, None).into())
}

/// See [`Intrinsic::CreateRegExpLiteral`].
pub(super) fn literal(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let site: ValueArray = args
        .get(0)
        .cast()
        .expect("the interpreter passes the literal");
    let entry = |index| site.get(index).unwrap_or(Value::UNDEFINED);
    let pattern = match entry(2).cast() {
        Some(pattern) => pattern,
        None => {
            let pattern = pattern_of(vm, entry(0), entry(1))?;
            site.set(2, Value::from(pattern));
            pattern
        }
    };
    Ok(RegExp::of_pattern(vm, pattern).into())
}

pub(super) fn compile(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let regexp: RegExp = args.this_as(vm)?;
    if regexp.legacy_state() != Some(RegExpState::current(vm)) {
        return Err(args.wrong_receiver(vm));
    }
    let pattern = match args.get(0).cast::<RegExp>() {
        Some(original) if args.get(1).is_undefined() => original.pattern(),
        Some(_) => {
            return Err(
                vm.type_error("Cannot supply flags when constructing one RegExp from another")
            );
        }
        None => pattern_of(vm, args.get(0), args.get(1))?,
    };
    regexp.set_pattern(pattern);
    regexp.set_last_index(vm, 0)?;
    Ok(regexp.into())
}
