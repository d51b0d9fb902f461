//! Cells, captures and globals.

use tickscope_bytecode::{CaptureIndex, ConstantIndex, Register};

use super::machine::Machine;
use crate::heap::{HeapType, Reference};
use crate::ic::Site;
use crate::{Cell, JsResult, Value};

#[inline(always)]
fn as_cell(value: Value) -> Cell {
    // SAFETY: the compiler gives cell instructions only what `NewCell` made.
    unsafe { Cell::from_nonzero(value.to_nonzero()) }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn load(&mut self, value: Value) {
        self.acc = value;
    }

    #[inline(always)]
    pub(super) fn keep_this(&mut self, this: Register) -> Option<()> {
        self.get(this).as_object().map(drop)
    }

    #[inline(always)]
    pub(super) fn coerce_this(&mut self, this: Register) -> JsResult<()> {
        let value = self.get(this);
        let object = if value.is_nullish() {
            self.vm.global()
        } else {
            value.to_object(self.vm)?
        };
        self.set(this, object.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn capture(&self, index: CaptureIndex) -> Value {
        // SAFETY: a closure has every capture that its bytecode names.
        unsafe { self.frame.callee().capture_unchecked(index.index()) }
    }

    #[inline(always)]
    pub(super) fn new_cell_quickly(&mut self, target: Register, constant: bool) -> Option<()> {
        self.vm.heap.has_room_for(Cell::SIZE).then(|| {
            let cell = Cell::new(self.vm, self.acc, constant);
            self.set(target, cell.into());
        })
    }

    #[inline(always)]
    pub(super) fn new_cell(&mut self, target: Register, constant: bool) -> JsResult<()> {
        let cell = Cell::new(self.vm, self.acc, constant);
        self.set(target, cell.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn cell_value(&self, cell: Value) -> Value {
        as_cell(cell).value()
    }

    #[inline(always)]
    pub(super) fn load_cell(&mut self, cell: Value) {
        self.produce(as_cell(cell).value());
    }

    #[inline(always)]
    pub(super) fn store_cell_quickly(&mut self, cell: Value) -> Option<()> {
        // SAFETY: it is the cell's one field.
        unsafe {
            as_cell(cell)
                .ptr()
                .write_without_barrier(Cell::VALUE_WORD, self.acc)
        }
    }

    #[inline(always)]
    pub(super) fn store_cell(&mut self, cell: Value) -> JsResult<()> {
        as_cell(cell).set_value(self.acc);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load_initialized(&mut self, value: Value, _: ConstantIndex) -> Option<()> {
        (value != Value::UNINITIALIZED).then(|| self.produce(value))
    }

    #[inline(always)]
    pub(super) fn uninitialized(&mut self, _: Value, name: ConstantIndex) -> JsResult {
        let name = self.constant(name).describe();
        Err(self.vm.uninitialized_error(name))
    }

    #[inline(always)]
    pub(super) fn cached_global(&mut self, site: Site, _: bool) -> Option<()> {
        self.produce(site.load_global_cached()?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn load_global(&mut self, site: Site, may_be_missing: bool) -> JsResult<()> {
        self.acc = site.require_global(self.vm, may_be_missing)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store_cached_global(&mut self, site: Site) -> Option<()> {
        site.store_global_cached(self.acc)
    }

    #[inline(always)]
    pub(super) fn store_global(&mut self, site: Site) -> JsResult<()> {
        site.store_global(self.vm, self.acc)
    }
}
