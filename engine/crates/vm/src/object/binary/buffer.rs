//! Array buffers. Their bytes are heap cells, and so count towards the heap limit.

use std::cell::Cell;

use crate::heap::Bytes;
use crate::{Intrinsic, JsResult, Object, Vm, object_struct, word_enum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum BufferKind {
    Ordinary,
    Immutable,
    Shared,
}

word_enum!(BufferKind);

object_struct! {
    /// An ArrayBuffer or a SharedArrayBuffer.
    pub struct ArrayBuffer: ArrayBuffer {
        /// `None` once detached. It has at least `byte_length` bytes, and any more are zero. Only a
        /// resizable buffer may replace it with other bytes.
        pub storage: Option<Bytes>,
        pub byte_length: u32,
        pub max_byte_length: f64,
        pub is_resizable: bool,
        pub buffer_kind: BufferKind,
    }
}

/// Copies between slices of one length, which may overlap.
#[inline]
pub fn copy_bytes(to: &[Cell<u8>], from: &[Cell<u8>]) {
    assert_eq!(to.len(), from.len());
    // SAFETY: both have this many bytes, `Cell` allows shared writes, and `copy_from` overlap.
    unsafe { to.as_ptr().cast_mut().copy_from(from.as_ptr(), from.len()) };
}

/// The length, unless no buffer could be that long.
fn check_length(vm: &mut Vm, length: u64) -> JsResult<u32> {
    let fits = length <= ArrayBuffer::MAX_LENGTH && vm.heap.could_hold(length as usize);
    if !fits {
        return Err(vm.range_error("Array buffer allocation failed"));
    }
    Ok(length as u32)
}

fn allocate_storage(vm: &mut Vm, length: u32) -> JsResult<Bytes> {
    /// A few buffers of the largest size could fill the address range before the script next polls.
    const POLL_FROM: u32 = 1 << 20;
    if length >= POLL_FROM {
        vm.poll()?;
    }
    Ok(Bytes::new(&mut vm.heap, length as usize))
}

impl ArrayBuffer {
    /// Every byte has an array index.
    pub const MAX_LENGTH: u64 = u32::MAX as u64;
    /// Engines that reserve addresses for the maximum refuse more than the address space.
    const LARGEST_MAXIMUM: u64 = 1 << 47;

    /// A buffer of zeroes, which is resizable if it has a maximum. The length must be within that.
    pub fn new(
        vm: &mut Vm,
        prototype: Object,
        kind: BufferKind,
        length: u64,
        max_length: Option<u64>,
    ) -> JsResult<Self> {
        let length = check_length(vm, length)?;
        // Nothing is set aside for the maximum, so it need not fit in the heap.
        let max_byte_length = match max_length {
            Some(max_length) if max_length > Self::LARGEST_MAXIMUM => {
                return Err(vm.range_error("Invalid array buffer max length"));
            }
            Some(max_length) => max_length as f64,
            None => length.into(),
        };
        let fields = ArrayBufferFields {
            storage: Some(allocate_storage(vm, length)?),
            byte_length: length,
            max_byte_length,
            is_resizable: max_length.is_some(),
            buffer_kind: kind,
        };
        Ok(Self::create(vm, prototype, fields))
    }

    /// `new ArrayBuffer(length)`
    pub fn allocate(vm: &mut Vm, length: u64) -> JsResult<Self> {
        let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        Self::new(vm, prototype, BufferKind::Ordinary, length, None)
    }

    pub fn from_bytes(vm: &mut Vm, contents: &[u8]) -> JsResult<Self> {
        let buffer = Self::allocate(vm, contents.len() as u64)?;
        for (byte, &value) in buffer.bytes().iter().zip(contents) {
            byte.set(value);
        }
        Ok(buffer)
    }

    #[inline(always)]
    pub fn is_detached(self) -> bool {
        self.storage().is_none()
    }

    #[inline(always)]
    pub fn is_shared(self) -> bool {
        self.buffer_kind() == BufferKind::Shared
    }

    #[inline(always)]
    pub fn is_immutable(self) -> bool {
        self.buffer_kind() == BufferKind::Immutable
    }

    /// The contents, which are empty once detached. Do not keep them across a call.
    #[inline]
    pub fn bytes<'a>(self) -> &'a [Cell<u8>] {
        let Some(storage) = self.storage() else {
            return &[];
        };
        let length = storage.len().min(self.byte_length() as usize);
        // SAFETY: the storage has this many bytes, and `Cell` allows shared writes.
        unsafe { std::slice::from_raw_parts(storage.data().cast(), length) }
    }

    /// DetachArrayBuffer.
    pub fn detach(self) {
        self.set_storage(None);
        self.set_byte_length(0);
        self.set_max_byte_length(0.0);
    }

    /// Changes the length of a resizable buffer that is attached.
    pub fn resize(self, vm: &mut Vm, length: u64) -> JsResult<()> {
        assert!(self.is_resizable());
        let length = check_length(vm, length)?;
        let old = self.bytes();
        let capacity = self.storage().map_or(0, Bytes::len);
        if (capacity / 4..=capacity).contains(&(length as usize)) {
            old.iter()
                .skip(length as usize)
                .for_each(|byte| byte.set(0));
        } else {
            // Room to spare keeps growth in small steps linear.
            let roomy =
                (old.len().min(length as usize) * 3 / 2).min(self.max_byte_length() as usize);
            self.set_storage(Some(allocate_storage(
                vm,
                length.max(u32::try_from(roomy).unwrap_or(u32::MAX)),
            )?));
            let kept = old.len().min(length as usize);
            copy_bytes(&self.bytes()[..kept], &old[..kept]);
        }
        self.set_byte_length(length);
        Ok(())
    }

    /// Moves the contents of an attached buffer to a new one, and detaches it.
    pub fn transfer(
        self,
        vm: &mut Vm,
        kind: BufferKind,
        length: u64,
        max_length: Option<u64>,
    ) -> JsResult<Self> {
        let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        let keeps_storage = length == u64::from(self.byte_length());
        let target = Self::new(
            vm,
            prototype,
            kind,
            if keeps_storage { 0 } else { length },
            max_length,
        )?;
        if keeps_storage {
            target.set_storage(self.storage());
            target.set_byte_length(self.byte_length());
            target.set_max_byte_length(max_length.unwrap_or(length) as f64);
        } else {
            let kept = self.bytes().len().min(length as usize);
            copy_bytes(&target.bytes()[..kept], &self.bytes()[..kept]);
        }
        self.detach();
        Ok(target)
    }
}
