//! `ArrayBuffer`, `SharedArrayBuffer` and `DataView`.

mod data_view;

use tickscope_vm::{
    Args, ArrayBuffer, BufferKind, DataView, Family, Intrinsic, JsResult, Native, Thrown,
    TypedArray, Value, Vm, copy_bytes, name,
};

use crate::support::SPECIES;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTORS,
        &STATICS,
        &METHODS,
        &SHARED_STATICS,
        &SHARED_METHODS,
        &data_view::CONSTRUCTOR,
        &data_view::METHODS,
    ]
}

/// Which of the two classes a method belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Unshared,
    Shared,
}

use Class::{Shared, Unshared};

static CONSTRUCTORS: [Native; 2] = [
    Native::constructor("ArrayBuffer", 1, |vm, args| Unshared.construct(vm, args))
        .kept_as(Intrinsic::ArrayBuffer),
    Native::constructor("SharedArrayBuffer", 1, |vm, args| {
        Shared.construct(vm, args)
    })
    .kept_as(Intrinsic::SharedArrayBuffer),
];

static STATICS: [Native; 2] = [Native::method("isView", 1, is_view), SPECIES];
static SHARED_STATICS: [Native; 1] = [SPECIES];

static METHODS: [Native; 11] = [
    Native::getter("byteLength", |vm, args| {
        Ok(Unshared.this(vm, args)?.byte_length().into())
    }),
    Native::method("slice", 2, |vm, args| Unshared.slice(vm, args)),
    Native::getter("maxByteLength", |vm, args| {
        Ok(Unshared.this(vm, args)?.max_byte_length().into())
    }),
    Native::getter("resizable", |vm, args| {
        Ok(Unshared.this(vm, args)?.is_resizable().into())
    }),
    Native::method("resize", 1, |vm, args| Unshared.resize(vm, args)),
    Native::method("transfer", 0, |vm, args| {
        transfer(vm, args, BufferKind::Ordinary, true)
    }),
    Native::method("transferToFixedLength", 0, |vm, args| {
        transfer(vm, args, BufferKind::Ordinary, false)
    }),
    Native::getter("detached", |vm, args| {
        Ok(Unshared.this(vm, args)?.is_detached().into())
    }),
    Native::method("transferToImmutable", 0, |vm, args| {
        transfer(vm, args, BufferKind::Immutable, false)
    }),
    Native::method("sliceToImmutable", 2, slice_to_immutable),
    Native::getter("immutable", |vm, args| {
        Ok(Unshared.this(vm, args)?.is_immutable().into())
    }),
];

static SHARED_METHODS: [Native; 5] = [
    Native::getter("byteLength", |vm, args| {
        Ok(Shared.this(vm, args)?.byte_length().into())
    }),
    Native::method("slice", 2, |vm, args| Shared.slice(vm, args)),
    Native::getter("maxByteLength", |vm, args| {
        Ok(Shared.this(vm, args)?.max_byte_length().into())
    }),
    Native::getter("growable", |vm, args| {
        Ok(Shared.this(vm, args)?.is_resizable().into())
    }),
    Native::method("grow", 1, |vm, args| Shared.resize(vm, args)),
];

fn install(vm: &mut Vm) {
    define_tagged_class(
        vm,
        &CONSTRUCTORS[0],
        Intrinsic::ArrayBufferPrototype,
        &STATICS,
        &METHODS,
    );
    define_tagged_class(
        vm,
        &CONSTRUCTORS[1],
        Intrinsic::SharedArrayBufferPrototype,
        &SHARED_STATICS,
        &SHARED_METHODS,
    );
    define_tagged_class(
        vm,
        &data_view::CONSTRUCTOR[0],
        Intrinsic::DataViewPrototype,
        &[],
        &data_view::METHODS,
    );
}

fn define_tagged_class(
    vm: &mut Vm,
    native: &'static Native,
    prototype: Intrinsic,
    statics: &'static [Native],
    methods: &'static [Native],
) {
    let constructor = vm.define_class(native, prototype, statics, methods);
    vm.intrinsic(prototype).define_tag(vm, native.name);
    vm.define_global(native.name, constructor);
}

/// The TypeError for a buffer that is detached, or a view that is out of bounds.
#[cold]
pub(crate) fn detached_error(vm: &mut Vm, args: &Args<'_>) -> Thrown {
    let method = args.callee.info().display_name();
    vm.type_error(format!("Cannot perform {method} on a detached ArrayBuffer"))
}

#[inline]
pub(crate) fn require_attached(vm: &mut Vm, args: &Args<'_>, buffer: ArrayBuffer) -> JsResult<()> {
    if buffer.is_detached() {
        return Err(detached_error(vm, args));
    }
    Ok(())
}

#[inline]
pub(crate) fn require_mutable(vm: &mut Vm, args: &Args<'_>, buffer: ArrayBuffer) -> JsResult<()> {
    #[cold]
    fn error(vm: &mut Vm, args: &Args<'_>) -> Thrown {
        let method = args.callee.info().display_name();
        vm.type_error(format!(
            "Cannot perform {method} on an immutable ArrayBuffer"
        ))
    }
    if buffer.is_immutable() {
        return Err(error(vm, args));
    }
    Ok(())
}

fn is_view(_: &mut Vm, args: &Args<'_>) -> JsResult {
    let value = args.get(0);
    Ok((value.cast::<TypedArray>().is_some() || value.cast::<DataView>().is_some()).into())
}

/// ResolveBounds, of the first two arguments.
fn resolve_bounds(vm: &mut Vm, args: &Args<'_>, buffer: ArrayBuffer) -> JsResult<(usize, usize)> {
    require_attached(vm, args, buffer)?;
    let length = buffer.byte_length().into();
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?;
    Ok((start as usize, end as usize))
}

impl Class {
    fn of(self, value: Value) -> Option<ArrayBuffer> {
        value
            .cast::<ArrayBuffer>()
            .filter(|buffer| buffer.is_shared() == (self == Shared))
    }

    fn this(self, vm: &mut Vm, args: &Args<'_>) -> JsResult<ArrayBuffer> {
        self.of(args.this).ok_or_else(|| args.wrong_receiver(vm))
    }

    fn construct(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        args.require_new(vm)?;
        let length = args.get(0).to_index(vm, "array buffer length")?;
        let max_length = match args.get(1).as_object() {
            Some(options) => options.get(vm, name!("maxByteLength"))?.defined(),
            None => None,
        };
        let max_length = max_length
            .map(|value| value.to_index(vm, "array buffer max length"))
            .transpose()?;
        if max_length.is_some_and(|max_length| max_length < length) {
            return Err(vm.range_error("Invalid array buffer max length"));
        }
        let (prototype, kind) = match self {
            Unshared => (Intrinsic::ArrayBufferPrototype, BufferKind::Ordinary),
            Shared => (Intrinsic::SharedArrayBufferPrototype, BufferKind::Shared),
        };
        let prototype = args.prototype_for(vm, prototype)?;
        ArrayBuffer::new(vm, prototype, kind, length, max_length).map(Value::from)
    }

    fn slice(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        let source = self.this(vm, args)?;
        let (start, end) = resolve_bounds(vm, args, source)?;
        let length = end.saturating_sub(start);
        let default = if self == Shared {
            Intrinsic::SharedArrayBuffer
        } else {
            Intrinsic::ArrayBuffer
        };
        let made = source
            .species_constructor(vm, default)?
            .construct(vm, &[length.into()])?;
        let Some(target) = self.of(made.into()) else {
            return Err(vm.type_error("ArrayBuffer subclass did not return a buffer of its class"));
        };
        require_attached(vm, args, target)?;
        require_mutable(vm, args, target)?;
        if target.storage() == source.storage() {
            return Err(
                vm.type_error("ArrayBuffer subclass returned this from species constructor")
            );
        }
        if target.bytes().len() < length {
            return Err(vm.type_error("ArrayBuffer subclass returned too short a buffer"));
        }
        require_attached(vm, args, source)?;
        let bytes = source.bytes();
        let bytes = bytes.get(start..end.min(bytes.len())).unwrap_or(&[]);
        copy_bytes(&target.bytes()[..bytes.len()], bytes);
        Ok(target.into())
    }

    /// `resize` and `grow`.
    fn resize(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        let buffer = self
            .of(args.this)
            .filter(|buffer| buffer.is_resizable())
            .ok_or_else(|| args.wrong_receiver(vm))?;
        let length = args.get(0).to_index(vm, "length parameter")?;
        require_attached(vm, args, buffer)?;
        let least = if self == Shared {
            buffer.byte_length().into()
        } else {
            0
        };
        if !(least..=buffer.max_byte_length() as u64).contains(&length) {
            let method = args.callee.info().display_name();
            return Err(vm.range_error(format!("{method}: Invalid length parameter")));
        }
        buffer.resize(vm, length)?;
        Ok(Value::UNDEFINED)
    }
}

/// ArrayBufferCopyAndDetach.
fn transfer(vm: &mut Vm, args: &Args<'_>, kind: BufferKind, stays_resizable: bool) -> JsResult {
    let buffer = Unshared.this(vm, args)?;
    let length = match args.get(0).defined() {
        Some(length) => length.to_index(vm, "array buffer length")?,
        None => buffer.byte_length().into(),
    };
    require_attached(vm, args, buffer)?;
    require_mutable(vm, args, buffer)?;
    let max_length =
        (stays_resizable && buffer.is_resizable()).then(|| buffer.max_byte_length() as u64);
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.range_error("Invalid array buffer length"));
    }
    buffer
        .transfer(vm, kind, length, max_length)
        .map(Value::from)
}

fn slice_to_immutable(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = Unshared.this(vm, args)?;
    let (start, end) = resolve_bounds(vm, args, source)?;
    require_attached(vm, args, source)?;
    let Some(bytes) = source.bytes().get(start.min(end)..end) else {
        return Err(vm.range_error("The end of the slice is outside the bounds of the buffer"));
    };
    let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
    let target = ArrayBuffer::new(
        vm,
        prototype,
        BufferKind::Immutable,
        bytes.len() as u64,
        None,
    )?;
    copy_bytes(target.bytes(), bytes);
    Ok(target.into())
}
