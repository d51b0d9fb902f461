//! The methods that call a function for each element.

use tickscope_vm::{Args, Function, JsResult, List, TypedArray, Value, Vm};

use super::construct::species_create;
use super::{element_at, validate};

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Up,
    Down,
}

impl Direction {
    fn indices(self, length: usize) -> impl Iterator<Item = usize> {
        (0..length).map(move |step| match self {
            Self::Up => step,
            Self::Down => length - 1 - step,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Found {
    Value,
    Index,
}

/// A view with the length that it had at first, and the function to call on its elements.
#[derive(Clone, Copy)]
struct Visit {
    view: TypedArray,
    length: usize,
    callback: Function,
    this: Value,
}

impl Visit {
    fn new(vm: &mut Vm, args: &Args<'_>) -> JsResult<Self> {
        let (view, length) = validate(vm, args)?;
        Ok(Self {
            view,
            length,
            callback: args.get(0).to_function(vm)?,
            this: args.get(1),
        })
    }

    /// The element, and what the callback makes of it.
    #[inline]
    fn call(self, vm: &mut Vm, index: usize) -> JsResult<(Value, Value)> {
        vm.poll()?;
        let element = element_at(vm, self.view, index);
        let result =
            self.callback
                .call(vm, self.this, &[element, index.into(), self.view.into()])?;
        Ok((element, result))
    }

    /// The first element, with its index, for which the callback's result is as truthy as `wanted`.
    fn first_with(
        self,
        vm: &mut Vm,
        direction: Direction,
        wanted: bool,
    ) -> JsResult<Option<(Value, usize)>> {
        for index in direction.indices(self.length) {
            let (element, result) = self.call(vm, index)?;
            if result.is_truthy() == wanted {
                return Ok(Some((element, index)));
            }
        }
        Ok(None)
    }
}

pub(super) fn every(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(Visit::new(vm, args)?
        .first_with(vm, Direction::Up, false)?
        .is_none()
        .into())
}

pub(super) fn some(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(Visit::new(vm, args)?
        .first_with(vm, Direction::Up, true)?
        .is_some()
        .into())
}

pub(super) fn find(vm: &mut Vm, args: &Args<'_>, direction: Direction, wanted: Found) -> JsResult {
    let found = Visit::new(vm, args)?.first_with(vm, direction, true)?;
    Ok(match wanted {
        Found::Value => found.map_or(Value::UNDEFINED, |(element, _)| element),
        Found::Index => found.map_or(Value::smi(-1), |(_, index)| index.into()),
    })
}

pub(super) fn for_each(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let visit = Visit::new(vm, args)?;
    for index in 0..visit.length {
        visit.call(vm, index)?;
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn map(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let visit = Visit::new(vm, args)?;
    let target = species_create(vm, args, visit.view, visit.length)?;
    for index in 0..visit.length {
        let (_, mapped) = visit.call(vm, index)?;
        target.set_element(vm, index, mapped)?;
    }
    Ok(target.into())
}

pub(super) fn filter(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let visit = Visit::new(vm, args)?;
    let kept = List::new(&mut vm.heap);
    for index in 0..visit.length {
        let (element, result) = visit.call(vm, index)?;
        if result.is_truthy() {
            kept.push(&mut vm.heap, element);
        }
    }
    let target = species_create(vm, args, visit.view, kept.len())?;
    for (index, element) in kept.iter().enumerate() {
        target.set_element(vm, index, element)?;
    }
    Ok(target.into())
}

pub(super) fn reduce(vm: &mut Vm, args: &Args<'_>, direction: Direction) -> JsResult {
    let Visit {
        view,
        length,
        callback,
        ..
    } = Visit::new(vm, args)?;
    let mut indices = direction.indices(length);
    let first = args
        .values
        .get(1)
        .copied()
        .or_else(|| Some(element_at(vm, view, indices.next()?)));
    let mut total =
        first.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?;
    for index in indices {
        vm.poll()?;
        let element = element_at(vm, view, index);
        total = callback.call(
            vm,
            Value::UNDEFINED,
            &[total, element, index.into(), view.into()],
        )?;
    }
    Ok(total)
}
