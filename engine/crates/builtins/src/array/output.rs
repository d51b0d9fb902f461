//! The object that a method fills with its results.

use tickscope_vm::watch::Protector;
use tickscope_vm::{Array, Intrinsic, JsResult, Object, Value, Vm, WellKnown, name};

/// Room is made in advance for no more than this, since the source may be mostly holes.
const LARGEST_RESERVATION: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Output {
    /// An ordinary array that no script has seen. It starts empty whatever length was asked for,
    /// so that it stays packed if it is filled in order.
    Private(Array),
    /// Whatever a subclass's constructor returned.
    Constructed(Object),
}

/// Whether ArraySpeciesCreate would make an ordinary array, without running any JavaScript.
#[inline(always)]
pub(super) fn has_ordinary_species(vm: &mut Vm, object: Object) -> bool {
    object.shape() == vm.realm().array_shape() && vm.holds(Protector::ArraySpecies)
}

impl Output {
    /// ArrayCreate.
    #[inline]
    pub(super) fn array(vm: &mut Vm, length: u64) -> JsResult<Self> {
        if length > u32::MAX.into() {
            return Err(vm.range_error("Invalid array length"));
        }
        Ok(Self::Private(Array::with_capacity(
            vm,
            length.min(LARGEST_RESERVATION) as usize,
        )))
    }

    /// ArraySpeciesCreate.
    #[inline]
    pub(super) fn species_of(vm: &mut Vm, source: Object, length: u64) -> JsResult<Self> {
        if has_ordinary_species(vm, source) {
            return Self::array(vm, length);
        }
        match species_constructor(vm, source)?.defined() {
            Some(species) => {
                species.to_constructor(vm)?;
                Self::constructed_by(vm, species, Some(length))
            }
            None => Self::array(vm, length),
        }
    }

    /// `new constructor(length)`, or an ordinary array if that is no constructor.
    pub(super) fn constructed_by(
        vm: &mut Vm,
        constructor: Value,
        length: Option<u64>,
    ) -> JsResult<Self> {
        let ordinary = vm.intrinsic_function(Intrinsic::Array);
        match constructor
            .as_constructor()
            .filter(|&constructor| constructor != ordinary)
        {
            Some(constructor) => constructor
                .construct(vm, length.map(Value::from).as_slice())
                .map(Self::Constructed),
            None => Self::array(vm, length.unwrap_or(0)),
        }
    }

    pub(super) fn object(self) -> Object {
        match self {
            Self::Private(array) => *array,
            Self::Constructed(object) => object,
        }
    }

    /// CreateDataPropertyOrThrow.
    #[inline(always)]
    pub(super) fn put(self, vm: &mut Vm, index: u64, value: Value) -> JsResult<()> {
        match self {
            Self::Private(array) if index == array.length().into() && index < u32::MAX.into() => {
                array.push(vm, value);
                Ok(())
            }
            _ => self.put_slowly(vm, index, value),
        }
    }

    #[inline(never)]
    fn put_slowly(self, vm: &mut Vm, index: u64, value: Value) -> JsResult<()> {
        vm.poll()?;
        self.object().create_data_property(vm, index, value)
    }

    /// Sets its length, and gives it as the method's result.
    #[inline]
    pub(super) fn finish(self, vm: &mut Vm, length: u64) -> JsResult {
        if !matches!(self, Self::Private(array) if length == array.length().into()) {
            super::set_length(vm, self.object(), length)?;
        }
        Ok(self.object().into())
    }
}

/// The constructor that ArraySpeciesCreate would use, or undefined for an ordinary array.
fn species_constructor(vm: &mut Vm, source: Object) -> JsResult {
    if !Value::from(source).is_array(vm)? {
        return Ok(Value::UNDEFINED);
    }
    let constructor = source.get(vm, name!("constructor"))?;
    if let Some(function) = constructor.as_constructor() {
        let realm = function.function_realm(vm)?;
        if realm != vm.realm() && function == realm.function(Intrinsic::Array) {
            return Ok(Value::UNDEFINED);
        }
    }
    let Some(constructor) = constructor.as_object() else {
        return Ok(constructor);
    };
    let species = constructor.get(vm, WellKnown::Species)?;
    Ok(if species.is_null() {
        Value::UNDEFINED
    } else {
        species
    })
}
