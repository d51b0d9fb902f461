//! The methods that change their receiver, apart from `sort`.

use tickscope_vm::{Args, Array, JsResult, Object, Value, Vm};

use super::copy::copy_range;
use super::{Direction, check_growth, plain, read, read_present, receiver, set_length, write};

pub(super) fn push(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    // A plain array is far shorter than the limit, but may stop being plain as it grows.
    if let Some(array) = args.this.cast::<Array>().filter(|array| array.is_plain()) {
        for &value in args.values {
            array.push(vm, value);
        }
        return Ok(array.length().into());
    }
    push_slowly(vm, args)
}

#[inline(never)]
fn push_slowly(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    replace(vm, object, length, length, 0, args.values).map(Value::from)
}

pub(super) fn pop(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(array) = args.this.cast::<Array>().filter(|array| array.is_plain()) {
        return Ok(array.pop().unwrap_or(Value::UNDEFINED));
    }
    let (object, length) = receiver(vm, args)?;
    remove_one(vm, object, length, length.saturating_sub(1))
}

pub(super) fn shift(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(array) = args.this.cast::<Array>().filter(|array| array.is_plain()) {
        return Ok(array.shift().unwrap_or(Value::UNDEFINED));
    }
    let (object, length) = receiver(vm, args)?;
    remove_one(vm, object, length, 0)
}

fn remove_one(vm: &mut Vm, object: Object, length: u64, index: u64) -> JsResult {
    let value = if length == 0 {
        Value::UNDEFINED
    } else {
        read(vm, object, index)?
    };
    replace(vm, object, length, index, length.min(1), &[])?;
    Ok(value)
}

pub(super) fn unshift(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    replace(vm, object, length, 0, 0, args.values).map(Value::from)
}

/// The start and the number of elements to remove, as `splice` and `toSpliced` take them.
#[inline]
pub(super) fn splice_range(vm: &mut Vm, args: &Args<'_>, length: u64) -> JsResult<(u64, u64)> {
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let removed = match args.values {
        [] => 0,
        [_] => length - start,
        [_, count, ..] => (count.to_integer(vm)? as u64).min(length - start),
    };
    check_growth(vm, length - removed + args.rest(2).len() as u64)?;
    Ok((start, removed))
}

pub(super) fn splice(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let (start, removed) = splice_range(vm, args, length)?;
    let result = copy_range(vm, object, start, removed)?;
    replace(vm, object, length, start, removed, args.rest(2))?;
    Ok(result)
}

/// Puts `values` in the place of `removed` elements from `start` on. Gives the new length.
fn replace(
    vm: &mut Vm,
    object: Object,
    length: u64,
    start: u64,
    removed: u64,
    values: &[Value],
) -> JsResult<u64> {
    let inserted = values.len() as u64;
    let new_length = length - removed + inserted;
    if plain(object, length)
        .is_some_and(|array| array.splice(vm, start as usize..(start + removed) as usize, values))
    {
        return Ok(new_length);
    }
    check_growth(vm, new_length)?;
    if inserted != removed {
        let direction = if inserted < removed {
            Direction::Forward
        } else {
            Direction::Backward
        };
        move_elements(
            vm,
            object,
            start + removed,
            start + inserted,
            length - start - removed,
            direction,
        )?;
    }
    for index in (new_length..length).rev() {
        write(vm, object, index, None)?;
    }
    for (index, &value) in (start..).zip(values) {
        write(vm, object, index, Some(value))?;
    }
    set_length(vm, object, new_length)?;
    Ok(new_length)
}

fn move_elements(
    vm: &mut Vm,
    object: Object,
    from: u64,
    to: u64,
    count: u64,
    direction: Direction,
) -> JsResult<()> {
    for offset in direction.indices(count) {
        let value = read_present(vm, object, from + offset)?;
        write(vm, object, to + offset, value)?;
    }
    Ok(())
}

pub(super) fn copy_within(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let to = args.get(0).to_relative_index(vm, length, 0)?;
    let from = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?;
    let count = end.saturating_sub(from).min(length - to);
    let direction = if from < to && to < from + count {
        Direction::Backward
    } else {
        Direction::Forward
    };
    move_elements(vm, object, from, to, count, direction)?;
    Ok(object.into())
}

pub(super) fn fill(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let value = args.get(0);
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?;
    for index in start..end {
        // A sparse array becomes plain again as it fills up.
        if let Some(array) = plain(object, length) {
            array.fill(vm, index as usize..end as usize, value);
            break;
        }
        write(vm, object, index, Some(value))?;
    }
    Ok(object.into())
}

pub(super) fn reverse(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    if let Some(array) = plain(object, length) {
        array.reverse();
        return Ok(object.into());
    }
    for lower in 0..length / 2 {
        let upper = length - 1 - lower;
        let values = [
            read_present(vm, object, lower)?,
            read_present(vm, object, upper)?,
        ];
        if values != [None, None] {
            write(vm, object, lower, values[1])?;
            write(vm, object, upper, values[0])?;
        }
    }
    Ok(object.into())
}
