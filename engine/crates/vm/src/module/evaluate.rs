//! Evaluating a linked graph, with the spec's handling of cycles and top-level `await`.

use super::{Module, Status};
use crate::{Args, Capability, Cell, JsResult, List, Native, Promise, Value, Vm, name};

pub(crate) static ASYNC_MODULE_SETTLED: [Native; 2] = [
    Native::method("", 0, |vm, args| settled(vm, args, None)),
    Native::method("", 0, |vm, args| settled(vm, args, Some(args.get(0)))),
];

fn settled(vm: &mut Vm, args: &Args<'_>, error: Option<Value>) -> JsResult {
    match (args.callee.capture(vm, 0).cast::<Module>(), error) {
        (Some(module), None) => module.async_execution_fulfilled(vm)?,
        (Some(module), Some(error)) => module.async_execution_rejected(vm, error)?,
        (None, _) => {}
    }
    Ok(Value::UNDEFINED)
}

/// IncrementModuleAsyncEvaluationCount.
fn next_async_order(vm: &mut Vm) -> u32 {
    let key = name!("asyncModuleCount");
    let last = vm
        .stash()
        .get(vm, key)
        .ok()
        .and_then(Value::as_smi)
        .unwrap_or(0);
    vm.stash()
        .put(vm, key, Value::smi(last + 1), crate::Attributes::DEFAULT);
    last as u32 + 1
}

impl Module {
    /// Evaluate.
    pub(super) fn start_evaluation(self, vm: &mut Vm) -> JsResult<Promise> {
        let module = self.cycle_root().unwrap_or(self);
        if let Some(promise) = module.evaluation() {
            return Ok(promise);
        }
        let (promise, stack) = (Promise::new(vm), List::new(&mut vm.heap));
        module.set_evaluation(Some(promise));
        match vm.attempt(|vm| module.evaluate_inner(vm, stack))? {
            Ok(()) if module.async_order() == 0 => promise.resolve(vm, Value::UNDEFINED)?,
            Ok(()) => {}
            Err(error) => {
                for member in stack.iter().chain([module]) {
                    member.set_status(Status::Evaluated);
                    member.set_error(Some(error));
                }
                promise.reject(vm, error);
            }
        }
        Ok(promise)
    }

    /// EvaluateModuleSync, of a module whose evaluation takes no `await`.
    pub(super) fn evaluate_synchronously(self, vm: &mut Vm) -> JsResult<()> {
        self.start_evaluation(vm)?.set_is_handled(true);
        self.cycle_root().unwrap_or(self).rethrow(vm)
    }

    fn rethrow(self, vm: &mut Vm) -> JsResult<()> {
        self.error().map_or(Ok(()), |error| Err(vm.throw(error)))
    }

    /// InnerModuleEvaluation. A module's depth on `stack` serves as its index.
    fn evaluate_inner(self, vm: &mut Vm, stack: List<Self>) -> JsResult<()> {
        if self.status() != Status::Linked {
            return self.rethrow(vm);
        }
        vm.check_stack()?;
        let index = stack.len() as u32;
        self.set_status(Status::Evaluating);
        self.set_ancestor_index(index);
        stack.push(&mut vm.heap, self);
        for mut required in self.evaluation_list(vm).iter() {
            required.evaluate_inner(vm, stack)?;
            if required.status() == Status::Evaluating {
                self.set_ancestor_index(self.ancestor_index().min(required.ancestor_index()));
            } else {
                required = required.cycle_root().unwrap_or(required);
                required.rethrow(vm)?;
            }
            if required.async_order() != 0 {
                self.set_pending_dependencies(self.pending_dependencies() + 1);
                required.async_parents().push(&mut vm.heap, self);
            }
        }
        if self.pending_dependencies() > 0 || self.has_top_level_await(vm) {
            self.set_async_order(next_async_order(vm));
        }
        if self.pending_dependencies() == 0 {
            self.execute(vm)?;
        }
        if self.ancestor_index() == index {
            for member in stack.as_slice()[index as usize..].iter() {
                member.set_status(if member.async_order() == 0 {
                    Status::Evaluated
                } else {
                    Status::EvaluatingAsync
                });
                member.set_cycle_root(Some(self));
            }
            stack.truncate(index as usize);
        }
        Ok(())
    }

    /// ExecuteModule, or ExecuteAsyncModule if it has an `await`.
    fn execute(self, vm: &mut Vm) -> JsResult<()> {
        let Some(function) = self.function() else {
            return Ok(());
        };
        if self.script().is_none() {
            let values = function.call(vm, Value::UNDEFINED, &[self.host_data()])?;
            return self.fill_exports(vm, values);
        }
        let loader = vm.extension::<super::InstalledLoader>().0.clone();
        loader.iter().for_each(|loader| loader.enter_body(vm, self));
        let result = function.call(vm, Value::UNDEFINED, &[Value::FALSE]);
        loader.iter().for_each(|loader| loader.leave_body(vm));
        if let Some(promise) = result?.cast::<Promise>() {
            let [fulfilled, rejected] =
                [0, 1].map(|index| ASYNC_MODULE_SETTLED[index].closure(vm, &[self.into()]));
            promise.then(vm, fulfilled.into(), rejected.into(), None);
        }
        Ok(())
    }

    fn fill_exports(self, vm: &mut Vm, values: Value) -> JsResult<()> {
        for name in self.exports().ordinary_own_keys(vm).iter() {
            if let Some(cell) = self.exports().get(vm, name)?.cast::<Cell>() {
                cell.set_value(values.get(vm, name)?);
            }
        }
        Ok(())
    }

    /// Ends the wait of a module that was evaluating asynchronously.
    fn finish(self, vm: &mut Vm, error: Option<Value>) -> JsResult<()> {
        self.set_status(Status::Evaluated);
        self.set_async_order(0);
        self.set_error(error);
        match self.evaluation() {
            Some(promise) => {
                Capability::from(promise).settle(vm, error.map_or(Ok(Value::UNDEFINED), Err))
            }
            None => Ok(()),
        }
    }

    /// AsyncModuleExecutionFulfilled.
    fn async_execution_fulfilled(self, vm: &mut Vm) -> JsResult<()> {
        if self.status() == Status::Evaluated {
            return Ok(());
        }
        self.finish(vm, None)?;
        for module in self
            .available_ancestors(vm)
            .iter()
            .filter(|module| module.status() != Status::Evaluated)
        {
            match vm.attempt(|vm| module.execute(vm))? {
                Ok(()) if module.has_top_level_await(vm) => {}
                Ok(()) => module.finish(vm, None)?,
                Err(error) => module.async_execution_rejected(vm, error)?,
            }
        }
        Ok(())
    }

    /// GatherAvailableAncestors, in the order that they are to run.
    fn available_ancestors(self, vm: &mut Vm) -> List<Self> {
        let (mut finished, mut available) = (vec![self], Vec::new());
        while let Some(module) = finished.pop() {
            for parent in module.async_parents().iter() {
                if parent.pending_dependencies() == 0
                    || parent.cycle_root().unwrap_or(parent).error().is_some()
                {
                    continue;
                }
                parent.set_pending_dependencies(parent.pending_dependencies() - 1);
                if parent.pending_dependencies() == 0 {
                    available.push(parent);
                    finished.extend((!parent.has_top_level_await(vm)).then_some(parent));
                }
            }
        }
        available.sort_by_key(|module| module.async_order());
        List::from_slice(&mut vm.heap, &available)
    }

    /// AsyncModuleExecutionRejected. Rejecting a promise runs no code, so nothing polls here.
    fn async_execution_rejected(self, vm: &mut Vm, error: Value) -> JsResult<()> {
        let mut pending = vec![self];
        while let Some(module) = pending.pop() {
            if module.status() != Status::Evaluated {
                module.finish(vm, Some(error))?;
                pending.extend(module.async_parents().as_slice().iter().rev());
            }
        }
        Ok(())
    }
}
