//! `WeakRef`.

use tickscope_vm::heap::Ephemerons;
use tickscope_vm::{Args, Intrinsic, JsResult, Native, Value, Vm, object_struct};

use super::require_weak;
use super::table::WeakKey;

object_struct! {
    struct WeakRef: WeakRef {
        target: Ephemerons,
        /// Where it last put the target among those kept alive, so that it does so once a job.
        kept_at: u32,
    }
}

pub(super) static METHODS: [Native; 1] = [Native::method("deref", 0, |vm, args| {
    Ok(args.this_as::<WeakRef>(vm)?.keep(vm))
})];

/// A single entry, which is there for as long as the target lives.
pub(super) fn watch(vm: &mut Vm, target: WeakKey) -> Ephemerons {
    let entry = Ephemerons::new(&mut vm.heap, 1);
    entry.set(0, target.value(), Value::TRUE);
    entry
}

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let target = require_weak(vm, args.get(0), "as the target of a WeakRef")?;
    let prototype = args.prototype_for(vm, Intrinsic::WeakRefPrototype)?;
    let target = watch(vm, target);
    let reference = WeakRef::create(vm, prototype, WeakRefFields { target, kept_at: 0 });
    reference.keep(vm);
    Ok(reference.into())
}

impl WeakRef {
    /// WeakRefDeref.
    fn keep(self, vm: &mut Vm) -> Value {
        let Some((target, _)) = self.target().get(0) else {
            return Value::UNDEFINED;
        };
        let kept = vm.roots.kept_alive();
        if kept.get(self.kept_at() as usize) != Some(target) {
            self.set_kept_at(kept.len() as u32);
            kept.push(&mut vm.heap, target);
        }
        target
    }
}
