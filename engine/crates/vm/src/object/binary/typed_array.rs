//! Typed arrays, and access to their elements.

use crate::heap::{HeapType, Word};
use crate::{ArrayBuffer, ElementType, ElementsKind, JsResult, Object, Value, Vm, object_struct};

/// Where a view's elements start: an address in the middle of a cell.
#[derive(Clone, Copy)]
pub struct DataAddress(usize);

// SAFETY: it is the last word of a typed array, which the collector does not trace.
unsafe impl Word for DataAddress {
    #[inline(always)]
    fn to_word(self) -> u64 {
        self.0 as u64
    }

    #[inline(always)]
    unsafe fn from_word(word: u64) -> Self {
        Self(word as usize)
    }
}

object_struct! {
    pub struct TypedArray: TypedArray {
        pub buffer: ArrayBuffer,
        pub element_type: ElementType,
        pub byte_offset: u32,
        /// Unless it tracks its buffer's length.
        pub fixed_length: u32,
        pub tracks_length: bool,
        /// How many elements lie at `data` for as long as the buffer is attached. Zero if the
        /// buffer is resizable or immutable, so that a store needs no other check.
        pub fast_length: u32,
        pub data: DataAddress,
    }
}

impl TypedArray {
    /// A view of an attached buffer. The offset must be aligned, and the view must fit.
    pub fn new(
        vm: &mut Vm,
        prototype: Object,
        element_type: ElementType,
        buffer: ArrayBuffer,
        byte_offset: u32,
        length: Option<u32>,
    ) -> Self {
        let fixed_length = length.unwrap_or(0);
        let bytes =
            &buffer.bytes()[byte_offset as usize..][..fixed_length as usize * element_type.size()];
        let fields = TypedArrayFields {
            buffer,
            element_type,
            byte_offset,
            fixed_length,
            tracks_length: length.is_none(),
            fast_length: if buffer.is_resizable() || buffer.is_immutable() {
                0
            } else {
                fixed_length
            },
            data: DataAddress(bytes.as_ptr() as usize),
        };
        let view = Self::create(vm, prototype, fields);
        view.ptr().set_variant(ElementsKind::byte_for(element_type));
        view
    }

    pub fn data_address(self) -> usize {
        self.data().0
    }

    /// A view of a new buffer of zeroes.
    pub fn allocate(vm: &mut Vm, element_type: ElementType, length: u64) -> JsResult<Self> {
        Self::allocate_with_prototype(
            vm,
            vm.intrinsic(element_type.prototype()),
            element_type,
            length,
        )
    }

    pub fn allocate_with_prototype(
        vm: &mut Vm,
        prototype: Object,
        element_type: ElementType,
        length: u64,
    ) -> JsResult<Self> {
        let buffer = ArrayBuffer::allocate(vm, length.saturating_mul(element_type.size() as u64))?;
        Ok(Self::new(
            vm,
            prototype,
            element_type,
            buffer,
            0,
            Some(length as u32),
        ))
    }

    /// Its elements in a new buffer.
    pub fn duplicate(self, vm: &mut Vm) -> JsResult<Self> {
        let copy = Self::allocate(vm, self.element_type(), self.length() as u64)?;
        super::copy_bytes(copy.bytes(), self.bytes());
        Ok(copy)
    }

    /// `None` if it is detached or out of bounds.
    #[inline]
    pub fn checked_length(self) -> Option<usize> {
        self.buffer().storage()?;
        if self.fast_length() != 0 {
            return Some(self.fast_length() as usize);
        }
        let available = self
            .buffer()
            .bytes()
            .len()
            .checked_sub(self.byte_offset() as usize)?;
        let room = available >> self.element_type().size().trailing_zeros();
        if self.tracks_length() {
            return Some(room);
        }
        Some(self.fixed_length() as usize).filter(|&length| length <= room)
    }

    /// Zero if it is detached or out of bounds.
    #[inline]
    pub fn length(self) -> usize {
        self.checked_length().unwrap_or(0)
    }

    /// The bytes of its elements. Do not keep them across a call.
    #[inline]
    pub fn bytes<'a>(self) -> &'a [std::cell::Cell<u8>] {
        let start = self.byte_offset() as usize;
        let size = self.length() * self.element_type().size();
        self.buffer()
            .bytes()
            .get(start..start + size)
            .unwrap_or(&[])
    }

    /// Where element zero is, if `index` is valid.
    #[inline(always)]
    fn data_for(self, index: usize) -> Option<*mut u8> {
        if index < self.fast_length() as usize && self.buffer().storage().is_some() {
            return Some(self.data().0 as *mut u8);
        }
        self.checked_data_for(index)
    }

    #[cold]
    fn checked_data_for(self, index: usize) -> Option<*mut u8> {
        (index < self.length()).then(|| self.bytes().as_ptr() as *mut u8)
    }

    /// TypedArrayGetElement.
    #[inline(always)]
    pub fn element(self, vm: &mut Vm, index: usize) -> Option<Value> {
        let data = self.data_for(index)?;
        let element = self.element_type();
        // SAFETY: the index is valid, and the elements are aligned.
        let bits = unsafe {
            match element.size() {
                1 => (*data.add(index)).into(),
                2 => (*data.cast::<u16>().add(index)).into(),
                4 => (*data.cast::<u32>().add(index)).into(),
                _ => *data.cast::<u64>().add(index),
            }
        };
        Some(element.decode(vm, bits))
    }

    /// Stores what [`ElementType::encode`] gave. Fails if the index is not valid. The buffer must
    /// not be immutable.
    #[inline(always)]
    pub fn store_bits(self, index: usize, bits: u64) -> bool {
        let Some(data) = self.data_for(index) else {
            return false;
        };
        // SAFETY: the index is valid, and the elements are aligned.
        unsafe {
            match self.element_type().size() {
                1 => *data.add(index) = bits as u8,
                2 => *data.cast::<u16>().add(index) = bits as u16,
                4 => *data.cast::<u32>().add(index) = bits as u32,
                _ => *data.cast::<u64>().add(index) = bits,
            }
        }
        true
    }

    /// The address of an element of a view whose buffer is attached and cannot be resized.
    #[inline(always)]
    fn plain_address<T>(self, index: usize) -> Option<*mut T> {
        (index < self.fast_length() as usize && self.buffer().storage().is_some())
            .then(|| (self.data().0 as *mut T).wrapping_add(index))
    }

    /// As `element`, but it declines whatever takes a call.
    #[inline(always)]
    pub(crate) fn plain_element(self, index: usize) -> Option<Value> {
        // SAFETY: the address is that of an element of this type.
        Some(unsafe {
            match self.element_type() {
                ElementType::Int8 => Value::smi((*self.plain_address::<i8>(index)?).into()),
                ElementType::Uint8 | ElementType::Uint8Clamped => {
                    Value::smi((*self.plain_address::<u8>(index)?).into())
                }
                ElementType::Int16 => Value::smi((*self.plain_address::<i16>(index)?).into()),
                ElementType::Uint16 => Value::smi((*self.plain_address::<u16>(index)?).into()),
                ElementType::Int32 => Value::smi(*self.plain_address(index)?),
                ElementType::Uint32 => (*self.plain_address::<u32>(index)?).into(),
                ElementType::Float32 => Value::double((*self.plain_address::<f32>(index)?).into()),
                ElementType::Float64 => Value::double(*self.plain_address(index)?),
                _ => return None,
            }
        })
    }

    /// As `set_element`, but it declines whatever takes a call.
    #[inline(always)]
    pub(crate) fn store_plain(self, index: usize, value: Value) -> Option<()> {
        // SAFETY: the address is that of an element of this size.
        unsafe {
            match self.element_type() {
                ElementType::Int8 | ElementType::Uint8 => {
                    *self.plain_address(index)? = value.as_smi()? as u8
                }
                ElementType::Uint8Clamped => {
                    *self.plain_address(index)? = value.as_smi()?.clamp(0, 255) as u8
                }
                ElementType::Int16 | ElementType::Uint16 => {
                    *self.plain_address(index)? = value.as_smi()? as u16
                }
                ElementType::Int32 | ElementType::Uint32 => {
                    *self.plain_address(index)? = value.as_smi()?
                }
                ElementType::Float32 => *self.plain_address(index)? = value.as_number()? as f32,
                ElementType::Float64 => *self.plain_address(index)? = value.as_number()?,
                _ => return None,
            }
        }
        Some(())
    }

    /// TypedArraySetElement.
    pub fn set_element(self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        let bits = self.element_type().encode(vm, value)?;
        self.store_bits(index, bits);
        Ok(())
    }
}
