//! Equality, ordering, `typeof` and `instanceof`.

use std::cmp::Ordering;

use num_traits::FromPrimitive;
use tickscope_bytecode::TypeName;

use crate::convert::string_to_bigint;
use crate::{
    BigInt, CellKind, Function, JsResult, JsString, Object, Prefer, Unpacked, Value, Vm, WellKnown,
    name,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Relation {
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
}

impl Relation {
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::Greater => left > right,
            Self::LessOrEqual => left <= right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Value {
    /// `self in target`, where `self` may be a private name.
    pub fn is_in(self, vm: &mut Vm, target: Self) -> JsResult<bool> {
        let Some(object) = target.as_object() else {
            return Err(vm.type_error(format!(
                "Cannot use 'in' operator to search for '{self:?}' in {target:?}"
            )));
        };
        let key = self.to_key(vm)?;
        if key.is_private() {
            return Ok(object.shape().find(key).is_some());
        }
        object.has_property(vm, key)
    }

    /// `===`
    #[inline]
    pub fn strictly_equals(self, vm: &mut Vm, other: Self) -> bool {
        if let (Some(left), Some(right)) = (self.as_number(), other.as_number()) {
            return left == right;
        }
        if self == other {
            return true;
        }
        if let Some(left) = self.as_string() {
            return other
                .as_string()
                .is_some_and(|right| left.equals(vm, right));
        }
        (self.cast::<BigInt>().zip(other.cast())).is_some_and(|(left, right)| left.equals(right))
    }

    /// SameValueZero.
    #[inline]
    pub fn same_value_zero(self, vm: &mut Vm, other: Self) -> bool {
        let is_nan = |value: Self| value.as_number().is_some_and(f64::is_nan);
        self.strictly_equals(vm, other) || is_nan(self) && is_nan(other)
    }

    /// SameValue.
    pub fn same_value(self, vm: &mut Vm, other: Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => Self::double(left) == Self::double(right),
            _ => self.strictly_equals(vm, other),
        }
    }

    /// `==`
    pub fn loosely_equals(self, vm: &mut Vm, other: Self) -> JsResult<bool> {
        if self.is_nullish() || other.is_nullish() {
            return Ok(self.is_nullish() && other.is_nullish());
        }
        if self.is_object() && other.is_object() {
            return Ok(self == other);
        }
        if self.as_cell().is_none() && other.as_cell().is_none() {
            return Ok(self.to_number(vm)? == other.to_number(vm)?);
        }
        let left = self.to_primitive(vm, Prefer::Default)?;
        let right = other.to_primitive(vm, Prefer::Default)?;
        Ok(match (left.unpack(), right.unpack()) {
            (Unpacked::String(left), Unpacked::String(right)) => left.equals(vm, right),
            (Unpacked::Symbol(_), _) | (_, Unpacked::Symbol(_)) => left == right,
            _ if left.is_nullish() || right.is_nullish() => false,
            _ => left.compare(vm, right)? == Some(Ordering::Equal),
        })
    }

    /// The order that `<` and its kin see, converting `self` first. `None` is unordered.
    pub fn compare(self, vm: &mut Vm, other: Self) -> JsResult<Option<Ordering>> {
        let left = self.to_primitive(vm, Prefer::Number)?;
        let right = other.to_primitive(vm, Prefer::Number)?;
        Ok(match (left.unpack(), right.unpack()) {
            (Unpacked::String(left), Unpacked::String(right)) => {
                Some(left.units(vm).cmp(&right.units(vm)))
            }
            (Unpacked::BigInt(left), _) => compare_bigint(vm, left, right)?,
            (_, Unpacked::BigInt(right)) => compare_bigint(vm, right, left)?.map(Ordering::reverse),
            _ => left.to_number(vm)?.partial_cmp(&right.to_number(vm)?),
        })
    }

    #[inline(always)]
    pub fn type_name(self) -> TypeName {
        match self.as_cell().map(|cell| cell.kind()) {
            Some(CellKind::String) => TypeName::String,
            Some(CellKind::Function | CellKind::CallableProxy) => TypeName::Function,
            Some(CellKind::Symbol) => TypeName::Symbol,
            Some(CellKind::BigInt) => TypeName::BigInt,
            Some(_) => TypeName::Object,
            None if self.is_number() => TypeName::Number,
            None if self.is_undefined() => TypeName::Undefined,
            None if self.is_null() => TypeName::Object,
            None => TypeName::Boolean,
        }
    }

    /// `typeof`
    pub fn type_of(self, vm: &mut Vm) -> JsString {
        let name = match self.type_name() {
            TypeName::Undefined => name!("undefined"),
            TypeName::Object => name!("object"),
            TypeName::Boolean => name!("boolean"),
            TypeName::Number => name!("number"),
            TypeName::String => name!("string"),
            TypeName::Symbol => name!("symbol"),
            TypeName::BigInt => name!("bigint"),
            TypeName::Function => name!("function"),
        };
        name.string(vm)
    }

    /// InstanceofOperator.
    pub fn instance_of(self, vm: &mut Vm, target: Self) -> JsResult<bool> {
        if !target.is_object() {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match (
            target.get_method(vm, WellKnown::HasInstance)?,
            target.as_function(),
        ) {
            (Some(method), _) => Ok(method.call(vm, target, &[self])?.is_truthy()),
            (None, Some(function)) => function.ordinary_has_instance(vm, self),
            (None, None) => Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }
}

impl Function {
    /// OrdinaryHasInstance.
    pub fn ordinary_has_instance(self, vm: &mut Vm, value: Value) -> JsResult<bool> {
        if let Some(target) = self.bound_target() {
            vm.check_stack()?;
            return value.instance_of(vm, target.into());
        }
        let Some(object) = value.as_object() else {
            return Ok(false);
        };
        let prototype = self.get(vm, name!("prototype"))?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => Err(vm.type_error(format!(
                "Function has non-object prototype '{prototype:?}' in instanceof check"
            ))),
        }
    }
}

impl Object {
    /// Whether `prototype` is on its prototype chain.
    #[inline]
    pub fn inherits_from(mut self, vm: &mut Vm, prototype: Self) -> JsResult<bool> {
        loop {
            let next = match self.prototype() {
                Some(next) => Some(next),
                None if self.exotic().is_none() => None,
                None => {
                    // Proxies can make the chain endless.
                    vm.poll()?;
                    self.get_prototype_of(vm)?
                }
            };
            match next {
                Some(next) if next != prototype => self = next,
                _ => return Ok(next.is_some()),
            }
        }
    }
}

fn compare_bigint(vm: &mut Vm, left: BigInt, right: Value) -> JsResult<Option<Ordering>> {
    let whole = match right.unpack() {
        Unpacked::BigInt(right) => return Ok(Some(left.compare(right))),
        Unpacked::String(right) => string_to_bigint(right.units(vm)),
        _ => {
            let number = right.to_number(vm)?;
            let Some(floor) = num_bigint::BigInt::from_f64(number.floor()) else {
                return Ok(0.0.partial_cmp(&number));
            };
            let fraction = if number.fract() == 0.0 {
                Ordering::Equal
            } else {
                Ordering::Less
            };
            return Ok(Some(left.value().cmp(&floor).then(fraction)));
        }
    };
    Ok(whole.map(|whole| left.value().cmp(&whole)))
}
