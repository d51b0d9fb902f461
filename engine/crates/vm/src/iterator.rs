//! The iteration protocol, with its fast paths.

use crate::watch::Protector;
use crate::{
    Array, HeapType, Intrinsic, JsResult, List, Object, Thrown, TypedArray, Value, Vm, WellKnown,
    name, object_struct,
};

/// An iterator and its `next`. For an ordinary array or typed array it is the array and the next
/// index instead, and no iterator exists.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct IteratorRecord {
    pub object: Value,
    pub next: Value,
}

object_struct! {
    pub struct AsyncFromSyncIterator: AsyncFromSyncIterator {
        pub iterator: Object,
        pub next: Value,
    }
}

impl IteratorRecord {
    /// GetIterator. Use `from_iterable_exactly` where a script may get to see the iterator.
    #[inline]
    pub fn from_iterable(vm: &mut Vm, iterable: Value) -> JsResult<Self> {
        let by_index = Self {
            object: iterable,
            next: Value::smi(0),
        };
        if vm.iterates_by_index(iterable).is_some() {
            return Ok(by_index);
        }
        let method = vm.iterator_method_of(iterable)?;
        if let Some(view) = iterable.cast::<TypedArray>()
            && vm.realm().value(Intrinsic::TypedArrayPrototypeValues) == Some(method.into())
            && view.checked_length().is_some()
            && vm.holds(Protector::ArrayIteration)
        {
            return Ok(by_index);
        }
        Self::from_method(vm, iterable, method)
    }

    pub fn from_iterable_exactly(vm: &mut Vm, iterable: Value) -> JsResult<Self> {
        let iterator = vm.sync_iterator_of(iterable)?;
        Self::direct(vm, iterator)
    }

    /// GetIteratorFromMethod.
    pub fn from_method(vm: &mut Vm, iterable: Value, method: crate::Function) -> JsResult<Self> {
        let iterator = vm.call_for_iterator(iterable, method)?;
        Self::direct(vm, iterator)
    }

    /// GetIteratorDirect.
    pub fn direct(vm: &mut Vm, iterator: Object) -> JsResult<Self> {
        let next = iterator.get(vm, name!("next"))?;
        Ok(Self {
            object: iterator.into(),
            // A Smi here would mean an array; a double is just as uncallable.
            next: next.as_number().map_or(next, Value::double),
        })
    }

    /// IteratorStepValue. It polls.
    #[inline]
    pub fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        vm.poll()?;
        let Some(index) = self.next.as_smi().map(|index| index as u32) else {
            return self.call_next(vm);
        };
        let Some(array) = self.object.cast::<Array>() else {
            return self.step_typed(vm, index);
        };
        if index >= array.length() {
            return Ok(None);
        }
        self.next = Value::smi(index.wrapping_add(1) as i32);
        match array.fast_element(index as usize) {
            Some(value) => Ok(Some(value)),
            None => array.get(vm, index).map(Some),
        }
    }

    fn step_typed(&mut self, vm: &mut Vm, index: u32) -> JsResult<Option<Value>> {
        let view: TypedArray = self.object.cast().expect("only arrays have an index");
        view.length_for_iterator(vm)?;
        self.next = Value::smi(index.wrapping_add(1) as i32);
        Ok(view.element(vm, index as usize))
    }

    #[inline]
    fn call_next(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let next = self.next.to_function(vm)?;
        let info = next.info();
        if let Some(step) = info.native().and_then(|native| native.step) {
            vm.check_stack()?;
            return vm.with_frame(next, info.ptr().address() as *const u8, |vm| {
                step(vm, self.object)
            });
        }
        let result = next.call(vm, self.object, &[])?;
        let result = vm.require_iterator_result(result)?;
        let shape = result.shape();
        if shape == vm.realm().shape(Intrinsic::IteratorResultShape) {
            let [value, done] = [0, 1].map(|number| result.slot(shape.place_of(number)));
            return Ok(value.filter(|_| !done.is_some_and(Value::is_truthy)));
        }
        if result.get(vm, name!("done"))?.is_truthy() {
            return Ok(None);
        }
        result.get(vm, name!("value")).map(Some)
    }

    /// IteratorClose for a normal completion.
    #[inline]
    pub fn close(self, vm: &mut Vm) -> JsResult<()> {
        if self.next.is_smi() {
            return Ok(());
        }
        if let Some(method) = self.object.get_method(vm, name!("return"))? {
            let result = method.call(vm, self.object, &[])?;
            vm.require_iterator_result(result)?;
        }
        Ok(())
    }

    /// IteratorClose for a throw completion, which it passes on.
    pub fn abort(self, vm: &mut Vm, thrown: Thrown) -> Thrown {
        let closed = vm
            .catch(thrown)
            .and_then(|error| vm.attempt(|vm| self.close(vm)).map(|_| error));
        match closed {
            Ok(error) => vm.throw(error),
            Err(termination) => termination,
        }
    }

    /// Calls `visit` with each value, closing the iterator if that throws.
    pub fn for_each(
        mut self,
        vm: &mut Vm,
        mut visit: impl FnMut(&mut Vm, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        while let Some(value) = self.step(vm)? {
            visit(vm, value).map_err(|thrown| self.abort(vm, thrown))?;
        }
        Ok(())
    }

    /// IteratorToList.
    pub fn collect(mut self, vm: &mut Vm) -> JsResult<List> {
        let list = List::new(&mut vm.heap);
        while let Some(value) = self.step(vm)? {
            list.push(&mut vm.heap, value);
        }
        Ok(list)
    }
}

impl Vm {
    /// The value, if it is an array whose iteration is the same as indexing it.
    #[inline(always)]
    pub fn iterates_by_index(&mut self, value: Value) -> Option<Array> {
        let array = value.cast::<Array>()?;
        let (shape, realm) = (array.shape(), self.realm());
        let is_ordinary = shape == realm.array_shape()
            || realm.value(Intrinsic::RegExpResultShape) == Some(shape.into());
        (is_ordinary && self.holds(Protector::ArrayIteration)).then_some(array)
    }

    pub fn require_iterator_result(&mut self, result: Value) -> JsResult<Object> {
        result
            .as_object()
            .ok_or_else(|| self.type_error(format!("Iterator result {result:?} is not an object")))
    }

    fn call_for_iterator(&mut self, iterable: Value, method: crate::Function) -> JsResult<Object> {
        (method.call(self, iterable, &[])?.as_object())
            .ok_or_else(|| self.type_error("Result of the Symbol.iterator method is not an object"))
    }

    /// The iterator, before its `next` is read.
    pub fn sync_iterator_of(&mut self, iterable: Value) -> JsResult<Object> {
        let method = self.iterator_method_of(iterable)?;
        self.call_for_iterator(iterable, method)
    }

    fn iterator_method_of(&mut self, iterable: Value) -> JsResult<crate::Function> {
        if !iterable.is_nullish()
            && let Some(method) = iterable.get(self, WellKnown::Iterator)?.as_function()
        {
            return Ok(method);
        }
        let name = self.describe_operand(iterable);
        Err(self.type_error(format!("{name} is not iterable")))
    }

    /// The async iterator, before its `next` is read. It may wrap a sync one.
    pub fn async_iterator_of(&mut self, iterable: Value) -> JsResult<Object> {
        if let Some(method) = iterable.get_method(self, WellKnown::AsyncIterator)? {
            return self.call_for_iterator(iterable, method);
        }
        let iterator = self.sync_iterator_of(iterable)?;
        AsyncFromSyncIterator::wrap(self, iterator)
    }
}

impl TypedArray {
    /// Throws if its buffer is detached, or has become too short.
    pub fn length_for_iterator(self, vm: &mut Vm) -> JsResult<usize> {
        self.checked_length().ok_or_else(|| {
            vm.type_error("Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer")
        })
    }
}

impl AsyncFromSyncIterator {
    /// CreateAsyncFromSyncIterator.
    pub fn wrap(vm: &mut Vm, iterator: Object) -> JsResult<Object> {
        let next = iterator.get(vm, name!("next"))?;
        let prototype = vm.intrinsic(Intrinsic::AsyncFromSyncIteratorPrototype);
        Ok(*Self::create(
            vm,
            prototype,
            AsyncFromSyncIteratorFields { iterator, next },
        ))
    }
}
