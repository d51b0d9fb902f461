//! The methods that copy elements to a new array.

use tickscope_vm::watch::Protector;
use tickscope_vm::{Args, Array, Function, JsResult, Object, Value, Vm, WellKnown};

use super::mutate::splice_range;
use super::output::{Output, has_ordinary_species};
use super::search::actual_index;
use super::{check_growth, read, read_present, receiver};
use crate::support::coerce_this;

/// A new array of the source's species, with `count` of its elements from `start` on.
#[inline]
pub(super) fn copy_range(vm: &mut Vm, source: Object, start: u64, count: u64) -> JsResult {
    if let Some(array) = source.cast::<Array>()
        && array.is_plain()
        && start + count <= array.length().into()
        && has_ordinary_species(vm, source)
    {
        return Ok(array
            .slice(vm, start as usize..(start + count) as usize, 0)
            .into());
    }
    let output = Output::species_of(vm, source, count)?;
    copy_present(vm, source, start, count, output, 0)?;
    output.finish(vm, count)
}

fn copy_present(
    vm: &mut Vm,
    source: Object,
    from: u64,
    count: u64,
    output: Output,
    to: u64,
) -> JsResult<()> {
    for offset in 0..count {
        if let Some(value) = read_present(vm, source, from + offset)? {
            output.put(vm, to + offset, value)?;
        }
    }
    Ok(())
}

pub(super) fn slice(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?;
    copy_range(vm, object, start, end.saturating_sub(start))
}

/// IsConcatSpreadable, giving the object if so.
#[inline]
fn spreadable(vm: &mut Vm, value: Value) -> JsResult<Option<Object>> {
    let Some(object) = value.as_object() else {
        return Ok(None);
    };
    if object.shape() == vm.realm().array_shape() && vm.holds(Protector::ArraySpreading) {
        return Ok(Some(object));
    }
    let spreads = match object.get(vm, WellKnown::IsConcatSpreadable)?.defined() {
        Some(answer) => answer.is_truthy(),
        None => value.is_array(vm)?,
    };
    Ok(spreads.then_some(object))
}

pub(super) fn concat(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let first = coerce_this(vm, args.this)?;
    let items = || std::iter::once(first.into()).chain(args.values.iter().copied());
    let mut output = Output::species_of(vm, first, 0)?;
    let mut length = 0;
    for (position, item) in items().enumerate() {
        vm.poll()?;
        let Some(source) = spreadable(vm, item)? else {
            check_growth(vm, length + 1)?;
            output.put(vm, length, item)?;
            length += 1;
            continue;
        };
        let count = source.length_of_array_like(vm)?;
        check_growth(vm, length + count)?;
        let is_copied = match (
            output,
            source.cast::<Array>().filter(|array| array.is_plain()),
        ) {
            // Starting over from the first elements gives the result their kind, and its full size.
            (Output::Private(_), Some(source)) if length == 0 => {
                let spare = items().skip(position + 1).map(likely_length).sum();
                output = Output::Private(source.slice(vm, 0..count as usize, spare));
                true
            }
            (Output::Private(array), Some(source)) => {
                length == array.length().into()
                    && array.elements_kind().is_fast()
                    && array.append_from(vm, source, 0..count as usize)
            }
            _ => false,
        };
        if !is_copied {
            copy_present(vm, source, 0, count, output, length)?;
        }
        length += count;
    }
    output.finish(vm, length)
}

fn likely_length(item: Value) -> usize {
    item.cast::<Array>()
        .and_then(Array::fast_values)
        .map_or(1, <[_]>::len)
}

/// The state of FlattenIntoArray.
struct Flattening {
    output: Output,
    length: u64,
}

impl Flattening {
    fn run(
        vm: &mut Vm,
        source: Object,
        length: u64,
        depth: f64,
        mapper: Option<(Function, Value)>,
    ) -> JsResult {
        let output = Output::species_of(vm, source, 0)?;
        Self { output, length: 0 }.add(vm, source, length, depth, mapper)?;
        Ok(output.object().into())
    }

    fn add(
        &mut self,
        vm: &mut Vm,
        source: Object,
        length: u64,
        depth: f64,
        mapper: Option<(Function, Value)>,
    ) -> JsResult<()> {
        vm.check_stack()?;
        for index in 0..length {
            vm.poll()?;
            let Some(mut value) = read_present(vm, source, index)? else {
                continue;
            };
            if let Some((mapper, this)) = mapper {
                value = mapper.call(vm, this, &[value, index.into(), source.into()])?;
            }
            if let Some(inner) = value.as_object()
                && depth > 0.0
                && value.is_array(vm)?
            {
                let length = inner.length_of_array_like(vm)?;
                self.add(vm, inner, length, depth - 1.0, None)?;
            } else {
                self.output.put(vm, self.length, value)?;
                self.length += 1;
            }
        }
        Ok(())
    }
}

pub(super) fn flat(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let depth = args
        .get(0)
        .defined()
        .map_or(Ok(1.0), |depth| depth.to_integer(vm))?;
    Flattening::run(vm, object, length, depth, None)
}

pub(super) fn flat_map(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let mapper = args.get(0).to_function(vm)?;
    Flattening::run(vm, object, length, 1.0, Some((mapper, args.get(1))))
}

/// A new ordinary array without holes.
fn tabulate(
    vm: &mut Vm,
    length: u64,
    element: &mut dyn FnMut(&mut Vm, u64) -> JsResult,
) -> JsResult {
    let output = Output::array(vm, length)?;
    for index in 0..length {
        let value = element(vm, index)?;
        output.put(vm, index, value)?;
    }
    Ok(output.object().into())
}

pub(super) fn to_reversed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    tabulate(vm, length, &mut |vm, index| {
        read(vm, object, length - 1 - index)
    })
}

pub(super) fn to_spliced(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let (start, removed) = splice_range(vm, args, length)?;
    let values = args.rest(2);
    let inserted = values.len() as u64;
    tabulate(
        vm,
        length - removed + inserted,
        &mut |vm, index| match index.checked_sub(start) {
            None => read(vm, object, index),
            Some(offset) if offset < inserted => Ok(values[offset as usize]),
            Some(_) => read(vm, object, index - inserted + removed),
        },
    )
}

pub(super) fn with(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let relative = args.get(0).to_integer(vm)?;
    let Some(replaced) = actual_index(relative, length) else {
        return Err(vm.range_error(format!("Invalid index : {:?}", Value::from(relative))));
    };
    tabulate(vm, length, &mut |vm, index| {
        if index == replaced {
            Ok(args.get(1))
        } else {
            read(vm, object, index)
        }
    })
}
