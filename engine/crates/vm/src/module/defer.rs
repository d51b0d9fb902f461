//! `import defer`: a module waits until its namespace is used, but for the parts that `await`.

use rustc_hash::FxHashSet;
use tickscope_bytecode::ImportPhase;

use super::{Module, Status};
use crate::{JsResult, List, Vm};

impl Module {
    /// What must be evaluated before it, in order.
    pub(super) fn evaluation_list(self, vm: &mut Vm) -> List<Self> {
        let (list, mut listed) = (List::new(&mut vm.heap), FxHashSet::default());
        for (module, phase) in self.dependencies(vm) {
            let needed = if phase == ImportPhase::Defer {
                module.async_dependencies(vm).as_slice().to_vec()
            } else {
                vec![module]
            };
            for module in needed.into_iter().filter(|&module| listed.insert(module)) {
                list.push(&mut vm.heap, module);
            }
        }
        list
    }

    /// Whether its whole cycle has been evaluated.
    fn is_evaluated(self) -> bool {
        self.cycle_root().unwrap_or(self).status() == Status::Evaluated
    }

    /// The modules that it reaches, depth first, without going past those that `is_leaf` accepts.
    fn reachable(self, vm: &Vm, is_leaf: impl Fn(Self) -> bool) -> Vec<Self> {
        let (mut pending, mut seen, mut reached) = (vec![self], FxHashSet::default(), Vec::new());
        while let Some(module) = pending.pop() {
            if module.is_evaluated() || !seen.insert(module) {
                continue;
            }
            reached.push(module);
            if !is_leaf(module) {
                pending.extend(
                    module
                        .dependencies(vm)
                        .into_iter()
                        .rev()
                        .map(|(module, _)| module),
                );
            }
        }
        reached
    }

    /// GatherAsynchronousTransitiveDependencies.
    pub(super) fn async_dependencies(self, vm: &mut Vm) -> List<Self> {
        let is_running = |module: Self| module.status() == Status::Evaluating;
        let mut reached = self.reachable(vm, |module| {
            is_running(module) || module.has_top_level_await(vm)
        });
        reached.retain(|&module| !is_running(module) && module.has_top_level_await(vm));
        List::from_slice(&mut vm.heap, &reached)
    }

    /// What using a deferred namespace does first.
    pub(super) fn evaluate_deferred(self, vm: &mut Vm) -> JsResult<()> {
        let must_wait = |module: Self| {
            matches!(
                module.status(),
                Status::Evaluating | Status::EvaluatingAsync
            ) || module.has_top_level_await(vm)
        };
        if self.reachable(vm, must_wait).into_iter().any(must_wait) {
            return Err(vm.type_error("A deferred module cannot be used while it or one of its imports is being evaluated"));
        }
        self.evaluate_synchronously(vm)
    }
}
