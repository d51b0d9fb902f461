//! `DataView`.

use std::cell::Cell;

use tickscope_vm::{
    Args, ArrayBuffer, DataView, DataViewFields, ElementType, Intrinsic, JsResult, Native, Value,
    Vm,
};

use super::{detached_error, require_attached, require_mutable};

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("DataView", 1, construct)];

macro_rules! methods {
    ($($type:ident)*) => {
        [
            Native::getter("buffer", |vm, args| Ok(args.this_as::<DataView>(vm)?.buffer().into())),
            Native::getter("byteLength", |vm, args| Ok(this_in_bounds(vm, args)?.bytes().len().into())),
            Native::getter("byteOffset", |vm, args| Ok(this_in_bounds(vm, args)?.byte_offset().into())),
            $(
                Native::method(concat!("get", stringify!($type)), 1, |vm, args| get(vm, args, ElementType::$type)),
                Native::method(concat!("set", stringify!($type)), 2, |vm, args| set(vm, args, ElementType::$type)),
            )*
        ]
    };
}

pub(super) static METHODS: [Native; 25] =
    methods!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let Some(buffer) = args.get(0).cast::<ArrayBuffer>() else {
        return Err(vm.type_error("First argument to DataView constructor must be an ArrayBuffer"));
    };
    let offset = args.get(1).to_index(vm, "DataView offset")?;
    // How many bytes the view could have. Converting an argument can change that.
    let room = |vm: &mut Vm| {
        require_attached(vm, args, buffer)?;
        let room = u64::from(buffer.byte_length()).checked_sub(offset);
        room.ok_or_else(|| {
            vm.range_error(format!(
                "Start offset {offset} is outside the bounds of the buffer"
            ))
        })
    };
    let check = |vm: &mut Vm, length: Option<u64>, room: u64| match length {
        Some(length) if length > room => {
            Err(vm.range_error(format!("Invalid DataView length {length}")))
        }
        _ => Ok(()),
    };
    let first_room = room(vm)?;
    let length = args
        .get(2)
        .defined()
        .map(|length| length.to_index(vm, "DataView length"))
        .transpose()?;
    check(vm, length, first_room)?;
    let prototype = args.prototype_for(vm, Intrinsic::DataViewPrototype)?;
    let final_room = room(vm)?;
    check(vm, length, final_room)?;
    let fields = DataViewFields {
        buffer,
        byte_offset: offset as u32,
        fixed_length: length.unwrap_or(final_room) as u32,
        tracks_length: length.is_none() && buffer.is_resizable(),
    };
    Ok(DataView::create(vm, prototype, fields).into())
}

fn this_in_bounds(vm: &mut Vm, args: &Args<'_>) -> JsResult<DataView> {
    let view = args.this_as::<DataView>(vm)?;
    view.checked_length()
        .map(|_| view)
        .ok_or_else(|| detached_error(vm, args))
}

#[inline(always)]
fn to_offset(vm: &mut Vm, value: Value) -> JsResult<usize> {
    match value.as_smi().map(usize::try_from) {
        Some(Ok(offset)) => Ok(offset),
        // A negative offset is refused before the other arguments are converted.
        _ => match value.to_integer(vm)? {
            offset if (0.0..=tickscope_vm::MAX_SAFE_INTEGER as f64).contains(&offset) => {
                Ok(offset as usize)
            }
            _ => Err(vm.range_error(OUT_OF_BOUNDS)),
        },
    }
}

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

#[inline(always)]
fn bytes_at<'a>(
    vm: &mut Vm,
    args: &Args<'_>,
    view: DataView,
    offset: usize,
    size: usize,
) -> JsResult<&'a [Cell<u8>]> {
    let bytes = view
        .checked_bytes()
        .ok_or_else(|| detached_error(vm, args))?;
    bytes
        .get(offset..offset + size)
        .ok_or_else(|| vm.range_error(OUT_OF_BOUNDS))
}

/// Converts between little-endian order and the order that an argument asks for.
#[inline(always)]
fn reorder(bits: u64, element: ElementType, is_little_endian: Value) -> u64 {
    if is_little_endian.is_truthy() {
        bits
    } else {
        bits.swap_bytes() >> (64 - 8 * element.size())
    }
}

/// GetViewValue.
#[inline(always)]
fn get(vm: &mut Vm, args: &Args<'_>, element: ElementType) -> JsResult {
    let view = args.this_as::<DataView>(vm)?;
    let offset = to_offset(vm, args.get(0))?;
    let mut raw = [0; 8];
    for (byte, cell) in raw
        .iter_mut()
        .zip(bytes_at(vm, args, view, offset, element.size())?)
    {
        *byte = cell.get();
    }
    Ok(element.decode(vm, reorder(u64::from_le_bytes(raw), element, args.get(1))))
}

/// SetViewValue.
#[inline(always)]
fn set(vm: &mut Vm, args: &Args<'_>, element: ElementType) -> JsResult {
    let view = args.this_as::<DataView>(vm)?;
    require_mutable(vm, args, view.buffer())?;
    let offset = to_offset(vm, args.get(0))?;
    let raw = reorder(element.encode(vm, args.get(1))?, element, args.get(2)).to_le_bytes();
    for (cell, byte) in bytes_at(vm, args, view, offset, element.size())?
        .iter()
        .zip(raw)
    {
        cell.set(byte);
    }
    Ok(Value::UNDEFINED)
}
