//! The ways to make a typed array.

use tickscope_vm::watch::Protector;
use tickscope_vm::{
    Args, Array, ArrayBuffer, ElementType, Function, Intrinsic, IteratorRecord, JsResult, Object,
    TypedArray, Value, Vm, WellKnown,
};

use super::copying::{copy_array_like, require_same_content};
use super::{relative_index, this, validated_length};
use crate::buffer::{require_attached, require_mutable};

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>, element: ElementType) -> JsResult {
    args.require_new(vm)?;
    let first = args.get(0);
    let Some(source) = first.as_object() else {
        let length = to_length(vm, first)?;
        let prototype = args.prototype_for(vm, element.prototype())?;
        return TypedArray::allocate_with_prototype(vm, prototype, element, length)
            .map(Value::from);
    };
    let prototype = args.prototype_for(vm, element.prototype())?;
    if let Some(buffer) = source.cast() {
        return view_of(
            vm,
            args,
            prototype,
            element,
            buffer,
            [args.get(1), args.get(2)],
        )
        .map(Value::from);
    }
    if let Some(source) = source.cast::<TypedArray>() {
        let length = validated_length(vm, args, source)?;
        let target = TypedArray::allocate_with_prototype(vm, prototype, element, length as u64)?;
        require_same_content(vm, target, source)?;
        target.copy_from(0, source, 0..length);
        return Ok(target.into());
    }
    // Converting numbers runs no script that could change the array, so it needs no copy.
    let is_numeric = |array: &Array| {
        array
            .fast_values()
            .is_some_and(|values| values.iter().flatten().all(|value| value.is_number()))
    };
    let (items, length) = match vm.iterates_by_index(first).filter(is_numeric) {
        Some(array) if array.is_plain() => (*array, array.length().into()),
        _ => items_of(vm, first)?,
    };
    let target = TypedArray::allocate_with_prototype(vm, prototype, element, length)?;
    copy_array_like(vm, target, 0, items, length as usize)?;
    Ok(target.into())
}

fn to_length(vm: &mut Vm, value: Value) -> JsResult<u64> {
    let length = value.to_integer(vm)?;
    if !(0.0..=tickscope_vm::MAX_SAFE_INTEGER as f64).contains(&length) {
        return Err(vm.range_error(format!("Invalid typed array length: {value:?}")));
    }
    Ok(length as u64)
}

/// A copy of what an iterable yields, or else the source as an array-like object; and its length.
fn items_of(vm: &mut Vm, source: Value) -> JsResult<(Object, u64)> {
    let mut iterator = if vm.iterates_by_index(source).is_some() {
        IteratorRecord::from_iterable(vm, source)?
    } else {
        let Some(method) = source.get_method(vm, WellKnown::Iterator)? else {
            let items = source.to_object(vm)?;
            return Ok((items, items.length_of_array_like(vm)?));
        };
        if let Some(view) = source
            .cast::<TypedArray>()
            .filter(|view| view.checked_length().is_some())
            && vm.realm().value(Intrinsic::TypedArrayPrototypeValues) == Some(method.into())
            && vm.holds(Protector::ArrayIteration)
        {
            return Ok((*view.duplicate(vm)?, view.length() as u64));
        }
        IteratorRecord::from_method(vm, source, method)?
    };
    let items = Array::new(vm);
    while let Some(item) = iterator.step(vm)? {
        items.push(vm, item);
    }
    Ok((*items, items.length().into()))
}

/// InitializeTypedArrayFromArrayBuffer.
fn view_of(
    vm: &mut Vm,
    args: &Args<'_>,
    prototype: Object,
    element: ElementType,
    buffer: ArrayBuffer,
    [offset, length]: [Value; 2],
) -> JsResult<TypedArray> {
    let (name, size) = (element.name(), element.size() as u64);
    let offset = offset.to_index(vm, "typed array offset")?;
    if !offset.is_multiple_of(size) {
        return Err(vm.range_error(format!(
            "start offset of {name} should be a multiple of {size}"
        )));
    }
    let length = length
        .defined()
        .map(|length| to_length(vm, length))
        .transpose()?;
    require_attached(vm, args, buffer)?;
    let total = u64::from(buffer.byte_length());
    let length = match (length, total.checked_sub(offset)) {
        (Some(length), Some(room)) if length * size <= room => Some(length),
        (Some(length), _) => {
            return Err(vm.range_error(format!("Invalid typed array length: {length}")));
        }
        (None, None) => {
            return Err(vm.range_error(format!(
                "Start offset {offset} is outside the bounds of the buffer"
            )));
        }
        (None, Some(_)) if buffer.is_resizable() => None,
        (None, Some(room)) if room.is_multiple_of(size) => Some(room / size),
        (None, Some(_)) => {
            return Err(vm.range_error(format!(
                "byte length of {name} should be a multiple of {size}"
            )));
        }
    };
    Ok(TypedArray::new(
        vm,
        prototype,
        element,
        buffer,
        offset as u32,
        length.map(|length| length as u32),
    ))
}

/// TypedArrayCreateFromCtor, without the checks for a length.
fn create_with(
    vm: &mut Vm,
    args: &Args<'_>,
    constructor: Function,
    arguments: &[Value],
) -> JsResult<TypedArray> {
    let made = constructor.construct(vm, arguments)?;
    let view = made
        .cast()
        .ok_or_else(|| vm.type_error("this is not a typed array."))?;
    validated_length(vm, args, view)?;
    Ok(view)
}

/// TypedArrayCreateFromCtor, for a view that is to be filled.
fn create_with_length(
    vm: &mut Vm,
    args: &Args<'_>,
    constructor: Function,
    length: u64,
) -> JsResult<TypedArray> {
    let view = create_with(vm, args, constructor, &[length.into()])?;
    require_mutable(vm, args, view.buffer())?;
    if (view.length() as u64) < length {
        return Err(
            vm.type_error("Derived TypedArray constructor created an array which was too small")
        );
    }
    Ok(view)
}

/// The species constructor; `None` if it is this realm's for the element type.
fn custom_species(vm: &mut Vm, exemplar: TypedArray) -> JsResult<Option<Function>> {
    let default = exemplar.element_type().constructor();
    let species = exemplar.species_constructor(vm, default)?;
    Ok((species != vm.intrinsic_function(default)).then_some(species))
}

/// TypedArraySpeciesCreate, for a view that is to be filled.
pub(super) fn species_create(
    vm: &mut Vm,
    args: &Args<'_>,
    exemplar: TypedArray,
    length: usize,
) -> JsResult<TypedArray> {
    let Some(species) = custom_species(vm, exemplar)? else {
        return TypedArray::allocate(vm, exemplar.element_type(), length as u64);
    };
    let view = create_with_length(vm, args, species, length as u64)?;
    require_same_content(vm, view, exemplar)?;
    Ok(view)
}

pub(super) fn subarray(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = this(vm, args)?;
    let (element, buffer, length) = (source.element_type(), source.buffer(), source.length());
    let start = relative_index(vm, args.get(0), length, 0)?;
    let end = relative_index(vm, args.get(1), length, length)?;
    let offset = Value::from(source.byte_offset() as usize + start * element.size());
    let tracks_length = source.tracks_length() && args.get(1).is_undefined();
    let count = if tracks_length {
        Value::UNDEFINED
    } else {
        end.saturating_sub(start).into()
    };
    let Some(species) = custom_species(vm, source)? else {
        let prototype = vm.intrinsic(element.prototype());
        return view_of(vm, args, prototype, element, buffer, [offset, count]).map(Value::from);
    };
    let arguments = [buffer.into(), offset, count];
    let view = create_with(
        vm,
        args,
        species,
        &arguments[..3 - usize::from(tracks_length)],
    )?;
    require_same_content(vm, view, source)?;
    Ok(view.into())
}

pub(super) fn of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let constructor = args.this.to_constructor(vm)?;
    let target = create_with_length(vm, args, constructor, args.values.len() as u64)?;
    for (index, &value) in args.values.iter().enumerate() {
        target.set_element(vm, index, value)?;
    }
    Ok(target.into())
}

pub(super) fn from(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let constructor = args.this.to_constructor(vm)?;
    let mapper = args
        .get(1)
        .defined()
        .map(|mapper| mapper.to_function(vm))
        .transpose()?;
    let (items, length) = items_of(vm, args.get(0))?;
    let target = create_with_length(vm, args, constructor, length)?;
    let Some(mapper) = mapper else {
        copy_array_like(vm, target, 0, items, length as usize)?;
        return Ok(target.into());
    };
    for index in 0..length as usize {
        vm.poll()?;
        let item = items.get(vm, index)?;
        let mapped = mapper.call(vm, args.get(2), &[item, index.into()])?;
        target.set_element(vm, index, mapped)?;
    }
    Ok(target.into())
}
