//! Realms: a global object, and a set of intrinsics.

use tickscope_bytecode::FunctionKind;

use crate::heap::{CellKind, HeapType, ValueArray};
use crate::object::ArrayFields;
use crate::{
    Args, Array, Attributes, Function, FunctionInfo, Integrity, IntoKey, Intrinsic, JsResult, List,
    Native, Object, Property, Shape, Value, Vm, heap_struct, name,
};

/// A group of built-ins, such as everything about `Map`.
pub struct Family {
    /// Every native function that it can make, closures included. It is a function because a
    /// list that one static takes from another may be a copy, at another address.
    pub natives: fn() -> Vec<&'static [Native]>,
    /// Fills in the current realm. It must not call JavaScript.
    pub install: fn(&mut Vm),
}

heap_struct! {
    pub struct Realm {
        intrinsics: ValueArray,
        pub object_shape: Shape,
        pub array_shape: Shape,
        pub function_shape: Shape,
        pub global: Object,
        /// The `let`, `const` and `class` declarations of scripts.
        pub lexicals: Object,
        /// One bit for each [`Protector`](crate::watch::Protector) that is known to hold.
        pub protectors: u32,
        pub(crate) closure_infos: List<FunctionInfo>,
    }
}

static OWN: [Native; 2] = [
    Native::method("", 0, |_, _| Ok(Value::UNDEFINED)),
    Native::method("", 0, throw_type_error),
];

/// What the VM defines itself.
static CORE: Family = Family {
    natives,
    install: Realm::install_core,
};

fn natives() -> Vec<&'static [Native]> {
    vec![
        &OWN,
        &crate::function::BOUND,
        &crate::function::REGEXP_FRAME,
        &crate::object::CALLABLE_PROXIES,
        &crate::promise::RESOLVERS,
        &crate::coroutine::RETURN_SETTLED,
        &crate::runtime::ASYNC_DISPOSER,
        &crate::module::ASYNC_MODULE_SETTLED,
        &crate::module::IMPORT_STEPS,
    ]
}

fn throw_type_error(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    // Old code reads `caller` of sloppy functions, which every engine allows.
    let info = args.this.as_function().map(Function::info);
    if info.is_some_and(|info| info.kind() == FunctionKind::Normal && !info.strict()) {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments objects for calls to them",
    ))
}

impl Realm {
    /// A new realm with all of the VM's families of built-ins.
    pub fn new(vm: &mut Vm) -> Self {
        vm.only_realm = None;
        vm.roots
            .set_has_other_realms(vm.roots.main_realm().is_some());
        let realm = Self::with_first_objects(vm);
        vm.enter_realm(realm, |vm| {
            for family in vm.all_families() {
                (family.install)(vm);
            }
        });
        realm
    }

    /// Makes what must exist before a realm can be entered.
    fn with_first_objects(vm: &mut Vm) -> Self {
        let object_prototype = Object::with_prototype(vm, None);
        object_prototype.set_flag(Object::IMMUTABLE_PROTOTYPE, true);
        let array_prototype = Array::create(vm, object_prototype, ArrayFields { raw_length: 0 });
        let first_function_shape = vm.root_shape(Some(object_prototype), CellKind::Function, 0);
        let fields = RealmFields {
            intrinsics: ValueArray::new(&mut vm.heap, Intrinsic::COUNT),
            object_shape: vm.root_shape(
                Some(object_prototype),
                CellKind::Object,
                Shape::DEFAULT_CAPACITY,
            ),
            array_shape: vm.root_shape(Some(*array_prototype), CellKind::Array, 0),
            function_shape: first_function_shape,
            global: Object::with_prototype(vm, object_prototype),
            lexicals: Object::with_prototype(vm, None),
            protectors: 0,
            closure_infos: List::new(&mut vm.heap),
        };
        let realm = Self::create(&mut vm.heap, fields);
        let info = OWN[0].new_info(vm, realm, "Function.prototype");
        let function_prototype = Function::closure(vm, info, &[]);
        realm.set_function_shape(vm.root_shape(Some(*function_prototype), CellKind::Function, 0));
        realm.set(Intrinsic::ObjectPrototype, object_prototype);
        realm.set(Intrinsic::ArrayPrototype, array_prototype);
        realm.set(Intrinsic::FunctionPrototype, function_prototype);
        realm
    }

    fn install_core(vm: &mut Vm) {
        let realm = vm.realm();
        for &(intrinsic, parent) in Intrinsic::PROTOTYPES {
            realm.set(intrinsic, Object::with_prototype(vm, realm.object(parent)));
        }
        for (intrinsic, value) in [
            (Intrinsic::BooleanPrototype, Value::FALSE),
            (Intrinsic::NumberPrototype, Value::smi(0)),
            (Intrinsic::StringPrototype, vm.empty_string().into()),
        ] {
            realm.set(
                intrinsic,
                value.wrap(vm, realm.object(Intrinsic::ObjectPrototype)),
            );
        }
        for (shape, prototype, kind) in [
            (
                Intrinsic::GeneratorFunctionShape,
                Intrinsic::GeneratorFunctionPrototype,
                CellKind::Function,
            ),
            (
                Intrinsic::AsyncFunctionShape,
                Intrinsic::AsyncFunctionPrototype,
                CellKind::Function,
            ),
            (
                Intrinsic::AsyncGeneratorFunctionShape,
                Intrinsic::AsyncGeneratorFunctionPrototype,
                CellKind::Function,
            ),
            (
                Intrinsic::PromiseShape,
                Intrinsic::PromisePrototype,
                CellKind::Promise,
            ),
        ] {
            realm.set(shape, vm.root_shape(Some(realm.object(prototype)), kind, 0));
        }
        let keys = [name!("value").into_key(vm), name!("done").into_key(vm)];
        realm.set(Intrinsic::IteratorResultShape, vm.literal_shape(&keys));
        realm.make_arguments_shapes(vm);

        let thrower = OWN[1].instantiate(vm, "%ThrowTypeError%");
        thrower.restrict(vm, Some(Integrity::Frozen));
        let accessors = Property::accessor(vm, thrower.into(), thrower.into(), Attributes::FROZEN);
        realm.set(Intrinsic::ThrowingAccessors, accessors.value);

        let global = realm.global();
        global.become_watched(vm);
        realm.lexicals().become_watched(vm);
        global.put(vm, "globalThis", global, Attributes::HIDDEN);
        global.put(vm, "undefined", Value::UNDEFINED, Attributes::FROZEN);
        global.put(vm, "NaN", Value::NAN, Attributes::FROZEN);
        global.put(vm, "Infinity", f64::INFINITY, Attributes::FROZEN);
    }

    /// `None` until a family has stored it.
    #[inline(always)]
    pub fn value(self, intrinsic: Intrinsic) -> Option<Value> {
        self.intrinsics().get(intrinsic as usize)
    }

    pub fn set(self, intrinsic: Intrinsic, value: impl Into<Value>) {
        self.intrinsics().set(intrinsic as usize, value.into());
    }

    #[inline(always)]
    pub fn typed<T: HeapType>(self, intrinsic: Intrinsic) -> T {
        self.value(intrinsic)
            .and_then(Value::cast)
            .unwrap_or_else(|| missing(intrinsic))
    }

    #[inline(always)]
    pub fn object(self, intrinsic: Intrinsic) -> Object {
        self.typed(intrinsic)
    }

    #[inline(always)]
    pub fn function(self, intrinsic: Intrinsic) -> Function {
        self.typed(intrinsic)
    }

    #[inline(always)]
    pub fn shape(self, intrinsic: Intrinsic) -> Shape {
        self.typed(intrinsic)
    }
}

#[cold]
fn missing(intrinsic: Intrinsic) -> ! {
    panic!("no family of built-ins has installed {intrinsic:?}")
}

impl Vm {
    pub(crate) fn all_families(&self) -> Vec<&'static Family> {
        std::iter::once(&CORE)
            .chain(self.families.iter().copied())
            .collect()
    }

    #[inline(always)]
    pub fn intrinsic(&self, intrinsic: Intrinsic) -> Object {
        self.realm().object(intrinsic)
    }

    #[inline(always)]
    pub fn intrinsic_function(&self, intrinsic: Intrinsic) -> Function {
        self.realm().function(intrinsic)
    }

    pub fn global(&self) -> Object {
        self.realm().global()
    }

    /// The shape of an object literal with these distinct keys, none of them an index.
    pub fn literal_shape(&mut self, keys: &[crate::Key]) -> Shape {
        let capacity = if keys.is_empty() {
            Shape::DEFAULT_CAPACITY
        } else {
            Shape::capacity_for(keys.len())
        };
        let root = self.root_shape(
            Some(self.intrinsic(Intrinsic::ObjectPrototype)),
            CellKind::Object,
            capacity,
        );
        keys.iter().fold(root, |shape, &key| {
            shape.with_property(self, key, Attributes::DEFAULT)
        })
    }
}
