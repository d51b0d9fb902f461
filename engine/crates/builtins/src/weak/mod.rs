//! `WeakMap`, `WeakSet`, `WeakRef` and `FinalizationRegistry`.

mod collections;
mod reference;
mod registry;
mod table;

use tickscope_vm::{Family, Intrinsic, JsResult, Native, Value, Vm};

pub use registry::run_finalizers;
use table::WeakKey;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTORS,
        &collections::MAP_METHODS,
        &collections::SET_METHODS,
        &reference::METHODS,
        &registry::METHODS,
    ]
}

static CONSTRUCTORS: [Native; 4] = [
    Native::constructor("WeakMap", 0, collections::construct_map),
    Native::constructor("WeakSet", 0, collections::construct_set),
    Native::constructor("WeakRef", 1, reference::construct),
    Native::constructor("FinalizationRegistry", 1, registry::construct),
];

fn install(vm: &mut Vm) {
    let prototypes: [(Intrinsic, &'static [Native]); 4] = [
        (Intrinsic::WeakMapPrototype, &collections::MAP_METHODS),
        (Intrinsic::WeakSetPrototype, &collections::SET_METHODS),
        (Intrinsic::WeakRefPrototype, &reference::METHODS),
        (Intrinsic::FinalizationRegistryPrototype, &registry::METHODS),
    ];
    for (native, (prototype, methods)) in CONSTRUCTORS.iter().zip(prototypes) {
        let constructor = vm.define_class(native, prototype, &[], methods);
        vm.intrinsic(prototype).define_tag(vm, native.name);
        vm.define_global(native.name, constructor);
    }
}

/// `role` completes the TypeError's "Invalid value used".
#[inline]
fn require_weak(vm: &mut Vm, value: Value, role: &str) -> JsResult<WeakKey> {
    WeakKey::new(value).ok_or_else(|| vm.type_error(format!("Invalid value used {role}")))
}
