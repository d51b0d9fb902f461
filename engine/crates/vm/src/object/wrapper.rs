//! The objects that wrap primitive values.

use crate::{
    Attributes, BigInt, ElementsKind, Intrinsic, JsString, Object, Symbol, Unpacked, Value, Vm,
    name, object_struct,
};

object_struct! { pub struct BooleanWrapper: BooleanWrapper { pub value: bool, } }
object_struct! { pub struct NumberWrapper: NumberWrapper { pub value: f64, } }
object_struct! { pub struct StringWrapper: StringWrapper { pub value: JsString, } }
object_struct! { pub struct SymbolWrapper: SymbolWrapper { pub value: Symbol, } }
object_struct! { pub struct BigIntWrapper: BigIntWrapper { pub value: BigInt, } }

impl Value {
    /// Where a primitive finds its methods. `None` for null, undefined and objects.
    #[inline]
    pub fn primitive_prototype(self, vm: &Vm) -> Option<Object> {
        Some(vm.intrinsic(match self.unpack() {
            Unpacked::String(_) => Intrinsic::StringPrototype,
            Unpacked::Number(_) => Intrinsic::NumberPrototype,
            Unpacked::Boolean(_) => Intrinsic::BooleanPrototype,
            Unpacked::Symbol(_) => Intrinsic::SymbolPrototype,
            Unpacked::BigInt(_) => Intrinsic::BigIntPrototype,
            Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => return None,
        }))
    }

    /// Wraps a primitive in an object with this prototype. Anything else gives an empty object.
    pub fn wrap(self, vm: &mut Vm, prototype: Object) -> Object {
        match self.unpack() {
            Unpacked::Boolean(value) => {
                *BooleanWrapper::create(vm, prototype, BooleanWrapperFields { value })
            }
            Unpacked::Number(value) => {
                *NumberWrapper::create(vm, prototype, NumberWrapperFields { value })
            }
            Unpacked::Symbol(value) => {
                *SymbolWrapper::create(vm, prototype, SymbolWrapperFields { value })
            }
            Unpacked::BigInt(value) => {
                *BigIntWrapper::create(vm, prototype, BigIntWrapperFields { value })
            }
            Unpacked::String(value) => {
                let wrapper = *StringWrapper::create(vm, prototype, StringWrapperFields { value });
                wrapper.put(vm, name!("length"), value.len(), Attributes::FROZEN);
                wrapper.set_elements_kind(ElementsKind::Dictionary);
                wrapper
            }
            _ => Object::with_prototype(vm, prototype),
        }
    }
}
