//! `arguments` objects and rest parameters.

use tickscope_bytecode::ArgumentsMode;

use crate::heap::{CellKind, ValueArray};
use crate::{
    Array, Attributes, Cell, ElementsKind, Function, IntoKey, Intrinsic, Object, Realm, Value, Vm,
    WellKnown, name,
};

/// What the accumulator holds when `callee` starts.
#[inline]
pub fn create_arguments(vm: &mut Vm, callee: Function, arguments: &[Value]) -> Value {
    let info = callee.info();
    let realm = info.realm();
    let (shape, callee) = match info.arguments_mode() {
        ArgumentsMode::Unused => return Value::UNDEFINED,
        ArgumentsMode::Rest => {
            let rest = arguments
                .get(info.parameter_count() as usize..)
                .unwrap_or(&[]);
            return Array::from_values(vm, rest).into();
        }
        ArgumentsMode::Sloppy => (Intrinsic::SloppyArgumentsShape, Some(callee.into())),
        ArgumentsMode::Strict => (
            Intrinsic::StrictArgumentsShape,
            realm.value(Intrinsic::ThrowingAccessors),
        ),
    };
    let [callee, iterator] = [callee, realm.value(Intrinsic::ArrayPrototypeValues)]
        .map(|value| value.unwrap_or(Value::UNDEFINED));
    let object = Object::with_values(
        vm,
        realm.shape(shape),
        &[arguments.len().into(), callee, iterator],
    );
    object.set_elements(Some(ValueArray::from_values(&mut vm.heap, arguments)));
    object.set_elements_kind(ElementsKind::Holey);
    object.into()
}

impl Realm {
    pub(crate) fn make_arguments_shapes(self, vm: &mut Vm) {
        for (intrinsic, callee) in [
            (Intrinsic::SloppyArgumentsShape, Attributes::HIDDEN),
            (Intrinsic::StrictArgumentsShape, Attributes::ACCESSOR),
        ] {
            let properties = [
                (name!("length").into_key(vm), Attributes::HIDDEN),
                (name!("callee").into_key(vm), callee),
                (WellKnown::Iterator.into_key(vm), Attributes::HIDDEN),
            ];
            let mut shape = vm.root_shape(
                Some(self.object(Intrinsic::ObjectPrototype)),
                CellKind::Arguments,
                3,
            );
            for (key, attributes) in properties {
                shape = shape.with_property(vm, key, attributes);
            }
            self.set(intrinsic, shape);
        }
    }
}

impl Object {
    /// Makes the elements of a new `arguments` alias the parameters that have a cell.
    pub(crate) fn alias_parameters(self, vm: &mut Vm, cells: &[Value]) {
        let count = self.elements().map_or(0, ValueArray::len).min(cells.len());
        if count == 0 {
            return;
        }
        let aliases = ValueArray::new(&mut vm.heap, count);
        for (index, &cell) in cells[..count].iter().enumerate() {
            aliases.set(index, cell.cast::<Cell>().map(Value::from));
        }
        self.make_elements_slow(vm);
        self.set_elements(Some(aliases));
        self.set_elements_kind(ElementsKind::Mapped);
    }
}
