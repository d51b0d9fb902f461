//! What a realm keeps for its regular expressions.

use tickscope_vm::heap::{Bytes, ValueArray};
use tickscope_vm::{
    Attributes, CellKind, IntoKey, Intrinsic, JsString, Key, List, Object, Shape, Value, Vm,
    WellKnown, heap_struct, name,
};

/// How many patterns are remembered, for scripts that call `new RegExp` with one again and again.
const CACHED_PATTERNS: usize = 511;

heap_struct! {
    pub(super) struct RegExpState {
        pub(super) instance_shape: Shape,
        pub(super) patterns: ValueArray,
        /// The subject of the last successful match.
        pub(super) subject: JsString,
        /// `RegExp.input`, if it has been set since then.
        pub(super) input: Option<JsString>,
        /// Where each group of that match starts and ends, with room to spare.
        pub(super) bounds: Bytes,
        pub(super) group_count: u32,
    }
}

impl RegExpState {
    #[inline(always)]
    pub(super) fn current(vm: &Vm) -> Self {
        vm.realm().typed(Intrinsic::RegExpState)
    }

    pub(super) fn install(vm: &mut Vm) {
        let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
        let mut result_shape = vm.realm().array_shape();
        for name in [name!("index"), name!("input"), name!("groups")] {
            let key = name.into_key(vm);
            result_shape = result_shape.with_property(vm, key, Attributes::DEFAULT);
        }
        vm.realm().set(Intrinsic::RegExpResultShape, result_shape);
        let fields = RegExpStateFields {
            instance_shape: instance_shape(vm, prototype),
            patterns: ValueArray::new(&mut vm.heap, CACHED_PATTERNS),
            subject: vm.empty_string(),
            input: None,
            bounds: Bytes::new(&mut vm.heap, 8),
            group_count: 1,
        };
        let state = Self::create(&mut vm.heap, fields);
        vm.realm().set(Intrinsic::RegExpState, state);
        record_originals(vm, prototype);
    }
}

pub(super) fn instance_shape(vm: &mut Vm, prototype: Object) -> Shape {
    let key = name!("lastIndex").into_key(vm);
    vm.root_shape(Some(prototype), CellKind::RegExp, 0)
        .with_property(vm, key, Attributes::WRITABLE)
}

/// Lists the properties that the fast paths do not look up, for their protector.
fn record_originals(vm: &mut Vm, prototype: Object) {
    let originals = List::<Value>::new(&mut vm.heap);
    let record = |vm: &mut Vm, holder: Object, key: Key| {
        let property = holder
            .ordinary_own_property(vm, key)
            .expect("it has been defined");
        let entry = [holder.into(), key.to_value(vm), property.value];
        originals.extend(&mut vm.heap, &entry);
    };
    let unused = [name!("compile"), name!("test"), name!("toString")].map(|name| name.into_key(vm));
    for key in prototype
        .ordinary_own_keys(vm)
        .iter()
        .filter(|key| !unused.contains(key))
    {
        record(vm, prototype, key);
    }
    let (constructor, species) = (
        vm.intrinsic(Intrinsic::RegExp),
        WellKnown::Species.into_key(vm),
    );
    record(vm, constructor, species);
    vm.realm().set(Intrinsic::RegExpOriginals, originals);
}
