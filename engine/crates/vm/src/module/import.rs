//! `import()` and `import.meta`.

use super::Module;
use crate::{Args, Capability, JsResult, List, Native, Object, Promise, Script, Value, Vm, name};

pub(crate) static IMPORT_STEPS: [Native; 2] = [
    Native::method("", 0, load_and_evaluate),
    Native::method("", 0, give_namespace),
];

impl Vm {
    /// EvaluateImportCall. Loading waits for a job, so it never interrupts an evaluation.
    pub(crate) fn dynamic_import(&mut self, specifier: Value, options: Value) -> JsResult {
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
    let [promise, referrer, specifier, entries] =
        [0, 1, 2, 3].map(|index| args.callee.capture(vm, index));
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
    let started = vm.attempt(|vm| {
        let referrer = Some(referrer).filter(|referrer| !referrer.is_undefined());
        let module = vm
            .module_loader()?
            .load(vm, referrer, &text(specifier), &attributes)?;
        Ok((module, module.evaluate(vm)?))
    })?;
    match started {
        Ok((module, evaluation)) => {
            let fulfilled = IMPORT_STEPS[1].closure(vm, &[module.into()]);
            evaluation.then(
                vm,
                fulfilled.into(),
                Value::UNDEFINED,
                Some(Capability::from(promise)),
            );
        }
        Err(error) => promise.reject(vm, error),
    }
    Ok(Value::UNDEFINED)
}

fn give_namespace(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.callee.capture(vm, 0).cast::<Module>() {
        Some(module) => module.namespace(vm).map(Value::from),
        None => Ok(Value::UNDEFINED),
    }
}
