//! Array buffers, typed arrays, and access to their elements.

use crate::convert::{number_to_string, string_to_number, wrap_to_int32};
use crate::heap::{Bytes, HeapType, List, Word};
use crate::{
    Attributes, BigInt, Descriptor, ElementsKind, Exotic, JsResult, Key, Object, Property, Units,
    Value, Vm, object_struct, word_enum,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

word_enum!(ElementType);

impl ElementType {
    pub const ALL: [Self; 12] = [
        Self::Int8,
        Self::Uint8,
        Self::Uint8Clamped,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Float16,
        Self::Float32,
        Self::Float64,
        Self::BigInt64,
        Self::BigUint64,
    ];

    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    #[inline(always)]
    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    /// RawBytesToNumeric, from the low bytes of `bits`.
    #[inline(always)]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Self::Int8 => Value::smi((bits as i8).into()),
            Self::Uint8 | Self::Uint8Clamped => Value::smi((bits as u8).into()),
            Self::Int16 => Value::smi((bits as i16).into()),
            Self::Uint16 => Value::smi((bits as u16).into()),
            Self::Int32 => Value::smi(bits as i32),
            Self::Uint32 => (bits as u32).into(),
            Self::Float16 => Value::double(half::f16::from_bits(bits as u16).to_f64()),
            Self::Float32 => Value::double(f32::from_bits(bits as u32).into()),
            Self::Float64 => Value::double(f64::from_bits(bits)),
            Self::BigInt64 => BigInt::from_i128(vm, (bits as i64).into()).into(),
            Self::BigUint64 => BigInt::from_i128(vm, bits.into()).into(),
        }
    }

    /// NumericToRawBytes, into the low bytes of the result. Not for the BigInt types.
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Self::Uint8Clamped => (number.round_ties_even() as u8).into(),
            Self::Float16 => half::f16::from_f32(narrow_to_odd(number)).to_bits().into(),
            Self::Float32 => (number as f32).to_bits().into(),
            Self::Float64 => number.to_bits(),
            _ => wrap_to_int32(number) as u64,
        }
    }

    /// Converts any value, which may run JavaScript, and encodes it.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        if self.is_bigint() {
            return Ok(value.to_bigint(vm)?.to_wrapped_u64());
        }
        Ok(self.encode_number(value.to_number(vm)?))
    }
}

/// Narrows with rounding to odd, so that narrowing again rounds as a single step would.
fn narrow_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if !nearest.is_finite() || f64::from(nearest) == number {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > number.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

object_struct! {
    /// An ArrayBuffer or a SharedArrayBuffer.
    pub struct ArrayBuffer: ArrayBuffer {
        /// `None` once detached. It has at least `byte_length` bytes, and only a resizable buffer
        /// may replace it with other bytes.
        pub storage: Option<Bytes>,
        pub byte_length: u32,
        /// Of a resizable buffer.
        pub max_byte_length: f64,
        pub is_resizable: bool,
        pub is_shared: bool,
    }
}

impl ArrayBuffer {
    /// The contents, which are empty once detached. Do not keep them across a call.
    #[inline]
    pub fn bytes<'a>(self) -> &'a [std::cell::Cell<u8>] {
        let Some(storage) = self.storage() else {
            return &[];
        };
        let length = storage.len().min(self.byte_length() as usize);
        // SAFETY: the storage has this many bytes, and `Cell` allows shared writes.
        unsafe { std::slice::from_raw_parts(storage.data().cast(), length) }
    }
}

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
        /// buffer is resizable.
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
            fast_length: if buffer.is_resizable() {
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

    /// `None` if it is detached or out of bounds.
    #[inline]
    pub fn checked_length(self) -> Option<usize> {
        self.buffer().storage()?;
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
        self.data_of_resizable(index)
    }

    #[cold]
    fn data_of_resizable(self, index: usize) -> Option<*mut u8> {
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

    /// Stores what [`ElementType::encode`] gave. Fails if the index is not valid.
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

/// Whether CanonicalNumericIndexString gives a number.
pub(super) fn is_numeric(key: Key) -> bool {
    let Some(units) = key.as_name().and_then(crate::JsString::flat_units) else {
        return key.as_index().is_some();
    };
    let may_be_number = matches!(
        units.get(0).map(u8::try_from),
        Some(Ok(b'0'..=b'9' | b'-' | b'I' | b'N'))
    );
    let is = |text: &str| units == Units::Latin1(text.as_bytes());
    may_be_number && (is("-0") || is(&number_to_string(string_to_number(units))))
}

/// The view, and the index that a numeric key names. One that is no array index is never valid.
fn locate(object: Object, key: Key) -> (TypedArray, usize) {
    let view = object.cast().expect("only typed arrays have these methods");
    (
        view,
        key.as_index().map_or(usize::MAX, |index| index as usize),
    )
}

pub(super) struct TypedArrayMethods;

impl Exotic for TypedArrayMethods {
    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let (view, _) = locate(object, Key::index(0));
        let buffer = view.buffer();
        if view.tracks_length() || buffer.is_resizable() && !buffer.is_shared() {
            return Ok(false);
        }
        object.restrict(vm, None);
        Ok(true)
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
    ) -> JsResult<Option<Property>> {
        let (view, index) = locate(object, key);
        Ok(view
            .element(vm, index)
            .map(|value| Property::data(value, Attributes::DEFAULT)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        let restricts = [
            descriptor.configurable,
            descriptor.enumerable,
            descriptor.writable,
        ]
        .contains(&Some(false));
        if index >= view.length() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            view.set_element(vm, index, value)?;
        }
        Ok(true)
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        Ok(index < view.length())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult<Value> {
        let (view, index) = locate(object, key);
        Ok(view.element(vm, index).unwrap_or(Value::UNDEFINED))
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        if receiver == object.into() {
            view.set_element(vm, index, value)?;
        } else if index < view.length() {
            return Object::set_on_receiver(vm, key, value, receiver);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let (view, _) = locate(object, Key::index(0));
        let keys = List::new(&mut vm.heap);
        for index in 0..view.length() as u32 {
            keys.push(&mut vm.heap, Key::index(index));
            vm.poll()?;
        }
        let named = object.ordinary_own_keys(vm);
        keys.extend(&mut vm.heap, named.as_slice());
        Ok(keys)
    }
}
