//! Gives a function its bytecode, constants and inline caches.

use tickscope_bytecode::{
    ArgumentsMode, Constant, ConstantIndex, FunctionTemplate, JumpTable, Text,
};
use tickscope_events::VmState;

use crate::heap::{Bytes, ValueArray, Word};
use crate::ic::InlineCaches;
use crate::interpreter::InterpretedFrame;
use crate::{
    Array, Attributes, BigInt, CallMode, FunctionInfo, Integrity, IntoKey, JsResult, Script, Value,
    Vm, name,
};

impl FunctionInfo {
    /// Compiles a JavaScript function, unless that has been done.
    #[inline]
    pub fn ensure_compiled(self, vm: &mut Vm) -> JsResult<()> {
        match self.script() {
            Some(script) if self.bytecode().is_none() => {
                let previous = vm.shared.enter_state(VmState::BytecodeCompiler);
                let result = self.compile(vm, script);
                vm.shared.enter_state(previous);
                result
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn compile(self, vm: &mut Vm, script: Script) -> JsResult<()> {
        let template = (script.data(vm).template(self.id()))
            .map_err(|error| vm.throw_compile_error(&error))?;
        let constants = ValueArray::new(&mut vm.heap, template.constants.len());
        for (index, constant) in template.constants.iter().enumerate() {
            constants.set(index, instantiate(vm, script, constant)?);
        }
        self.set_constants(Some(constants));
        self.start_feedback(vm, &template);
        if !template.jump_tables.is_empty() {
            self.set_jump_tables(Some(Bytes::from_u32s(
                &mut vm.heap,
                &flatten(&template.jump_tables),
            )));
        }
        self.set_parameter_count(template.parameter_count);
        self.set_frame_size(size_of::<InterpretedFrame>() as u32 + 8 * template.register_count);
        self.set_has_handlers(!template.handlers.is_empty());
        self.set_budget(vm.options.first_budget);
        self.set_arguments_mode(template.arguments);
        self.set_call_mode(self.interpreted_call_mode());
        vm.report_code(self);
        if !vm.options.lazy {
            vm.check_stack()?;
            for inner in constants
                .as_slice()
                .iter()
                .filter_map(|constant| constant.as_ref()?.cast::<Self>())
            {
                inner.ensure_compiled(vm)?;
            }
        }
        Ok(())
    }

    /// Gives it empty caches, and bytecode without hints.
    fn start_feedback(self, vm: &mut Vm, template: &FunctionTemplate) {
        let caches = InlineCaches::new(&mut vm.heap, template.slots.len());
        for (slot, name) in template.slots.iter().enumerate() {
            caches.site(slot).strict.set(self.strict());
            if let Some(name) = name.and_then(|name| self.constant(name)?.as_string()) {
                caches.site(slot).set_key(name.into_key(vm));
            }
        }
        self.set_caches(Some(caches));
        self.set_bytecode(Some(Bytes::from_slice(&mut vm.heap, &template.bytecode)));
    }

    /// For a snapshot: makes a function that is not running as it was when it was compiled.
    pub(crate) fn forget_feedback(self, vm: &mut Vm) {
        if self.bytecode().is_some() {
            self.start_feedback(vm, &self.template(vm));
            self.set_code_constants(None);
            self.use_interpreter();
            self.set_budget(vm.options.first_budget);
            let cell = crate::HeapType::ptr(self);
            cell.set_flags(cell.flags() & !Self::HAS_BEEN_HOT);
        }
    }

    /// The call mode of a compiled function that has no optimised code.
    pub fn interpreted_call_mode(self) -> CallMode {
        if self.is_coroutine() || self.arguments_mode() != ArgumentsMode::Unused {
            CallMode::ThroughEntry
        } else if self.is_class_constructor() {
            CallMode::DirectForNew
        } else {
            CallMode::Direct
        }
    }

    /// What a compiled JavaScript function was made from.
    pub fn template(self, vm: &Vm) -> std::rc::Rc<FunctionTemplate> {
        let template = self
            .script()
            .and_then(|script| script.data(vm).template(self.id()).ok());
        template.expect("the function has been compiled")
    }

    pub fn register_count(self) -> usize {
        (self.frame_size() as usize).saturating_sub(size_of::<InterpretedFrame>()) / 8
    }

    /// Of a function that has been compiled.
    #[inline(always)]
    pub fn first_instruction(self) -> *const u8 {
        (self.bytecode().to_word() as *const u8).wrapping_add(8)
    }

    /// Where a `Switch` goes for `value`, if its table has an entry.
    #[inline(always)]
    pub(crate) fn jump_target(self, table: u32, value: i32) -> Option<u32> {
        let words = self.jump_tables()?.as_u32s();
        let table = words.get(words.get(table as usize)?.get() as usize..)?;
        let ([first, length], targets) = table.split_first_chunk()?;
        let index = (value as u32).wrapping_sub(first.get());
        let target = targets
            .get(index as usize)
            .filter(|_| index < length.get())?
            .get();
        (target != 0).then_some(target)
    }

    pub fn constant(self, index: ConstantIndex) -> Option<Value> {
        self.constants()?.get(index.index())
    }
}

fn flatten(tables: &[JumpTable]) -> Vec<u32> {
    let mut words = vec![0; tables.len()];
    for (index, table) in tables.iter().enumerate() {
        words[index] = words.len() as u32;
        words.extend([table.first as u32, table.targets.len() as u32]);
        words.extend(&table.targets);
    }
    words
}

fn string(vm: &mut Vm, text: &Text) -> Value {
    vm.intern_units(text.into()).into()
}

/// The constant as a value. Handles may sit in a `Vec` here, because nothing polls.
fn instantiate(vm: &mut Vm, script: Script, constant: &Constant) -> JsResult<Option<Value>> {
    Ok(Some(match constant {
        Constant::Number(number) => Value::number(*number),
        Constant::String(text) => string(vm, text),
        Constant::BigInt(digits) => BigInt::new(vm, &digits.parse().unwrap_or_default())?.into(),
        Constant::Closure(closure) => {
            FunctionInfo::for_script(vm, script, &closure.header, &closure.captures).into()
        }
        Constant::EvalSite(_) => return Ok(None),
        Constant::Keys(names) => {
            let names: Vec<Value> = names.iter().map(|name| string(vm, name)).collect();
            ValueArray::from_values(&mut vm.heap, &names).into()
        }
        Constant::Array(items) => {
            let mut values = Vec::with_capacity(items.len());
            for item in items {
                values.extend(instantiate(vm, script, item)?);
            }
            Array::from_values(vm, &values).into()
        }
        Constant::RegExp(literal) => {
            let parts = [
                string(vm, &literal.0),
                string(vm, &literal.1),
                Value::UNDEFINED,
            ];
            ValueArray::from_values(&mut vm.heap, &parts).into()
        }
        Constant::TemplateObject(parts) => vm.enter_realm(script.realm(), |vm| {
            let (cooked, raw) = (Array::new(vm), Array::new(vm));
            for (cooked_text, raw_text) in parts {
                let value = cooked_text
                    .as_ref()
                    .map_or(Value::UNDEFINED, |text| string(vm, text));
                cooked.push(vm, value);
                let value = string(vm, raw_text);
                raw.push(vm, value);
            }
            raw.set_integrity_level(vm, Integrity::Frozen)?;
            cooked.put(vm, name!("raw"), raw, Attributes::FROZEN);
            cooked.set_integrity_level(vm, Integrity::Frozen)?;
            Ok(Value::from(cooked))
        })?,
    }))
}
