//! Instructions that make closures, objects and arrays.

use tickscope_bytecode::{CaptureIndex, CaptureSource, ConstantIndex, Register};

use super::machine::Machine;
use crate::heap::Bytes;
use crate::ic::Site;
use crate::{Array, ElementsKind, Function, FunctionInfo, JsResult, Object, Value};

#[inline(always)]
fn as_array(value: Value) -> Array {
    value.cast().expect("the instruction is given an array")
}

impl Machine<'_> {
    #[inline(always)]
    fn reader(&self) -> impl Fn(CaptureSource) -> Value + use<> {
        let frame = self.frame;
        move |source| match source {
            CaptureSource::Register(register) => frame.get(register),
            // SAFETY: a closure has every capture that its bytecode names.
            CaptureSource::Capture(capture) => unsafe {
                frame.callee().capture_unchecked(capture.index())
            },
        }
    }

    #[inline(always)]
    pub(super) fn create_closure(&mut self, constant: Value) -> JsResult<()> {
        let info: FunctionInfo = constant.cast().expect("the constant is a function");
        let (sources, read) = (
            info.capture_sources().map_or(&[][..], Bytes::as_u32s),
            self.reader(),
        );
        info.count_closure();
        let closure = Function::allocate(
            self.vm,
            info.closure_shape(),
            info,
            sources.len(),
            |index| {
                read(match sources[index].get() {
                    register if register < Register::LIMIT => {
                        CaptureSource::Register(Register(register))
                    }
                    complement => CaptureSource::Capture(CaptureIndex(!complement)),
                })
            },
        );
        self.produce(closure.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn create_eval_closure(&mut self, site: ConstantIndex) -> JsResult<()> {
        let read = self.reader();
        self.acc = self
            .vm
            .eval_closure(self.frame.info(), site, self.acc, read)?
            .into();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn create_object(
        &mut self,
        keys: ConstantIndex,
        values: &[Value],
        site: Site,
    ) -> JsResult<()> {
        let info = self.frame.info();
        let shape = site.literal_shape(self.vm, || info.constant(keys));
        let object = Object::with_values(self.vm, shape, values);
        self.produce(object.into());
        Ok(())
    }

    /// Its hint is the widest elements kind that it has made, which later arrays start with.
    #[inline(always)]
    pub(super) fn create_array(&mut self, values: &[Value]) -> JsResult<()> {
        let kind = ElementsKind::from_byte(self.hint().get()).max(ElementsKind::PackedSmi);
        let array = Array::from_values_as(self.vm, values, kind);
        self.hint().set(array.elements_kind() as u8);
        self.produce(array.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn copy_array(&mut self, constant: Value) -> JsResult<()> {
        self.acc = as_array(constant).copy_of_constant(self.vm).into();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn create_regexp(&mut self, constant: Value) -> JsResult<()> {
        self.acc = self.vm.create_regexp_literal(constant)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn append_element(&mut self, array: Value) -> JsResult<()> {
        as_array(array).append_to_literal(self.vm, self.acc);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn append_spread(&mut self, array: Value) -> JsResult<()> {
        as_array(array).append_spread(self.vm, self.acc)
    }
}
