//! Typed handles to cells, and the macros that declare them.

use std::num::NonZeroU64;

use super::{CellKind, Ptr};
use crate::Value;

/// What one word of a cell can hold.
///
/// # Safety
/// The word must be a cell's address or lie outside the heap, and `from_word` must undo `to_word`.
pub unsafe trait Word: Copy {
    const MAY_BE_CELL: bool = false;

    fn to_word(self) -> u64;

    /// # Safety
    /// `word` must have come from `to_word`.
    unsafe fn from_word(word: u64) -> Self;
}

/// A word that may refer to a cell, and is never zero.
///
/// # Safety
/// As for [`Word`], and the type must be a transparent wrapper of its word.
pub unsafe trait Reference: Copy {
    fn to_nonzero(self) -> NonZeroU64;

    /// # Safety
    /// `bits` must be valid for this type.
    unsafe fn from_nonzero(bits: NonZeroU64) -> Self;
}

/// A handle to a cell.
///
/// # Safety
/// Every cell of an accepted kind must have the layout that the type assumes.
pub unsafe trait HeapType: Reference {
    fn accepts(kind: CellKind) -> bool;

    #[inline(always)]
    fn ptr(self) -> Ptr {
        // SAFETY: a handle is the address of a live cell.
        unsafe { Ptr::from_nonzero(self.to_nonzero()) }
    }
}

// SAFETY: follows from `Reference`.
unsafe impl<T: Reference> Word for T {
    const MAY_BE_CELL: bool = true;

    #[inline(always)]
    fn to_word(self) -> u64 {
        self.to_nonzero().get()
    }

    #[inline(always)]
    unsafe fn from_word(word: u64) -> Self {
        // SAFETY: the word came from `to_word`, so it is valid and not zero.
        unsafe { T::from_nonzero(NonZeroU64::new_unchecked(word)) }
    }
}

// SAFETY: follows from `Reference`, and zero lies outside the heap.
unsafe impl<T: Reference> Word for Option<T> {
    const MAY_BE_CELL: bool = true;

    #[inline(always)]
    fn to_word(self) -> u64 {
        match self {
            Some(reference) => reference.to_word(),
            None => 0,
        }
    }

    #[inline(always)]
    unsafe fn from_word(word: u64) -> Self {
        // SAFETY: a word other than zero came from a `T`.
        NonZeroU64::new(word).map(|bits| unsafe { T::from_nonzero(bits) })
    }
}

macro_rules! scalar_words {
    ($($type:ty: $encode:expr, $decode:expr;)*) => {$(
        // SAFETY: the heap starts at 32 GiB or above, and ends below 2^49; these lie outside it.
        unsafe impl Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                $encode(self)
            }

            #[inline(always)]
            unsafe fn from_word(word: u64) -> Self {
                $decode(word)
            }
        }
    )*};
}

scalar_words! {
    bool: u64::from, |word| word != 0;
    u8: u64::from, |word| word as u8;
    u32: u64::from, |word| word as u32;
    i32: |value| u64::from(value as u32), |word| word as i32;
    f64: |value| Value::double(value).bits(), |word| f64::from_bits(word - Value::DOUBLE_OFFSET);
}

/// Lets a `#[repr(u8)]` enum without fields be a field of a cell.
#[macro_export]
macro_rules! word_enum {
    ($type:ty) => {
        // SAFETY: a byte lies outside the heap.
        unsafe impl $crate::heap::Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            unsafe fn from_word(word: u64) -> Self {
                // SAFETY: the byte came from a variant.
                unsafe { ::std::mem::transmute::<u8, Self>(word as u8) }
            }
        }
    };
}

/// Declares a handle for the cells whose kind matches a pattern. For use by the macros below.
#[doc(hidden)]
#[macro_export]
macro_rules! handle_type {
    ($(#[$doc:meta])* $vis:vis struct $name:ident($inner:ty): $kinds:pat) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        $vis struct $name($inner);

        // SAFETY: it wraps another handle.
        unsafe impl $crate::heap::Reference for $name {
            #[inline(always)]
            fn to_nonzero(self) -> ::std::num::NonZeroU64 {
                $crate::heap::Reference::to_nonzero(self.0)
            }

            #[inline(always)]
            unsafe fn from_nonzero(bits: ::std::num::NonZeroU64) -> Self {
                // SAFETY: the caller's promise.
                Self(unsafe { $crate::heap::Reference::from_nonzero(bits) })
            }
        }

        // SAFETY: each kind is declared, and allocated, by one type.
        unsafe impl $crate::heap::HeapType for $name {
            #[inline(always)]
            fn accepts(kind: $crate::heap::CellKind) -> bool {
                matches!(kind, $kinds)
            }
        }
    };
}

/// Declares the fields of a cell from word `$first` on. For use by the macros below.
#[doc(hidden)]
#[macro_export]
macro_rules! cell_fields {
    ($vis:vis $name:ident, $first:expr, $($(#[$doc:meta])* $field_vis:vis $field:ident: $type:ty,)*) => {
        $crate::paste! {
            #[doc = concat!("What a new [`", stringify!($name), "`] holds.")]
            $vis struct [<$name Fields>] {
                $($(#[$doc])* $field_vis $field: $type,)*
            }

            #[allow(non_camel_case_types)]
            enum [<$name Words>] {
                $($field,)*
                End,
            }

            // Not every field is both read and written.
            #[allow(dead_code)]
            impl $name {
                const WORDS: usize = $first + [<$name Words>]::End as usize;

                #[inline(always)]
                #[allow(unused_variables)]
                fn initialize(cell: $crate::heap::Ptr, fields: [<$name Fields>]) -> Self {
                    // SAFETY: the cell was just allocated with this kind and `WORDS` words.
                    unsafe {
                        $(cell.initialize(Self::[<$field:upper _WORD>], fields.$field);)*
                        $crate::heap::Reference::from_nonzero($crate::heap::Reference::to_nonzero(cell))
                    }
                }

                $(
                    #[doc(hidden)]
                    $field_vis const [<$field:upper _WORD>]: usize = $first + [<$name Words>]::$field as usize;

                    $(#[$doc])*
                    #[inline(always)]
                    $field_vis fn $field(self) -> $type {
                        // SAFETY: `initialize` and the setter keep this word of this type.
                        unsafe { $crate::heap::HeapType::ptr(self).read(Self::[<$field:upper _WORD>]) }
                    }

                    #[inline(always)]
                    $field_vis fn [<set_ $field>](self, value: $type) {
                        // SAFETY: as for the getter.
                        unsafe { $crate::heap::HeapType::ptr(self).write(Self::[<$field:upper _WORD>], value) }
                    }
                )*
            }
        }
    };
}

/// Declares an internal cell, whose kind is the [`CellKind`] of the same name. Each field is a
/// [`Word`], and gets a getter and a `set_` method. `Name::create(heap, NameFields { … })`
/// allocates one.
#[macro_export]
macro_rules! heap_struct {
    ($(#[$doc:meta])* $vis:vis struct $name:ident { $($fields:tt)* }) => {
        $crate::handle_type! {
            $(#[$doc])* $vis struct $name($crate::heap::Ptr): $crate::heap::CellKind::$name
        }
        $crate::cell_fields!($vis $name, 1, $($fields)*);
        $crate::paste! {
            impl $name {
                #[inline]
                $vis fn create(heap: &mut $crate::heap::Heap, fields: [<$name Fields>]) -> Self {
                    let cell = heap.allocate($crate::heap::CellKind::$name, 8 * Self::WORDS);
                    Self::initialize(cell, fields)
                }
            }
        }
    };
}

/// Declares an object with internal slots, as [`heap_struct!`] does. The handle derefs to
/// [`Object`](crate::Object). `Name::create(vm, prototype, NameFields { … })` allocates one.
///
/// ```text
/// object_struct! { pub struct DateObject: Date { pub time: f64, } }
/// ```
#[macro_export]
macro_rules! object_struct {
    ($(#[$doc:meta])* $vis:vis struct $name:ident: $kind:ident { $($fields:tt)* }) => {
        $crate::handle_type! {
            $(#[$doc])* $vis struct $name($crate::Object): $crate::heap::CellKind::$kind
        }
        $crate::cell_fields!($vis $name, $crate::Object::BASE_WORDS, $($fields)*);
        $crate::paste! {
            // A type uses one constructor or the other.
            #[allow(dead_code)]
            impl $name {
                $vis fn create(
                    vm: &mut $crate::Vm,
                    prototype: impl Into<Option<$crate::Object>>,
                    fields: [<$name Fields>],
                ) -> Self {
                    let shape = vm.root_shape(prototype.into(), $crate::heap::CellKind::$kind, 0);
                    Self::with_shape(vm, shape, fields)
                }

                /// Faster than `create`. The shape must be one of this kind.
                #[inline]
                $vis fn with_shape(vm: &mut $crate::Vm, shape: $crate::Shape, fields: [<$name Fields>]) -> Self {
                    assert!(shape.kind() == $crate::heap::CellKind::$kind);
                    let object = $crate::Object::allocate(vm, shape, Self::WORDS);
                    Self::initialize($crate::heap::HeapType::ptr(object), fields)
                }
            }
        }

        impl ::std::ops::Deref for $name {
            type Target = $crate::Object;

            #[inline(always)]
            fn deref(&self) -> &$crate::Object {
                &self.0
            }
        }
    };
}
