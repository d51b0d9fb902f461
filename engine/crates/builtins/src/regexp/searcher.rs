//! Runs a pattern over a string, and turns what it finds into values.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use tickscope_regexp::{Flags, MatchError, NamedGroup, Regex, Subject};
use tickscope_vm::heap::Bytes;
use tickscope_vm::{
    Array, Attributes, Intrinsic, JsResult, JsString, List, Object, Termination, Thrown, Units,
    Value, Vm, name,
};

use super::pattern::{Compiled, RegExpPattern};
use super::state::RegExpState;
use crate::string::code_point_at;

/// The bounds of the realm's last match. The next successful search overwrites them, so they must
/// be read before any script runs.
#[derive(Clone, Copy)]
pub(super) struct Match(&'static [Cell<u32>]);

impl Match {
    #[inline(always)]
    pub(super) fn last(state: RegExpState) -> Self {
        Self(&state.bounds().as_u32s()[..2 * state.group_count() as usize])
    }

    /// Counting the whole match as group 0.
    #[inline(always)]
    pub(super) fn group_count(self) -> usize {
        self.0.len() / 2
    }

    #[inline(always)]
    pub(super) fn range(self) -> Range<usize> {
        self.0[0].get() as usize..self.0[1].get() as usize
    }

    /// A group, if it exists and took part.
    #[inline(always)]
    pub(super) fn group(self, number: usize) -> Option<Range<usize>> {
        let [start, end] = self.0.as_chunks().0.get(number)?;
        tickscope_regexp::Captures::from_bounds(&[start.get(), end.get()]).get(0)
    }

    /// Of the groups that share a name, at most one takes part.
    pub(super) fn named(self, name: &NamedGroup) -> Option<usize> {
        name.groups
            .iter()
            .map(|&number| number as usize)
            .find(|&number| self.group(number).is_some())
    }
}

pub(super) struct Searcher {
    pub(super) pattern: RegExpPattern,
    pub(super) subject: JsString,
    compiled: Rc<Compiled>,
    state: RegExpState,
}

impl Searcher {
    #[inline(always)]
    pub(super) fn new(vm: &mut Vm, pattern: RegExpPattern, subject: JsString) -> JsResult<Self> {
        Ok(Self {
            pattern,
            subject,
            compiled: pattern.compiled(vm)?,
            state: RegExpState::current(vm),
        })
    }

    #[inline(always)]
    pub(super) fn regex(&self) -> &Regex {
        &self.compiled.regex
    }

    /// The first match at or after `from`, or only at `from` if the pattern is sticky.
    pub(super) fn find(&self, vm: &mut Vm, from: usize) -> JsResult<Option<Match>> {
        if from > self.subject.len() {
            return Ok(None);
        }
        let text = match self.subject.units(vm) {
            Units::Latin1(bytes) => Subject::Latin1(bytes),
            Units::Utf16(units) => Subject::Utf16(units),
        };
        let matcher = &mut *self.compiled.matcher.borrow_mut();
        let frame = self.pattern.frame(vm);
        match vm.attribute_to(frame, |vm| {
            matcher.find(self.regex(), text, from, &vm.shared.interrupted)
        }) {
            Ok(captures) => Ok(captures.map(|captures| self.record(vm, captures.bounds()))),
            Err(error) => Err(throw(vm, error)),
        }
    }

    #[inline(always)]
    fn record(&self, vm: &mut Vm, bounds: &[u32]) -> Match {
        let state = self.state;
        if state.bounds().len() < size_of_val(bounds) {
            state.set_bounds(Bytes::new(&mut vm.heap, size_of_val(bounds)));
        }
        let recorded = &state.bounds().as_u32s()[..bounds.len()];
        for (cell, &bound) in recorded.iter().zip(bounds) {
            cell.set(bound);
        }
        state.set_group_count(bounds.len() as u32 / 2);
        if state.subject() != self.subject {
            state.set_subject(self.subject);
        }
        state.set_input(None);
        Match(recorded)
    }

    /// Where a global search goes on after a match.
    #[inline]
    pub(super) fn position_after(&self, vm: &mut Vm, matched: Range<usize>) -> usize {
        if !matched.is_empty() {
            return matched.end;
        }
        advance_string_index(
            self.subject.units(vm),
            matched.end,
            self.pattern.flags().is_unicode(),
        )
    }

    /// The text of a group, or undefined.
    #[inline(always)]
    pub(super) fn capture(&self, vm: &mut Vm, found: Match, number: usize) -> Value {
        found.group(number).map_or(Value::UNDEFINED, |range| {
            self.subject.substring(vm, range).into()
        })
    }

    /// A `groups` object with the values of `numbered`, or undefined if no group has a name.
    #[inline]
    pub(super) fn groups(
        &self,
        vm: &mut Vm,
        found: Match,
        numbered: impl Fn(usize) -> Option<Value>,
    ) -> Value {
        if self.regex().names().is_empty() {
            return Value::UNDEFINED;
        }
        let values = List::new(&mut vm.heap);
        for name in self.regex().names() {
            let value = found.named(name).and_then(&numbered);
            values.push(&mut vm.heap, value.unwrap_or(Value::UNDEFINED));
        }
        let shape = self.pattern.groups_shape(vm, self.regex());
        Object::with_values(vm, shape, values.as_slice()).into()
    }

    /// What `exec` returns.
    pub(super) fn result(&self, vm: &mut Vm, found: Match) -> Array {
        let result = Array::from_fn(vm, found.group_count(), |vm, number| {
            self.capture(vm, found, number)
        });
        let groups = self.groups(vm, found, |number| result.fast_element(number));
        let properties = [found.range().start.into(), self.subject.into(), groups];
        let shape = vm.realm().shape(Intrinsic::RegExpResultShape);
        result.gain_properties(vm, shape, &properties);
        if self.pattern.flags().has(Flags::HAS_INDICES) {
            let indices = self.indices(vm, found);
            result.put(vm, name!("indices"), indices, Attributes::DEFAULT);
        }
        result
    }

    /// MakeMatchIndicesIndexPairArray.
    #[inline(never)]
    fn indices(&self, vm: &mut Vm, found: Match) -> Array {
        let indices = Array::from_fn(vm, found.group_count(), |vm, number| {
            match found.group(number) {
                Some(range) => {
                    Array::from_values(vm, &[range.start.into(), range.end.into()]).into()
                }
                None => Value::UNDEFINED,
            }
        });
        let groups = self.groups(vm, found, |number| indices.fast_element(number));
        indices.put(vm, name!("groups"), groups, Attributes::DEFAULT);
        indices
    }
}

#[cold]
fn throw(vm: &mut Vm, error: MatchError) -> Thrown {
    match error {
        MatchError::Interrupted => vm.terminate(Termination::Interrupted),
        MatchError::StackExhausted => vm.stack_overflow(),
    }
}

/// AdvanceStringIndex.
pub(super) fn advance_string_index(units: Units<'_>, index: usize, unicode: bool) -> usize {
    index
        + code_point_at(units, index)
            .filter(|_| unicode)
            .map_or(1, |(_, width)| width)
}
