//! `Symbol.replace`.

use tickscope_regexp::Flags;
use tickscope_vm::{Function, JsResult, JsString, List, Object, Value, Vm, name};

use super::RegExp;
use super::exec::{regexp_exec, take_matched_text};
use super::properties::ObservedFlags;
use super::replacement::{Context, Reference, Replacement, Splicer, expand};
use super::searcher::{Match, Searcher};

pub(crate) fn replace(vm: &mut Vm, regexp: Object, subject: Value, replacement: Value) -> JsResult {
    let subject = subject.to_js_string(vm)?;
    let replacement = Replacement::new(vm, replacement)?;
    match RegExp::unmodified(vm, regexp.into()) {
        Some(regexp) => replace_directly(vm, regexp, subject, replacement),
        None => replace_by_steps(vm, regexp, subject, replacement),
    }
}

/// The spec finds every match before it calls a function for the first. Taking turns differs only
/// in what `RegExp.$1` is meanwhile, because the searcher keeps its own pattern and position.
fn replace_directly(
    vm: &mut Vm,
    regexp: RegExp,
    subject: JsString,
    replacement: Replacement,
) -> JsResult {
    let is_global = regexp.flags().has(Flags::GLOBAL);
    let (searcher, mut next) = if is_global {
        regexp.set_last_index(vm, 0)?;
        let searcher = Searcher::new(vm, regexp.pattern(), subject)?;
        let first = searcher.find(vm, 0)?;
        (searcher, first)
    } else {
        regexp.step(vm, subject)?
    };
    let mut result = Splicer::new(subject, is_global);
    while let Some(found) = next {
        let range = found.range();
        match replacement {
            Replacement::Plain(text) => result.replace(vm, range.clone(), text)?,
            Replacement::Template(template) => {
                substitute(vm, &mut result, template, &searcher, found)?
            }
            Replacement::Function(function) => {
                let text = call_replacer(vm, function, &searcher, found)?;
                result.replace(vm, range.clone(), text)?;
            }
        }
        if !is_global {
            break;
        }
        let from = searcher.position_after(vm, range);
        next = searcher.find(vm, from)?;
    }
    result.finish(vm)
}

fn substitute(
    vm: &mut Vm,
    result: &mut Splicer,
    template: JsString,
    searcher: &Searcher,
    found: Match,
) -> JsResult<()> {
    let names = searcher.regex().names();
    let context = Context {
        subject: searcher.subject,
        range: found.range(),
        group_count: found.group_count(),
        has_names: !names.is_empty(),
    };
    result.replace_with(vm, found.range(), |vm, output| {
        expand(vm, output, template, &context, |vm, reference| {
            let number = match reference {
                Reference::Number(number) => Some(number),
                Reference::Name(name) => {
                    let group = names
                        .iter()
                        .find(|group| group.name.encode_utf16().eq(name.iter()));
                    group.and_then(|group| found.named(group))
                }
            };
            let range = number.and_then(|number| found.group(number));
            Ok(range.map(|range| searcher.subject.units(vm).slice(range)))
        })
    })
}

fn call_replacer(
    vm: &mut Vm,
    function: Function,
    searcher: &Searcher,
    found: Match,
) -> JsResult<JsString> {
    /// Room for the arguments of nearly every pattern, without allocating.
    const ON_STACK: usize = 12;
    let (count, start) = (found.group_count(), found.range().start);
    if count + 2 > ON_STACK || !searcher.regex().names().is_empty() {
        let captures = List::new(&mut vm.heap);
        for number in 0..count {
            let capture = searcher.capture(vm, found, number);
            captures.push(&mut vm.heap, capture);
        }
        let groups = searcher.groups(vm, found, |number| captures.get(number));
        return Replacement::Function(function).for_values(
            vm,
            searcher.subject,
            start,
            captures.as_slice(),
            groups,
        );
    }
    let mut arguments = [Value::UNDEFINED; ON_STACK];
    for (number, argument) in arguments[..count].iter_mut().enumerate() {
        *argument = searcher.capture(vm, found, number);
    }
    arguments[count] = start.into();
    arguments[count + 1] = searcher.subject.into();
    function
        .call(vm, Value::UNDEFINED, &arguments[..count + 2])?
        .to_js_string(vm)
}

fn replace_by_steps(
    vm: &mut Vm,
    regexp: Object,
    subject: JsString,
    replacement: Replacement,
) -> JsResult {
    let flags = ObservedFlags::of(vm, regexp)?;
    if flags.global {
        regexp.set(vm, name!("lastIndex"), 0)?;
    }
    let results = List::new(&mut vm.heap);
    while let Some(result) = regexp_exec(vm, regexp, subject)? {
        results.push(&mut vm.heap, result);
        if !flags.global {
            break;
        }
        take_matched_text(vm, regexp, result, subject, flags.unicode)?;
    }
    let mut output = Splicer::new(subject, flags.global);
    for result in results.iter() {
        vm.poll()?;
        let group_count = result.length_of_array_like(vm)?;
        let matched = result.get(vm, 0u32)?.to_js_string(vm)?;
        let start = (result.get(vm, name!("index"))?.to_integer(vm)? as usize).min(subject.len());
        vm.check_argument_count(group_count)?;
        let captures = List::from_slice(&mut vm.heap, &[Value::from(matched)]);
        for number in 1..group_count {
            let capture = match result.get(vm, number)?.defined() {
                Some(capture) => capture.to_js_string(vm)?.into(),
                None => Value::UNDEFINED,
            };
            captures.push(&mut vm.heap, capture);
        }
        let groups = result.get(vm, name!("groups"))?;
        let text = replacement.for_values(vm, subject, start, captures.as_slice(), groups)?;
        // A script's own `exec` may give matches that overlap.
        if start >= output.position() {
            output.replace(vm, start..start + matched.len(), text)?;
        }
    }
    output.finish(vm)
}
