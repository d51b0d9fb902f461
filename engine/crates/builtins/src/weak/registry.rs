//! `FinalizationRegistry`.

use tickscope_vm::heap::Ephemerons;
use tickscope_vm::{
    Args, Attributes, Function, IntoKey, Intrinsic, JsResult, List, Native, Value, Vm, heap_struct,
    name, object_struct,
};

use super::reference::watch;
use super::require_weak;
use super::table::{WeakKey, WeakTable};

heap_struct! {
    struct Registration {
        target: Ephemerons,
        /// `None` once it has been unregistered, or its callback has been called.
        held: Option<Value>,
        /// The one before it with the same token.
        previous: Option<Registration>,
    }
}

object_struct! {
    struct Registry: FinalizationRegistry {
        callback: Function,
        registrations: List<Registration>,
        /// The latest registration for each token.
        tokens: WeakTable,
    }
}

/// How many collections there had been when finalizers were last looked for.
#[derive(Default)]
struct CollectionsSeen(u64);

pub(super) static METHODS: [Native; 2] = [
    Native::method("register", 2, register),
    Native::method("unregister", 1, unregister),
];

/// The VM's registries, as keys.
fn all_registries(vm: &mut Vm) -> WeakTable {
    let key = name!("finalization registries").into_key(vm);
    let known = vm
        .stash()
        .ordinary_own_property(vm, key)
        .and_then(|property| property.value.cast());
    known.unwrap_or_else(|| {
        let table = WeakTable::new(vm);
        vm.stash().put(vm, key, table, Attributes::DEFAULT);
        table
    })
}

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let Some(callback) = args.get(0).as_function() else {
        return Err(vm.type_error("FinalizationRegistry: cleanup must be callable"));
    };
    let prototype = args.prototype_for(vm, Intrinsic::FinalizationRegistryPrototype)?;
    let fields = RegistryFields {
        callback,
        registrations: List::new(&mut vm.heap),
        tokens: WeakTable::new(vm),
    };
    let registry = Value::from(Registry::create(vm, prototype, fields));
    if let Some(key) = WeakKey::new(registry) {
        all_registries(vm).insert(vm, key, Value::TRUE);
    }
    Ok(registry)
}

fn require_token(vm: &mut Vm, token: Value) -> JsResult<WeakKey> {
    require_weak(vm, token, "as an unregister token")
}

fn register(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let registry = args.this_as::<Registry>(vm)?;
    let target = require_weak(vm, args.get(0), "as a target to finalize")?;
    if args.get(1) == target.value() {
        return Err(vm.type_error(
            "FinalizationRegistry.prototype.register: target and holdings must not be same",
        ));
    }
    let token = args
        .get(2)
        .defined()
        .map(|token| require_token(vm, token))
        .transpose()?;
    let fields = RegistrationFields {
        target: watch(vm, target),
        held: Some(args.get(1)),
        previous: token.and_then(|token| registry.tokens().get(token)?.cast()),
    };
    let registration = Registration::create(&mut vm.heap, fields);
    registry.registrations().push(&mut vm.heap, registration);
    if let Some(token) = token {
        registry.tokens().insert(vm, token, registration.into());
    }
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let registry = args.this_as::<Registry>(vm)?;
    let token = require_token(vm, args.get(0))?;
    let latest = registry
        .tokens()
        .remove(token)
        .and_then(Value::cast::<Registration>);
    let mut removed = false;
    for registration in std::iter::successors(latest, |registration| registration.previous()) {
        removed |= registration.held().is_some();
        registration.set_held(None);
    }
    Ok(removed.into())
}

/// Calls the callbacks for the targets that have been collected. The host does this between tasks;
/// it costs nearly nothing unless there has been a collection since the last time.
pub fn run_finalizers(vm: &mut Vm) -> JsResult<()> {
    let collections = vm.heap.statistics().collections;
    if std::mem::replace(&mut vm.extension::<CollectionsSeen>().0, collections) == collections {
        return Ok(());
    }
    for registry in all_registries(vm)
        .iter()
        .filter_map(|(key, _)| key.value().cast::<Registry>())
    {
        registry.clean_up(vm)?;
    }
    Ok(())
}

impl Registry {
    /// CleanupFinalizationRegistry.
    fn clean_up(self, vm: &mut Vm) -> JsResult<()> {
        let registrations = self.registrations();
        for registration in registrations.iter() {
            if let Some(held) = registration
                .held()
                .filter(|_| registration.target().get(0).is_none())
            {
                registration.set_held(None);
                vm.poll()?;
                self.callback().call(vm, Value::UNDEFINED, &[held])?;
            }
        }
        let mut kept = 0;
        for registration in registrations
            .iter()
            .filter(|registration| registration.held().is_some())
        {
            registrations.set(kept, registration);
            kept += 1;
        }
        registrations.truncate(kept);
        Ok(())
    }
}
