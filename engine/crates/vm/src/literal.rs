//! Making the objects that literals and function expressions stand for.

use tickscope_bytecode::{CaptureSource, Constant, ConstantIndex, Goal};

use crate::heap::ValueArray;
use crate::ic::{Site, State};
use crate::{
    Array, Function, FunctionInfo, Intrinsic, JsResult, Key, List, Object, Script, Shape, Value, Vm,
};

impl Site {
    /// The shape of the object literal with these names.
    #[inline(always)]
    pub fn literal_shape(self, vm: &mut Vm, names: impl FnOnce() -> Option<Value>) -> Shape {
        self.data()
            .cast()
            .unwrap_or_else(|| self.new_literal_shape(vm, names()))
    }

    #[cold]
    fn new_literal_shape(self, vm: &mut Vm, names: Option<Value>) -> Shape {
        let names = names
            .and_then(Value::cast)
            .map_or(&[][..], ValueArray::as_slice);
        let keys: Vec<Key> = names.iter().flatten().copied().map(Key::from_raw).collect();
        let shape = vm.literal_shape(&keys);
        self.set_data(Some(shape.into()));
        self.state.set(State::Monomorphic);
        shape
    }
}

impl Array {
    /// A copy of a literal's constant array.
    pub fn copy_of_constant(self, vm: &mut Vm) -> Self {
        let length = self.length() as usize;
        let elements = ValueArray::with_room_for(&mut vm.heap, length);
        if let Some(source) = self.elements() {
            elements.copy_from(0, source, 0..length);
        }
        Self::with_elements(vm, elements, length, self.elements_kind())
    }

    /// Appends to a literal that is being built. The uninitialised marker appends a hole.
    #[inline]
    pub fn append_to_literal(self, vm: &mut Vm, value: Value) {
        if value == Value::UNINITIALIZED {
            self.resize(vm, self.length() + 1);
        } else {
            self.push(vm, value);
        }
    }

    /// Appends `...iterable` to a literal that is being built.
    pub fn append_spread(self, vm: &mut Vm, iterable: Value) -> JsResult<()> {
        if let Some(source) = vm.iterates_by_index(iterable)
            && source.elements_kind().is_packed()
            && self.elements_kind().is_fast()
            && self.append_from(vm, source, 0..source.length() as usize)
        {
            return Ok(());
        }
        let mut iterator = crate::IteratorRecord::from_iterable(vm, iterable)?;
        while let Some(value) = iterator.step(vm)? {
            self.push(vm, value);
        }
        Ok(())
    }
}

impl Vm {
    /// A regular expression literal, from its constant.
    pub fn create_regexp_literal(&mut self, constant: Value) -> JsResult {
        self.intrinsic_function(Intrinsic::CreateRegExpLiteral)
            .call(self, Value::UNDEFINED, &[constant])
    }

    /// Calls with the arguments in an array that the calling code has built.
    pub fn call_with_array(&mut self, callee: Value, this: Value, array: Value) -> JsResult {
        let function = callee
            .as_function()
            .ok_or_else(|| self.not_callable(callee))?;
        let arguments = self.spread_arguments(array)?;
        function.call(self, this, arguments)
    }

    pub fn construct_with_array(
        &mut self,
        callee: Value,
        new_target: Value,
        array: Value,
    ) -> JsResult {
        let arguments = self.spread_arguments(array)?;
        self.construct_value(callee, arguments, new_target)
    }

    fn spread_arguments<'a>(&mut self, array: Value) -> JsResult<&'a [Value]> {
        // The array is the call's own and has no holes, so its elements need no copy.
        if let Some(values) = array.cast::<Array>().and_then(Array::packed_values) {
            self.check_argument_count(values.len() as u64)?;
            return Ok(values);
        }
        let object: Object = array.to_object(self)?;
        Ok(object.list_from_array_like(self)?.as_slice())
    }

    /// `new callee(…)`, as an instruction does it.
    #[inline]
    pub fn construct_value(
        &mut self,
        callee: Value,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult {
        let Some(function) = callee.as_constructor() else {
            let name = if callee == new_target {
                self.describe_operand(callee)
            } else {
                format!("Super constructor {callee:?}")
            };
            return Err(self.type_error(format!("{name} is not a constructor")));
        };
        let new_target = new_target.as_function().unwrap_or(function);
        function
            .construct_as(self, arguments, new_target)
            .map(Value::from)
    }

    #[cold]
    pub fn not_callable(&mut self, callee: Value) -> crate::Thrown {
        let name = self.describe_operand(callee);
        self.type_error(format!("{name} is not a function"))
    }

    /// Compiles the text of a direct `eval` in `caller`. `capture` reads what the site captures.
    pub(crate) fn eval_closure(
        &mut self,
        caller: FunctionInfo,
        site: ConstantIndex,
        text: Value,
        capture: impl Fn(CaptureSource) -> Value,
    ) -> JsResult<Function> {
        let template = caller.template(self);
        let Constant::EvalSite(site) = &template.constants[site.index()] else {
            unreachable!("the instruction names the site of an eval");
        };
        let captures = List::new(&mut self.heap);
        for &source in &site.captures {
            captures.push(&mut self.heap, capture(source));
        }
        let text = text.to_js_string(self)?;
        Script::parse_string(self, text, Goal::DirectEval(site.scope.clone()))?
            .instantiate(self, captures.as_slice())
    }
}
