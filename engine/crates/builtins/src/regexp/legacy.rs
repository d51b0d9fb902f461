//! The properties of `RegExp` that describe the last match, such as `RegExp.$1`.

use std::ops::Range;

use tickscope_vm::{Args, Intrinsic, JsResult, Native, Value, Vm};

use super::searcher::Match;
use super::state::RegExpState;

pub(super) static ACCESSORS: &[Native] = &[
    Native::getter("input", input),
    Native::setter("input", set_input),
    Native::getter("$_", input),
    Native::setter("$_", set_input),
    Native::getter("lastMatch", group::<0>),
    Native::getter("$&", group::<0>),
    Native::getter("lastParen", last_paren),
    Native::getter("$+", last_paren),
    Native::getter("leftContext", left_context),
    Native::getter("$`", left_context),
    Native::getter("rightContext", right_context),
    Native::getter("$'", right_context),
    Native::getter("$1", group::<1>),
    Native::getter("$2", group::<2>),
    Native::getter("$3", group::<3>),
    Native::getter("$4", group::<4>),
    Native::getter("$5", group::<5>),
    Native::getter("$6", group::<6>),
    Native::getter("$7", group::<7>),
    Native::getter("$8", group::<8>),
    Native::getter("$9", group::<9>),
];

/// Throws unless `this` is the realm's own `RegExp`.
fn state(vm: &mut Vm, args: &Args<'_>) -> JsResult<RegExpState> {
    if args.this != vm.intrinsic(Intrinsic::RegExp).into() {
        return Err(args.wrong_receiver(vm));
    }
    Ok(RegExpState::current(vm))
}

fn input(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let state = state(vm, args)?;
    Ok(state.input().unwrap_or(state.subject()).into())
}

fn set_input(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    state(vm, args)?.set_input(Some(args.get(0).to_js_string(vm)?));
    Ok(Value::UNDEFINED)
}

/// The part of the last subject that `choose` picks, given the match and the subject's length.
fn part(
    vm: &mut Vm,
    args: &Args<'_>,
    choose: fn(Match, usize) -> Option<Range<usize>>,
) -> JsResult {
    let state = state(vm, args)?;
    let range = choose(Match::last(state), state.subject().len());
    Ok(state.subject().substring(vm, range.unwrap_or(0..0)).into())
}

fn group<const NUMBER: usize>(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    part(vm, args, |found, _| found.group(NUMBER))
}

fn last_paren(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    part(vm, args, |found, _| {
        found.group((found.group_count() - 1).max(1))
    })
}

fn left_context(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    part(vm, args, |found, _| Some(0..found.range().start))
}

fn right_context(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    part(vm, args, |found, length| Some(found.range().end..length))
}
