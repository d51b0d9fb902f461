//! Lends the memory of a SharedArrayBuffer to VMs on other threads.

use std::sync::Arc;

use crate::heap::{Bytes, Mapping};
use crate::{ArrayBuffer, BufferKind, Intrinsic, JsResult, Root, Vm};

/// It can be sent to another thread. The bytes stay in the heap that allocated them, which never
/// frees them; to any other collector they are a word that lies outside the heap.
#[derive(Clone)]
pub struct SharedMemory {
    storage: Bytes,
    /// Keeps that heap mapped, even after its VM is gone.
    _mapping: Arc<Mapping>,
}

#[derive(Default)]
struct Loans {
    lent: Vec<Root<Bytes>>,
    borrowed: Vec<SharedMemory>,
}

impl ArrayBuffer {
    /// `None` unless it is a SharedArrayBuffer of a fixed length, which this VM allocated.
    pub fn share(self, vm: &mut Vm) -> Option<SharedMemory> {
        let storage = self
            .storage()
            .filter(|_| self.is_shared() && !self.is_resizable())?;
        let mapping = vm.heap.mapping_of(storage)?;
        let root = vm.heap.root(storage);
        vm.extension::<Loans>().lent.push(root);
        Some(SharedMemory {
            storage,
            _mapping: mapping,
        })
    }
}

impl SharedMemory {
    /// A SharedArrayBuffer of this memory. A VM that has one must not be saved as a snapshot.
    pub fn into_buffer(self, vm: &mut Vm) -> JsResult<ArrayBuffer> {
        let prototype = vm.intrinsic(Intrinsic::SharedArrayBufferPrototype);
        let buffer = ArrayBuffer::new(vm, prototype, BufferKind::Shared, 0, None)?;
        let length = self.storage.len() as u32;
        buffer.set_storage(Some(self.storage));
        buffer.set_byte_length(length);
        buffer.set_max_byte_length(length.into());
        vm.extension::<Loans>().borrowed.push(self);
        Ok(buffer)
    }
}
