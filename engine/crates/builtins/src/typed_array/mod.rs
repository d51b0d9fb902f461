//! `%TypedArray%` and its twelve subclasses.

mod callbacks;
mod construct;
mod copying;
mod encodings;
mod reading;

use tickscope_vm::{
    Args, Attributes, ElementType, Family, Intrinsic, JsResult, Native, TypedArray, Value, Vm,
    WellKnown, name,
};

use crate::array::{ArrayIterator, IterationKind};
use crate::buffer::{detached_error, require_mutable};
use crate::support::SPECIES;
use callbacks::{Direction, Found};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &ABSTRACT,
        &CONSTRUCTORS,
        &STATICS,
        &METHODS,
        &encodings::STATICS,
        &encodings::METHODS,
    ]
}

static ABSTRACT: [Native; 1] = [Native::constructor("TypedArray", 0, |vm, _| {
    Err(vm.type_error("Abstract class TypedArray not directly constructable"))
})];

macro_rules! constructors {
    ($($type:ident)*) => {
        [$(
            Native::constructor(ElementType::$type.name(), 3, |vm, args| construct::construct(vm, args, ElementType::$type))
                .kept_as(ElementType::$type.constructor()),
        )*]
    };
}

/// In the order of [`ElementType::ALL`].
static CONSTRUCTORS: [Native; 12] = constructors!(Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

static STATICS: [Native; 3] = [
    Native::method("of", 0, construct::of),
    Native::method("from", 1, construct::from),
    SPECIES,
];

static METHODS: [Native; 35] = [
    Native::getter("buffer", |vm, args| Ok(this(vm, args)?.buffer().into())),
    Native::getter("byteLength", |vm, args| {
        Ok(this(vm, args)?.bytes().len().into())
    }),
    Native::getter("byteOffset", byte_offset),
    Native::getter("length", |vm, args| Ok(this(vm, args)?.length().into())),
    Native::method("entries", 0, |vm, args| {
        iterate(vm, args, IterationKind::Entries)
    }),
    Native::method("keys", 0, |vm, args| iterate(vm, args, IterationKind::Keys)),
    Native::method("values", 0, |vm, args| {
        iterate(vm, args, IterationKind::Values)
    })
    .kept_as(Intrinsic::TypedArrayPrototypeValues),
    Native::method("at", 1, reading::at),
    Native::method("copyWithin", 2, copying::copy_within),
    Native::method("every", 1, callbacks::every),
    Native::method("fill", 1, copying::fill),
    Native::method("find", 1, |vm, args| {
        callbacks::find(vm, args, Direction::Up, Found::Value)
    }),
    Native::method("findIndex", 1, |vm, args| {
        callbacks::find(vm, args, Direction::Up, Found::Index)
    }),
    Native::method("findLast", 1, |vm, args| {
        callbacks::find(vm, args, Direction::Down, Found::Value)
    }),
    Native::method("findLastIndex", 1, |vm, args| {
        callbacks::find(vm, args, Direction::Down, Found::Index)
    }),
    Native::method("includes", 1, reading::includes),
    Native::method("indexOf", 1, reading::index_of),
    Native::method("join", 1, reading::join),
    Native::method("lastIndexOf", 1, reading::last_index_of),
    Native::method("reverse", 0, copying::reverse),
    Native::method("set", 1, copying::set),
    Native::method("slice", 2, copying::slice),
    Native::method("some", 1, callbacks::some),
    Native::method("sort", 1, copying::sort),
    Native::method("subarray", 2, construct::subarray),
    Native::method("toReversed", 0, copying::to_reversed),
    Native::method("toSorted", 1, copying::to_sorted),
    Native::method("with", 2, copying::with),
    Native::method("filter", 1, callbacks::filter),
    Native::method("forEach", 1, callbacks::for_each),
    Native::method("map", 1, callbacks::map),
    Native::method("reduce", 1, |vm, args| {
        callbacks::reduce(vm, args, Direction::Up)
    }),
    Native::method("reduceRight", 1, |vm, args| {
        callbacks::reduce(vm, args, Direction::Down)
    }),
    Native::method("toLocaleString", 0, reading::to_locale_string),
    Native::getter("@@toStringTag", tag),
];

fn install(vm: &mut Vm) {
    let parent = vm.define_class(
        &ABSTRACT[0],
        Intrinsic::TypedArrayPrototype,
        &STATICS,
        &METHODS,
    );
    let shared = vm.intrinsic(Intrinsic::TypedArrayPrototype);
    shared.put(
        vm,
        name!("toString"),
        vm.intrinsic(Intrinsic::ArrayPrototypeToString),
        Attributes::HIDDEN,
    );
    shared.put(
        vm,
        WellKnown::Iterator,
        vm.intrinsic(Intrinsic::TypedArrayPrototypeValues),
        Attributes::HIDDEN,
    );
    for (element, native) in ElementType::ALL.into_iter().zip(&CONSTRUCTORS) {
        let constructor = match element {
            ElementType::Uint8 => vm.define_class(
                native,
                element.prototype(),
                &encodings::STATICS,
                &encodings::METHODS,
            ),
            _ => vm.define_class(native, element.prototype(), &[], &[]),
        };
        constructor.ordinary_set_prototype_of(vm, Some(*parent));
        for holder in [*constructor, vm.intrinsic(element.prototype())] {
            holder.put(
                vm,
                name!("BYTES_PER_ELEMENT"),
                element.size(),
                Attributes::FROZEN,
            );
        }
        vm.define_global(native.name, constructor);
    }
}

#[inline(always)]
fn this(vm: &mut Vm, args: &Args<'_>) -> JsResult<TypedArray> {
    args.this
        .cast()
        .ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// The length of a view that is neither detached nor out of bounds.
#[inline]
pub(crate) fn validated_length(vm: &mut Vm, args: &Args<'_>, view: TypedArray) -> JsResult<usize> {
    view.checked_length()
        .ok_or_else(|| detached_error(vm, args))
}

/// ValidateTypedArray of `this`, and its length.
#[inline]
fn validate(vm: &mut Vm, args: &Args<'_>) -> JsResult<(TypedArray, usize)> {
    let view = this(vm, args)?;
    Ok((view, validated_length(vm, args, view)?))
}

#[inline]
fn validate_for_writing(vm: &mut Vm, args: &Args<'_>) -> JsResult<(TypedArray, usize)> {
    let (view, length) = validate(vm, args)?;
    require_mutable(vm, args, view.buffer())?;
    Ok((view, length))
}

/// The element, or undefined if the view has shrunk.
#[inline(always)]
fn element_at(vm: &mut Vm, view: TypedArray, index: usize) -> Value {
    view.element(vm, index).unwrap_or(Value::UNDEFINED)
}

/// An argument as `slice` takes them.
#[inline]
fn relative_index(
    vm: &mut Vm,
    value: Value,
    length: usize,
    if_undefined: usize,
) -> JsResult<usize> {
    Ok(value.to_relative_index(vm, length as u64, if_undefined as u64)? as usize)
}

/// An argument as `at` takes them; `None` if it is negative even when counted from the end.
fn absolute_index(vm: &mut Vm, value: Value, length: usize) -> JsResult<Option<usize>> {
    let relative = value.to_integer(vm)? as i64;
    Ok(usize::try_from(if relative < 0 {
        length as i64 + relative
    } else {
        relative
    })
    .ok())
}

fn byte_offset(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let view = this(vm, args)?;
    Ok(view
        .checked_length()
        .map_or(0, |_| view.byte_offset())
        .into())
}

fn tag(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let view = args.this.cast::<TypedArray>();
    Ok(view.map_or(Value::UNDEFINED, |view| {
        vm.intrinsic_function(view.element_type().constructor())
            .info()
            .name()
            .into()
    }))
}

fn iterate(vm: &mut Vm, args: &Args<'_>, kind: IterationKind) -> JsResult {
    let (view, _) = validate(vm, args)?;
    Ok(ArrayIterator::new(vm, *view, kind).into())
}
