//! Strings: Latin-1 or UTF-16, and inline, dependent on another's characters, or a rope.

mod builder;
mod intern;
mod units;

use std::fmt;
use std::ops::Range;

use tickscope_bytecode::Text;

pub use builder::StringBuilder;
pub(crate) use intern::InternTable;
pub use units::Units;

use crate::heap::{CellKind, Heap, Ptr};
use crate::{JsResult, Vm, handle_type};

/// A shorter concatenation or substring is copied, which is cheaper than sharing.
const SHORTEST_SHARED: usize = 24;

/// Follows the header, whose extent is the length and whose variant is 1 for UTF-16.
#[repr(C)]
struct Layout {
    _header: u64,
    /// The characters, or null for a rope.
    data: *const u8,
    /// Zero until it is computed.
    hash: u32,
    /// The interned string with the same characters, if known. Compressed, as are `parts`.
    interned: u32,
    /// A rope's halves, or the owner of `data`. An inline string has its characters here instead.
    parts: [u32; 2],
}

const INLINE_OFFSET: usize = std::mem::offset_of!(Layout, parts);

handle_type! {
    /// Equality is identity; see [`JsString::equals`].
    pub struct JsString(Ptr): CellKind::String
}

impl JsString {
    /// The same limit as Node's.
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    /// The word that points at the characters, and is null for a rope.
    pub const DATA_WORD: usize = 1;

    /// Header flag: two interned strings are equal only if they are the same cell.
    pub const INTERNED: u8 = 1;
    /// Header flag of an interned string that spells an array index.
    pub const INDEX: u8 = 2;
    const HAS_PARTS: u8 = 4;

    #[inline(always)]
    fn layout(self) -> *mut Layout {
        self.0.address() as *mut Layout
    }

    #[inline(always)]
    fn data(self) -> *const u8 {
        // SAFETY: every string has the fields before `parts`.
        unsafe { (*self.layout()).data }
    }

    /// An inline string of zeroes, and its characters as bytes, to be filled in.
    #[inline(always)]
    fn allocate<'a>(heap: &mut Heap, length: usize, wide: bool) -> (Self, &'a mut [u8]) {
        let size = length << usize::from(wide);
        let cell = heap.allocate(CellKind::String, INLINE_OFFSET + size);
        cell.set_extent(u32::try_from(length).expect("callers limit lengths"));
        cell.set_variant(wide.into());
        let data = (cell.address() + INLINE_OFFSET) as *mut u8;
        // SAFETY: the cell is new, and has `size` bytes after the fields.
        unsafe {
            (*Self(cell).layout()).data = data;
            (Self(cell), std::slice::from_raw_parts_mut(data, size))
        }
    }

    #[inline(always)]
    fn with_parts(
        heap: &mut Heap,
        length: usize,
        wide: bool,
        data: *const u8,
        parts: [u32; 2],
    ) -> Self {
        let cell = heap.allocate(CellKind::String, size_of::<Layout>());
        cell.set_extent(length as u32);
        cell.set_variant(wide.into());
        cell.set_flags(Self::HAS_PARTS);
        // SAFETY: the cell is new, and has the whole layout.
        unsafe {
            (*Self(cell).layout()).data = data;
            (*Self(cell).layout()).parts = parts;
        }
        Self(cell)
    }

    /// Copies the units, as Latin-1 if they allow it. The length must be within the limit.
    #[inline]
    pub fn new(vm: &mut Vm, units: Units<'_>) -> Self {
        match units.len() {
            0 => vm.empty_string(),
            1 => Self::from_unit(vm, units.at(0)),
            _ => Self::copy_of(&mut vm.heap, units),
        }
    }

    /// The length must be within the limit.
    #[inline]
    pub fn from_latin1(vm: &mut Vm, source: impl ExactSizeIterator<Item = u8>) -> Self {
        let (string, bytes) = Self::allocate(&mut vm.heap, source.len(), false);
        for (target, byte) in bytes.iter_mut().zip(source) {
            *target = byte;
        }
        match *bytes {
            [only] => Self::from_unit(vm, only.into()),
            _ => string,
        }
    }

    pub(crate) fn copy_of(heap: &mut Heap, units: Units<'_>) -> Self {
        let wide = !units.fits_latin1();
        let (string, bytes) = Self::allocate(heap, units.len(), wide);
        units.write_to(bytes, wide);
        string
    }

    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> Self {
        let cached = vm.roots.single_characters().get(unit.into());
        match cached.and_then(crate::Value::as_string) {
            Some(string) => string,
            None => Self::copy_of(&mut vm.heap, Units::Utf16(&[unit])),
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.extent() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether it is stored as UTF-16. Its units may still all be Latin-1.
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.0.variant() != 0
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.0.flags() & Self::INTERNED != 0
    }

    /// The characters, unless it is a rope. They never change, and keep their cell alive.
    #[inline(always)]
    pub fn flat_units<'a>(self) -> Option<Units<'a>> {
        let data = self.data();
        if data.is_null() {
            return None;
        }
        // SAFETY: `data` has `len` units of this width, and UTF-16 data is aligned.
        Some(unsafe {
            if self.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(data.cast(), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(data, self.len()))
            }
        })
    }

    /// The characters, flattening a rope. They may be held across calls and collections.
    #[inline(always)]
    pub fn units<'a>(self, vm: &mut Vm) -> Units<'a> {
        match self.flat_units() {
            Some(units) => units,
            None => self.flatten(&mut vm.heap),
        }
    }

    #[inline(always)]
    fn part(self, index: usize) -> Self {
        // SAFETY: callers have checked for a rope or a dependent string, whose parts are traced.
        Self(unsafe { Ptr::decompress(self.0.heap_base(), (*self.layout()).parts[index]) })
    }

    /// Visits the flat pieces from last to first, which keeps the stack short for `s += piece`.
    fn for_each_piece_reversed(self, mut visit: impl FnMut(Units<'_>)) {
        let mut pending = Vec::new();
        let mut current = self;
        loop {
            let Some(units) = current.flat_units() else {
                match current.part(1).flat_units() {
                    Some(units) => {
                        visit(units);
                        current = current.part(0);
                    }
                    None => {
                        pending.push(current.part(0));
                        current = current.part(1);
                    }
                }
                continue;
            };
            visit(units);
            match pending.pop() {
                Some(next) => current = next,
                None => return,
            }
        }
    }

    fn write_to(self, mut bytes: &mut [u8], wide: bool) {
        self.for_each_piece_reversed(|piece| {
            let start = bytes.len() - (piece.len() << usize::from(wide));
            let (rest, target) = std::mem::take(&mut bytes).split_at_mut(start);
            piece.write_to(target, wide);
            bytes = rest;
        });
    }

    #[inline(never)]
    fn flatten<'a>(self, heap: &mut Heap) -> Units<'a> {
        let (owner, bytes) = Self::allocate(heap, self.len(), self.is_wide());
        self.write_to(bytes, self.is_wide());
        // SAFETY: a rope has the whole layout.
        unsafe {
            (*self.layout()).data = owner.data();
            (*self.layout()).parts = [owner.0.compressed(), 0];
        }
        self.0.write_barrier(owner.0.address() as u64);
        self.flat_units().expect("it was just flattened")
    }

    /// Throws a RangeError past the length limit.
    #[inline]
    pub fn concat(self, vm: &mut Vm, right: Self) -> JsResult<Self> {
        if right.is_empty() {
            return Ok(self);
        }
        if self.is_empty() {
            return Ok(right);
        }
        let length = self.len() + right.len();
        let wide = self.is_wide() || right.is_wide();
        if length < SHORTEST_SHARED
            && let (Some(first), Some(second)) = (self.flat_units(), right.flat_units())
        {
            let (string, bytes) = Self::allocate(&mut vm.heap, length, wide);
            let (head, tail) = bytes.split_at_mut(first.len() << usize::from(wide));
            first.write_to(head, wide);
            second.write_to(tail, wide);
            return Ok(string);
        }
        vm.check_string_length(length)?;
        let parts = [self.0.compressed(), right.0.compressed()];
        Ok(Self::with_parts(
            &mut vm.heap,
            length,
            wide,
            std::ptr::null(),
            parts,
        ))
    }

    #[inline]
    pub fn substring(self, vm: &mut Vm, range: Range<usize>) -> Self {
        if range.len() == self.len() {
            return self;
        }
        let units = self.units(vm).slice(range.clone());
        if units.len() < SHORTEST_SHARED {
            return Self::new(vm, units);
        }
        let owner = if self.0.flags() & Self::HAS_PARTS == 0 {
            self
        } else {
            self.part(0)
        };
        let wide = self.is_wide();
        let data = self.data().wrapping_add(range.start << usize::from(wide));
        Self::with_parts(
            &mut vm.heap,
            units.len(),
            wide,
            data,
            [owner.0.compressed(), 0],
        )
    }

    #[inline]
    pub fn equals(self, vm: &mut Vm, other: Self) -> bool {
        if self == other {
            return true;
        }
        if self.len() != other.len() || (self.is_interned() && other.is_interned()) {
            return false;
        }
        self.units(vm) == other.units(vm)
    }

    /// A hash of the characters, the same for both widths.
    #[inline]
    pub fn hash(self, vm: &mut Vm) -> u32 {
        // SAFETY: every string has the fields before `parts`.
        unsafe {
            if (*self.layout()).hash == 0 {
                (*self.layout()).hash = self.units(vm).hash();
            }
            (*self.layout()).hash
        }
    }

    /// The hash of an interned string, which always has one.
    fn known_hash(self) -> u32 {
        // SAFETY: every string has the fields before `parts`.
        unsafe { (*self.layout()).hash }
    }

    fn become_interned(self, hash: u32, is_index: bool) {
        // SAFETY: every string has the fields before `parts`.
        unsafe { (*self.layout()).hash = hash };
        let index = if is_index { Self::INDEX } else { 0 };
        self.0.set_flags(self.0.flags() | Self::INTERNED | index);
    }

    /// The interned string with these characters, if that is known without a lookup.
    #[inline(always)]
    pub fn known_interned(self) -> Option<Self> {
        if self.is_interned() {
            return Some(self);
        }
        // SAFETY: every string has the field, and it is traced.
        unsafe {
            let interned = (*self.layout()).interned;
            (interned != 0).then(|| Self(Ptr::decompress(self.0.heap_base(), interned)))
        }
    }

    fn remember_interned(self, interned: Self) {
        // SAFETY: every string has the fields before `parts`.
        unsafe { (*self.layout()).interned = interned.0.compressed() };
        self.0.write_barrier(interned.0.address() as u64);
    }

    /// The compressed references that the collector must follow; zero for none.
    #[inline(always)]
    pub(crate) fn references(self) -> [u32; 3] {
        // SAFETY: `parts` is read only where the flag says that it exists.
        unsafe {
            let has_parts = self.0.flags() & Self::HAS_PARTS != 0;
            let [left, right] = if has_parts {
                (*self.layout()).parts
            } else {
                [0, 0]
            };
            [(*self.layout()).interned, left, right]
        }
    }

    pub fn to_utf16(self) -> Vec<u16> {
        let mut units = Vec::with_capacity(self.len());
        self.for_each_piece_reversed(|piece| units.extend(piece.iter().rev()));
        units.reverse();
        units
    }

    pub fn to_text(self) -> Text {
        Text::from_units(&self.to_utf16())
    }
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for JsString {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.flat_units() {
            Some(units) => units.fmt(formatter),
            None => Units::Utf16(&self.to_utf16()).fmt(formatter),
        }
    }
}

impl Vm {
    /// A new string. The text must be within the length limit.
    pub fn string(&mut self, text: &str) -> JsString {
        if text.is_ascii() {
            return JsString::new(self, Units::Latin1(text.as_bytes()));
        }
        JsString::new(self, Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
    }

    #[inline]
    pub fn empty_string(&self) -> JsString {
        self.roots.empty_string()
    }

    #[inline]
    pub fn check_string_length(&mut self, length: usize) -> JsResult<()> {
        if length > JsString::MAX_LENGTH {
            return Err(self.range_error("Invalid string length"));
        }
        Ok(())
    }
}
