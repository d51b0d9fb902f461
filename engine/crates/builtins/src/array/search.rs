//! `at`, `indexOf`, `lastIndexOf` and `includes`.

use tickscope_vm::{Args, Array, BigInt, ElementsKind, JsResult, Object, Value, Vm};

use super::{Direction, read, read_present, receiver};

const NOT_FOUND: Value = Value::smi(-1);

/// The index that `at` and `with` mean, if it is in range.
pub(super) fn actual_index(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 {
        relative + length as f64
    } else {
        relative
    };
    (0.0..length as f64)
        .contains(&index)
        .then_some(index as u64)
}

pub(super) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    match actual_index(args.get(0).to_integer(vm)?, length) {
        Some(index) => read(vm, object, index),
        None => Ok(Value::UNDEFINED),
    }
}

#[inline(always)]
fn position(
    values: &[Option<Value>],
    direction: Direction,
    matches: impl FnMut(&Option<Value>) -> bool,
) -> Option<usize> {
    match direction {
        Direction::Forward => values.iter().position(matches),
        Direction::Backward => values.iter().rposition(matches),
    }
}

/// Where an element is strictly equal to `wanted`. The comparison is chosen once, by its type.
#[inline(always)]
fn find_fast(
    vm: &mut Vm,
    kind: ElementsKind,
    values: &[Option<Value>],
    wanted: Value,
    direction: Direction,
) -> Option<usize> {
    let mut bits = wanted;
    if let Some(number) = wanted.as_number() {
        if !matches!(kind, ElementsKind::PackedSmi | ElementsKind::HoleySmi) {
            return position(values, direction, |value| {
                value.and_then(Value::as_number) == Some(number)
            });
        }
        // Adding zero turns -0 into +0.
        bits = Value::number(number + 0.0);
    } else if let Some(string) = wanted.as_string() {
        return position(values, direction, |value| {
            value
                .and_then(Value::as_string)
                .is_some_and(|other| string.equals(vm, other))
        });
    } else if let Some(bigint) = wanted.cast::<BigInt>() {
        return position(values, direction, |value| {
            value
                .and_then(Value::cast)
                .is_some_and(|other| bigint.equals(other))
        });
    }
    let is_wanted = |&value: &Option<Value>| value == Some(bits);
    // A test of several at once has no branch for each.
    let lacks = |chunk: &&[_; 8]| {
        !chunk
            .iter()
            .fold(false, |found, value| found | is_wanted(value))
    };
    let skipped = match direction {
        Direction::Forward => 8 * values.as_chunks().0.iter().take_while(lacks).count(),
        Direction::Backward => 0,
    };
    Some(skipped + position(&values[skipped..], direction, is_wanted)?)
}

/// The first or last index from `start` up to `end` whose element is strictly equal to `wanted`.
#[inline(always)]
fn find(
    vm: &mut Vm,
    object: Object,
    start: u64,
    end: u64,
    wanted: Value,
    direction: Direction,
) -> JsResult<Option<u64>> {
    if let Some(values) =
        searchable(object).and_then(|values| values.get(start as usize..end as usize))
    {
        let offset = find_fast(vm, object.elements_kind(), values, wanted, direction);
        return Ok(offset.map(|offset| start + offset as u64));
    }
    for index in direction.indices(end - start).map(|offset| start + offset) {
        if read_present(vm, object, index)?.is_some_and(|value| value.strictly_equals(vm, wanted)) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The elements, if they alone say what each index holds.
#[inline(always)]
fn searchable<'a>(object: Object) -> Option<&'a [Option<Value>]> {
    let values = object.cast::<Array>()?.fast_values()?;
    (object.elements_kind().is_packed() || object.inherits_no_elements()).then_some(values)
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    if length == 0 {
        return Ok(NOT_FOUND);
    }
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    Ok(
        find(vm, object, start, length, args.get(0), Direction::Forward)?
            .map_or(NOT_FOUND, Value::from),
    )
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    if length == 0 {
        return Ok(NOT_FOUND);
    }
    let last = match args.values.get(1) {
        Some(from) => from.to_integer(vm)?,
        None => -1.0,
    };
    let end = ((if last < 0.0 {
        last + length as f64
    } else {
        last
    } + 1.0) as u64)
        .min(length);
    Ok(find(vm, object, 0, end, args.get(0), Direction::Backward)?.map_or(NOT_FOUND, Value::from))
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    if length == 0 {
        return Ok(Value::FALSE);
    }
    let (wanted, start) = (args.get(0), args.get(1).to_relative_index(vm, length, 0)?);
    // It differs from `indexOf` in finding holes and NaN.
    let is_ordinary = !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan);
    if is_ordinary && searchable(object).is_some() {
        return Ok(find(vm, object, start, length, wanted, Direction::Forward)?
            .is_some()
            .into());
    }
    for index in start..length {
        if read(vm, object, index)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
