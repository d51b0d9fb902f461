//! `import()` and `import.meta`.

use tickscope_bytecode::ImportPhase;

use super::Module;
use super::link::{NO_SOURCE, link};
use crate::{Args, JsResult, List, Native, Object, Promise, Script, Value, Vm, name};

pub(crate) static IMPORT_STEPS: [Native; 3] = [
    Native::method("", 0, load_and_evaluate),
    Native::method("", 0, |vm, args| evaluation_settled(vm, args, None)),
    Native::method("", 0, |vm, args| {
        evaluation_settled(vm, args, Some(args.get(0)))
    }),
];

impl Vm {
    /// EvaluateImportCall. Loading waits for a job, so it never interrupts an evaluation.
    pub(crate) fn dynamic_import(
        &mut self,
        specifier: Value,
        options: Value,
        phase: Value,
    ) -> JsResult {
        let promise = Promise::new(self);
        let referrer = self
            .running_script()
            .and_then(Script::owner)
            .unwrap_or(Value::UNDEFINED);
        match self
            .attempt(|vm| Ok((specifier.to_js_string(vm)?, import_attributes(vm, options)?)))?
        {
            Ok((specifier, attributes)) => {
                let job = IMPORT_STEPS[0].closure(
                    self,
                    &[
                        promise.into(),
                        referrer,
                        specifier.into(),
                        attributes.into(),
                        phase,
                    ],
                );
                self.enqueue_microtask(job);
            }
            Err(error) => promise.reject(self, error),
        }
        Ok(promise.into())
    }

    pub(crate) fn import_meta(&mut self) -> JsResult {
        let Some(module) = self
            .running_script()
            .and_then(Script::owner)
            .and_then(Value::cast::<Module>)
        else {
            return Err(self.syntax_error("Cannot use 'import.meta' outside a module"));
        };
        if let Some(meta) = module.meta() {
            return Ok(meta.into());
        }
        let meta = Object::with_prototype(self, None);
        self.module_loader()?
            .initialize_import_meta(self, module, meta)?;
        module.set_meta(Some(meta));
        Ok(meta.into())
    }
}

/// The keys and values of `options.with`, in turn.
fn import_attributes(vm: &mut Vm, options: Value) -> JsResult<List> {
    let entries = List::new(&mut vm.heap);
    if options.is_undefined() {
        return Ok(entries);
    }
    let options = options
        .as_object()
        .ok_or_else(|| vm.type_error("The second argument of import() must be an object"))?;
    let attributes = options.get(vm, name!("with"))?;
    if attributes.is_undefined() {
        return Ok(entries);
    }
    let attributes = attributes
        .as_object()
        .ok_or_else(|| vm.type_error("The 'with' option must be an object"))?;
    for key in attributes
        .own_keys(vm)?
        .iter()
        .filter(|key| key.as_symbol().is_none())
    {
        if attributes
            .get_own_property(vm, key)?
            .is_some_and(|property| property.is_enumerable())
        {
            let entry = [key.to_value(vm), attributes.get(vm, key)?];
            entries.extend(&mut vm.heap, &entry);
        }
    }
    if entries.iter().any(|value| value.as_string().is_none()) {
        return Err(vm.type_error("Import attribute values must be strings"));
    }
    Ok(entries)
}

/// ContinueDynamicImport.
fn load_and_evaluate(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let [promise, referrer, specifier, entries, phase] =
        [0, 1, 2, 3, 4].map(|index| args.callee.capture(vm, index));
    let text = |value: Value| {
        value
            .as_string()
            .map(|string| string.to_string())
            .unwrap_or_default()
    };
    let (Some(promise), Some(entries)) = (promise.cast::<Promise>(), entries.cast::<List>()) else {
        return Ok(Value::UNDEFINED);
    };
    let mut attributes: Vec<_> = entries
        .as_slice()
        .chunks_exact(2)
        .map(|entry| (text(entry[0]), text(entry[1])))
        .collect();
    attributes.sort();
    let phase = phase
        .as_smi()
        .and_then(|phase| ImportPhase::from_byte(phase as u8));
    let started = vm.attempt(|vm| {
        let referrer = Some(referrer).filter(|referrer| !referrer.is_undefined());
        let module = vm
            .module_loader()?
            .load(vm, referrer, &text(specifier), &attributes)?;
        if phase == Some(ImportPhase::Source) {
            return Err(vm.syntax_error(NO_SOURCE));
        }
        let graph = module.load_graph(vm)?;
        link(vm, graph)?;
        let deferred = phase == Some(ImportPhase::Defer);
        let eager = if deferred {
            module.async_dependencies(vm)
        } else {
            List::from_slice(&mut vm.heap, &[module])
        };
        let evaluations = List::<Value>::new(&mut vm.heap);
        for module in eager.iter() {
            let evaluation = module.start_evaluation(vm)?;
            evaluation.set_is_handled(true);
            evaluations.push(&mut vm.heap, evaluation.into());
        }
        resolve_after(vm, promise, evaluations, module, deferred)
    })?;
    if let Err(error) = started {
        promise.reject(vm, error);
    }
    Ok(Value::UNDEFINED)
}

/// Resolves `promise` with the module's namespace once all the evaluations have succeeded.
fn resolve_after(
    vm: &mut Vm,
    promise: Promise,
    evaluations: List,
    module: Module,
    deferred: bool,
) -> JsResult<()> {
    let Some(evaluation) = evaluations.pop().and_then(Value::cast::<Promise>) else {
        let namespace = module.filled_namespace_cell(vm, deferred)?.value();
        return promise.resolve(vm, namespace);
    };
    let captures = [
        promise.into(),
        evaluations.into(),
        module.into(),
        deferred.into(),
    ];
    let [fulfilled, rejected] = [1, 2].map(|index| IMPORT_STEPS[index].closure(vm, &captures));
    evaluation.then(vm, fulfilled.into(), rejected.into(), None);
    Ok(())
}

fn evaluation_settled(vm: &mut Vm, args: &Args<'_>, error: Option<Value>) -> JsResult {
    let [promise, evaluations, module, deferred] =
        [0, 1, 2, 3].map(|index| args.callee.capture(vm, index));
    if let (Some(promise), Some(evaluations), Some(module)) =
        (promise.cast::<Promise>(), evaluations.cast(), module.cast())
    {
        match error {
            Some(error) => promise.reject(vm, error),
            None => resolve_after(vm, promise, evaluations, module, deferred.is_truthy())?,
        }
    }
    Ok(Value::UNDEFINED)
}
