//! What a match is replaced with, and the string that results.

use std::ops::Range;

use tickscope_vm::{Function, JsResult, JsString, List, StringBuilder, Units, Value, Vm};

use crate::string::find;

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    /// Text without a `$`.
    Plain(JsString),
    Template(JsString),
    Function(Function),
}

/// What a `$` in a template asks for.
pub(super) enum Reference<'a> {
    /// Group 0 is the whole match.
    Number(usize),
    Name(Units<'a>),
}

/// A match, as far as templates need it.
pub(super) struct Context {
    pub(super) subject: JsString,
    pub(super) range: Range<usize>,
    /// Counting the whole match.
    pub(super) group_count: usize,
    pub(super) has_names: bool,
}

impl Replacement {
    #[inline]
    pub(crate) fn new(vm: &mut Vm, value: Value) -> JsResult<Self> {
        if let Some(function) = value.as_function() {
            return Ok(Self::Function(function));
        }
        let text = value.to_js_string(vm)?;
        Ok(match find(text.units(vm), Units::Latin1(b"$"), 0) {
            Some(_) => Self::Template(text),
            None => Self::Plain(text),
        })
    }

    /// The text for a match whose groups, from group 0 on, are strings or undefined.
    pub(crate) fn for_values(
        self,
        vm: &mut Vm,
        subject: JsString,
        start: usize,
        captures: &[Value],
        groups: Value,
    ) -> JsResult<JsString> {
        let template = match self {
            Self::Plain(text) if groups.is_undefined() => return Ok(text),
            Self::Plain(template) | Self::Template(template) => template,
            Self::Function(function) => {
                let arguments = List::from_slice(&mut vm.heap, captures);
                arguments.extend(&mut vm.heap, &[start.into(), subject.into()]);
                arguments.extend(&mut vm.heap, groups.defined().as_slice());
                return function
                    .call(vm, Value::UNDEFINED, arguments.as_slice())?
                    .to_js_string(vm);
            }
        };
        let groups = groups
            .defined()
            .map(|groups| groups.to_object(vm))
            .transpose()?;
        let end = start + captures[0].as_string().map_or(0, JsString::len);
        let context = Context {
            subject,
            range: start..end.min(subject.len()),
            group_count: captures.len(),
            has_names: groups.is_some(),
        };
        let mut text = StringBuilder::new();
        expand(vm, &mut text, template, &context, |vm, reference| {
            let value = match reference {
                Reference::Number(number) => captures[number],
                Reference::Name(name) => {
                    groups.map_or(Ok(Value::UNDEFINED), |groups| groups.get(vm, name))?
                }
            };
            value
                .defined()
                .map(|value| Ok(value.to_js_string(vm)?.units(vm)))
                .transpose()
        })?;
        text.finish(vm)
    }
}

/// GetSubstitution. `resolve` gives the text of a group, if it has any.
pub(super) fn expand(
    vm: &mut Vm,
    output: &mut StringBuilder,
    template: JsString,
    context: &Context,
    mut resolve: impl FnMut(&mut Vm, Reference<'_>) -> JsResult<Option<Units<'static>>>,
) -> JsResult<()> {
    let (template, subject) = (template.units(vm), context.subject.units(vm));
    let byte_at = |index: usize| template.get(index).and_then(|unit| u8::try_from(unit).ok());
    let digit_at = |index| {
        byte_at(index)
            .filter(u8::is_ascii_digit)
            .map(|digit| usize::from(digit - b'0'))
    };
    let is_group = |number: usize| (1..context.group_count).contains(&number);
    let mut may_have_names = context.has_names;
    let mut position = 0;
    while let Some(dollar) = find(template, Units::Latin1(b"$"), position) {
        output.push_units(template.slice(position..dollar));
        let one_digit = digit_at(dollar + 1);
        let two_digits = one_digit
            .zip(digit_at(dollar + 2))
            .map(|(tens, ones)| 10 * tens + ones);
        let literal = Some(Units::Latin1(b"$"));
        let (text, length) = match (byte_at(dollar + 1), one_digit, two_digits) {
            (Some(b'$'), ..) => (literal, 2),
            (Some(b'&'), ..) => (resolve(vm, Reference::Number(0))?, 2),
            (Some(b'`'), ..) => (Some(subject.slice(0..context.range.start)), 2),
            (Some(b'\''), ..) => (Some(subject.slice(context.range.end..subject.len())), 2),
            (.., Some(number)) if is_group(number) => (resolve(vm, Reference::Number(number))?, 3),
            (_, Some(number), _) if is_group(number) => {
                (resolve(vm, Reference::Number(number))?, 2)
            }
            (Some(b'<'), ..) if may_have_names => match find(template, Units::Latin1(b">"), dollar)
            {
                Some(close) => (
                    resolve(vm, Reference::Name(template.slice(dollar + 2..close)))?,
                    close + 1 - dollar,
                ),
                None => {
                    may_have_names = false;
                    (literal, 1)
                }
            },
            _ => (literal, 1),
        };
        if let Some(text) = text {
            output.push_units(text);
        }
        position = dollar + length;
    }
    output.push_units(template.slice(position..template.len()));
    output.check(vm)
}

/// Builds a string from a subject with some of its ranges replaced, in ascending order.
pub(crate) struct Splicer {
    subject: JsString,
    /// How much of the subject has been dealt with.
    position: usize,
    output: Output,
}

enum Output {
    /// For one replacement, joining slices saves copying the subject.
    Joined(Option<JsString>),
    /// `None` until there is something to replace.
    Copied(Option<StringBuilder>),
}

impl Splicer {
    #[inline]
    pub(crate) fn new(subject: JsString, expects_many: bool) -> Self {
        let output = if expects_many {
            Output::Copied(None)
        } else {
            Output::Joined(None)
        };
        Self {
            subject,
            position: 0,
            output,
        }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// Call it only once, unless `expects_many` was set. It then polls.
    #[inline]
    pub(crate) fn replace(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        text: JsString,
    ) -> JsResult<()> {
        if let Output::Joined(_) = self.output {
            return self.join(vm, range, text);
        }
        self.replace_with(vm, range, |vm, output| {
            output.push_string(vm, text);
            output.check(vm)
        })
    }

    /// As `replace`, with the text that `write` appends.
    #[inline]
    pub(super) fn replace_with(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        write: impl FnOnce(&mut Vm, &mut StringBuilder) -> JsResult<()>,
    ) -> JsResult<()> {
        let Output::Copied(output) = &mut self.output else {
            let mut text = StringBuilder::new();
            write(vm, &mut text)?;
            let text = text.finish(vm)?;
            return self.join(vm, range, text);
        };
        let output =
            output.get_or_insert_with(|| StringBuilder::with_capacity(self.subject.len() + 32));
        output.push_units(self.subject.units(vm).slice(self.position..range.start));
        self.position = range.end;
        write(vm, output)?;
        vm.poll()
    }

    fn join(&mut self, vm: &mut Vm, range: Range<usize>, text: JsString) -> JsResult<()> {
        let head = self
            .subject
            .substring(vm, 0..range.start)
            .concat(vm, text)?;
        self.output = Output::Joined(Some(head));
        self.position = range.end;
        Ok(())
    }

    #[inline]
    pub(crate) fn finish(self, vm: &mut Vm) -> JsResult {
        let rest = self.position.min(self.subject.len())..self.subject.len();
        let result = match self.output {
            Output::Joined(None) | Output::Copied(None) => self.subject,
            Output::Joined(Some(head)) => {
                let tail = self.subject.substring(vm, rest);
                head.concat(vm, tail)?
            }
            Output::Copied(Some(mut output)) => {
                output.push_units(self.subject.units(vm).slice(rest));
                output.finish(vm)?
            }
        };
        Ok(result.into())
    }
}
