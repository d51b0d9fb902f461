//! The methods that call a function for each element.

use std::ops::ControlFlow;

use tickscope_vm::{Args, Function, JsResult, Object, Value, Vm};

use super::output::Output;
use super::{Direction, read, read_present, receiver};

/// A receiver with its length, and the callback with its `this`.
#[derive(Clone, Copy)]
struct Visit {
    object: Object,
    length: u64,
    callback: Function,
    this: Value,
}

impl Visit {
    #[inline(always)]
    fn new(vm: &mut Vm, args: &Args<'_>) -> JsResult<Self> {
        let (object, length) = receiver(vm, args)?;
        let callback = args.get(0).to_function(vm)?;
        Ok(Self {
            object,
            length,
            callback,
            this: args.get(1),
        })
    }

    #[inline(always)]
    fn call(self, vm: &mut Vm, index: u64, value: Value) -> JsResult {
        // A callback that is a built-in may allocate without ever polling.
        vm.poll()?;
        self.callback
            .call(vm, self.this, &[value, index.into(), self.object.into()])
    }

    /// Gives `accept` each index that is present, its value and the callback's result. Returns
    /// whether `accept` stopped early.
    #[inline(always)]
    fn each(
        self,
        vm: &mut Vm,
        mut accept: impl FnMut(&mut Vm, u64, Value, Value) -> JsResult<ControlFlow<()>>,
    ) -> JsResult<bool> {
        for index in 0..self.length {
            if let Some(value) = read_present(vm, self.object, index)? {
                let result = self.call(vm, index, value)?;
                if accept(vm, index, value, result)?.is_break() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

pub(super) fn for_each(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Visit::new(vm, args)?.each(vm, |_, _, _, _| Ok(ControlFlow::Continue(())))?;
    Ok(Value::UNDEFINED)
}

pub(super) fn map(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let visit = Visit::new(vm, args)?;
    let output = Output::species_of(vm, visit.object, visit.length)?;
    visit.each(vm, |vm, index, _, result| {
        output.put(vm, index, result).map(ControlFlow::Continue)
    })?;
    match output {
        Output::Private(_) => output.finish(vm, visit.length),
        Output::Constructed(object) => Ok(object.into()),
    }
}

pub(super) fn filter(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let visit = Visit::new(vm, args)?;
    let output = Output::species_of(vm, visit.object, 0)?;
    let mut count = 0;
    visit.each(vm, |vm, _, value, result| {
        if result.is_truthy() {
            output.put(vm, count, value)?;
            count += 1;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(output.object().into())
}

/// Whether the callback's result for some element is `wanted`, as a boolean.
pub(super) fn any_gives(vm: &mut Vm, args: &Args<'_>, wanted: bool) -> JsResult<bool> {
    Visit::new(vm, args)?.each(vm, |_, _, _, result| {
        Ok(if result.is_truthy() == wanted {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })
}

/// FindViaPredicate: the index and the value, or −1 and undefined.
fn find_via_predicate(
    vm: &mut Vm,
    args: &Args<'_>,
    direction: Direction,
) -> JsResult<(Value, Value)> {
    let visit = Visit::new(vm, args)?;
    for index in direction.indices(visit.length) {
        let value = read(vm, visit.object, index)?;
        if visit.call(vm, index, value)?.is_truthy() {
            return Ok((index.into(), value));
        }
    }
    Ok((Value::smi(-1), Value::UNDEFINED))
}

pub(super) fn find(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    find_via_predicate(vm, args, Direction::Forward).map(|(_, value)| value)
}

pub(super) fn find_index(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    find_via_predicate(vm, args, Direction::Forward).map(|(index, _)| index)
}

pub(super) fn find_last(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    find_via_predicate(vm, args, Direction::Backward).map(|(_, value)| value)
}

pub(super) fn find_last_index(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    find_via_predicate(vm, args, Direction::Backward).map(|(index, _)| index)
}

pub(super) fn reduce(vm: &mut Vm, args: &Args<'_>, direction: Direction) -> JsResult {
    let Visit {
        object,
        length,
        callback,
        ..
    } = Visit::new(vm, args)?;
    let mut accumulator = args.values.get(1).copied();
    for index in direction.indices(length) {
        vm.poll()?;
        if let Some(value) = read_present(vm, object, index)? {
            accumulator = Some(match accumulator {
                Some(previous) => callback.call(
                    vm,
                    Value::UNDEFINED,
                    &[previous, value, index.into(), object.into()],
                )?,
                None => value,
            });
        }
    }
    accumulator.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
}
