//! Inlines `map`, `forEach` and their kin together with their callbacks, through stand-ins that are
//! written in JavaScript.

use std::cell::OnceCell;

use tickscope_bytecode::{Goal, Instruction, SourceInput, instructions};
use tickscope_vm::watch::Protector;
use tickscope_vm::{
    Args, Array, Function, FunctionInfo, JsResult, Native, Root, Script, Value, Vm,
};

use super::elements::READABLE_KINDS;
use super::{Builder, Built};
use crate::graph::NodeId;
use crate::runtime::helpers;

pub(super) static PUT: Native = Native::method("(define element)", 3, put);

fn put(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let result: Array = args.get(0).cast().expect("the builder makes the result");
    let index = args.get(1).to_uint32(vm)?;
    match args.values.get(2) {
        Some(&value) => result.store(vm, index, value),
        None => drop(result.resize(vm, index + 1)),
    }
    Ok(Value::UNDEFINED)
}

/// The functions of `array_methods.js` and then `put`, once something has needed them.
#[derive(Default)]
pub(crate) struct StandIns(OnceCell<Vec<Root<Function>>>);

impl StandIns {
    fn named(&self, vm: &mut Vm, name: &str) -> Option<Function> {
        let all = self.0.get_or_init(|| Self::load(vm).unwrap_or_default());
        all.iter()
            .map(Root::get)
            .find(|function| function.info().name().to_string() == name)
    }

    /// The script is never run: its functions capture nothing, so they can be made directly.
    fn load(vm: &mut Vm) -> Option<Vec<Root<Function>>> {
        let source = SourceInput::javascript(include_str!("array_methods.js"), Goal::Script);
        let script = Script::parse(vm, "node:internal/array_methods", source).ok()?;
        let compile = |vm: &mut Vm| {
            let top_level = script.instantiate(vm, &[])?.info();
            top_level.ensure_compiled(vm)?;
            let constants = top_level.constants().expect("it has been compiled");
            let mut all = Vec::new();
            for constant in constants.as_slice().iter().flatten() {
                if let Some(info) = constant.cast::<FunctionInfo>() {
                    info.ensure_compiled(vm)?;
                    give_feedback(vm, info);
                    all.push(Function::closure(vm, info, &[]));
                }
            }
            all.push(PUT.instantiate(vm, ""));
            Ok(all)
        };
        let all = vm.attempt(compile).ok()?.ok()?;
        Some(all.into_iter().map(|each| vm.heap.root(each)).collect())
    }
}

/// Has every call look frequent, and every load look as if it had met every fast array.
fn give_feedback(vm: &Vm, info: FunctionInfo) {
    use Instruction::{Call, Call2, Call3, GetKeyed, GetKeyedBy, GetKeyedOfAcc};
    let caches = info.caches().expect("it has been compiled");
    for decoded in instructions(&info.template(vm).bytecode) {
        match decoded.instruction {
            Call { slot, .. } | Call2 { slot, .. } | Call3 { slot, .. } => {
                caches.site(slot.index()).expect_any_callee();
                caches.site(slot.index()).seen.set(u32::MAX / 2);
            }
            GetKeyed { slot, .. } | GetKeyedBy { slot, .. } | GetKeyedOfAcc { slot, .. } => {
                caches.site(slot.index()).seen.set(READABLE_KINDS);
            }
            _ => {}
        }
    }
}

impl Builder<'_> {
    /// `None` unless `method` has a stand-in, and its callback can be inlined into that.
    pub(super) fn array_method(
        &mut self,
        native: FunctionInfo,
        method: &str,
        array: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built<Option<NodeId>> {
        /// A guess, since a call site counts only its own calls.
        const CALLS_PER_ARRAY: u32 = 8;
        let (callback, initial) = match (method, arguments) {
            (_, &[callback]) => (callback, None),
            ("reduce", &[callback, initial]) => (callback, Some(initial)),
            _ => return Ok(None),
        };
        self.loop_depth += 1;
        let is_worthwhile = self
            .known_info(callback)
            .is_some_and(|info| self.should_inline(info, count.saturating_mul(CALLS_PER_ARRAY)));
        self.loop_depth -= 1;
        let stand_in = is_worthwhile
            .then(|| self.request.stand_ins.named(self.vm, method))
            .flatten()
            .filter(|function| function.info().realm() == native.realm());
        let Some(stand_in) = stand_in else {
            return Ok(None);
        };
        let copies = matches!(method, "map" | "filter");
        if copies && !self.assume(Protector::ArraySpecies)? {
            return Ok(None);
        }

        let length = self.guard_fast_array(array)?;
        let (zero, one) = (self.graph.int(0), self.graph.int(1));
        let mut all = vec![array, length, callback];
        if copies {
            let capacity = if method == "map" { length } else { zero };
            let put = self.request.stand_ins.named(self.vm, PUT.name);
            all.push(self.helper(helpers::ARRAY_WITH_CAPACITY, &[capacity])?);
            all.push(self.constant(put.expect("it is loaded with the others")));
        } else if method == "reduce" {
            all.extend(match initial {
                Some(initial) => [initial, zero],
                None => [self.present_element(array, zero)?, one],
            });
        }
        let (callee, this) = (self.constant(stand_in), self.undefined());
        self.inline(callee, stand_in.info(), this, &all, None, Some(native))
            .map(Some)
    }
}
