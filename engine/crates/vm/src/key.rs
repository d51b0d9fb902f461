//! Symbols and property keys.

use std::fmt;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::heap::{HeapType, Reference};
use crate::{JsString, Units, Value, Vm, heap_struct, word_enum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum SymbolKind {
    Unique,
    /// From `Symbol.for`.
    Registered,
    /// A class's `#name`, or a key of the engine's own. Reflection and proxies never see it.
    Private,
}

word_enum!(SymbolKind);

heap_struct! {
    pub struct Symbol {
        pub description: Option<JsString>,
        pub kind: SymbolKind,
    }
}

impl Symbol {
    pub fn new(vm: &mut Vm, description: Option<JsString>, kind: SymbolKind) -> Self {
        let symbol = Self::create(&mut vm.heap, SymbolFields { description, kind });
        // A cell with an extent is truthy.
        symbol.0.set_extent(1);
        symbol
    }
}

/// SymbolDescriptiveString.
impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.description().map(|text| text.to_string());
        let description = description.unwrap_or_default();
        match self.kind() {
            SymbolKind::Private => formatter.write_str(&description),
            _ => write!(formatter, "Symbol({description})"),
        }
    }
}

macro_rules! well_known_symbols {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum WellKnown {
            $($variant,)*
        }

        impl WellKnown {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its property of `Symbol`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

well_known_symbols! {
    AsyncDispose = "asyncDispose",
    AsyncIterator = "asyncIterator",
    Dispose = "dispose",
    HasInstance = "hasInstance",
    IsConcatSpreadable = "isConcatSpreadable",
    Iterator = "iterator",
    Match = "match",
    MatchAll = "matchAll",
    Replace = "replace",
    Search = "search",
    Species = "species",
    Split = "split",
    ToPrimitive = "toPrimitive",
    ToStringTag = "toStringTag",
    Unscopables = "unscopables",
}

/// An array index, an interned string that is no index, or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// `index` must be below 2^32 − 1; [`IntoKey`] takes any integer.
    #[inline(always)]
    pub fn index(index: u32) -> Self {
        debug_assert!(index != u32::MAX);
        Self(Value::smi(index as i32))
    }

    /// The key that a value stands for, if that takes no lookup or conversion.
    #[inline(always)]
    pub fn known(value: Value) -> Option<Self> {
        if let Some(string) = value.as_string() {
            let interned = string.known_interned()?;
            return (interned.ptr().flags() & JsString::INDEX == 0)
                .then_some(Self(interned.into()));
        }
        let is_key = value.as_smi().is_some_and(|index| index >= 0);
        (is_key || value.cast::<Symbol>().is_some()).then_some(Self(value))
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_smi().map(|index| index as u32)
    }

    /// `None` for an index.
    #[inline(always)]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.cast()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol()
            .is_some_and(|symbol| symbol.kind() == SymbolKind::Private)
    }

    /// The string or symbol that scripts see.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        match self.as_index() {
            Some(index) => vm.number_to_string(index.into()).into(),
            None => self.0,
        }
    }

    /// The word itself, for storing among values. An index reads as a Smi, perhaps negative.
    #[inline(always)]
    pub(crate) fn raw(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub(crate) fn from_raw(value: Value) -> Self {
        Self(value)
    }

    /// The index, or the compressed address. It does not depend on where the heap is.
    #[inline(always)]
    pub fn identity(self) -> u32 {
        match self.0.as_cell() {
            Some(cell) => cell.compressed(),
            None => self.0.bits() as u32,
        }
    }

    /// Whether this is the given name: `key.is(vm, name!("length"))`.
    #[inline(always)]
    pub fn is(self, vm: &mut Vm, other: impl IntoKey) -> bool {
        self == other.into_key(vm)
    }
}

// SAFETY: it wraps a value.
unsafe impl Reference for Key {
    #[inline(always)]
    fn to_nonzero(self) -> NonZeroU64 {
        self.0.to_nonzero()
    }

    #[inline(always)]
    unsafe fn from_nonzero(bits: NonZeroU64) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Value::from_nonzero(bits) })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_index(), self.as_name(), self.as_symbol()) {
            (Some(index), ..) => index.fmt(formatter),
            (_, Some(name), _) => name.fmt(formatter),
            (.., Some(symbol)) => symbol.fmt(formatter),
            _ => Ok(()),
        }
    }
}

/// A property name in the engine's source, interned once for each VM. See [`name!`](crate::name).
pub struct Name {
    text: &'static str,
    /// Its place in every VM's cache, or zero before its first use.
    slot: AtomicU32,
}

impl Name {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            slot: AtomicU32::new(0),
        }
    }

    #[cold]
    fn intern(&self, vm: &mut Vm) -> Key {
        static NEXT_SLOT: AtomicU32 = AtomicU32::new(1);
        if self.slot.load(Ordering::Relaxed) == 0 {
            let slot = NEXT_SLOT.fetch_add(1, Ordering::Relaxed);
            self.slot.store(slot, Ordering::Relaxed);
        }
        let slot = self.slot.load(Ordering::Relaxed) as usize;
        let key = self.text.into_key(vm);
        if vm.names.len() <= slot {
            vm.names.resize(slot + 1, None);
        }
        vm.names[slot] = Some(key);
        key
    }

    /// The name as an interned string.
    #[inline]
    pub fn string(&'static self, vm: &mut Vm) -> JsString {
        let name = self.into_key(vm).as_name();
        name.unwrap_or_else(|| vm.intern_str(self.text))
    }
}

/// A constant property name that costs two loads: `object.get(vm, name!("length"))`.
#[macro_export]
macro_rules! name {
    ($text:expr) => {{
        static NAME: $crate::Name = $crate::Name::new($text);
        &NAME
    }};
}

/// Whatever can name a property without running JavaScript.
pub trait IntoKey: Copy {
    fn into_key(self, vm: &mut Vm) -> Key;
}

impl IntoKey for Key {
    #[inline(always)]
    fn into_key(self, _: &mut Vm) -> Key {
        self
    }
}

impl IntoKey for &'static Name {
    #[inline(always)]
    fn into_key(self, vm: &mut Vm) -> Key {
        match vm.names.get(self.slot.load(Ordering::Relaxed) as usize) {
            Some(&Some(key)) => key,
            _ => self.intern(vm),
        }
    }
}

/// Hashes the text each time; prefer [`name!`](crate::name) outside set-up code.
impl IntoKey for &str {
    fn into_key(self, vm: &mut Vm) -> Key {
        vm.intern_str(self).into_key(vm)
    }
}

impl IntoKey for Units<'_> {
    fn into_key(self, vm: &mut Vm) -> Key {
        match self.as_array_index() {
            Some(index) => Key::index(index),
            None => Key(vm.intern_units(self).into()),
        }
    }
}

impl IntoKey for JsString {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        Key::known(self.into()).unwrap_or_else(|| match self.units(vm).as_array_index() {
            Some(index) => Key::index(index),
            None => Key(self.intern(vm).into()),
        })
    }
}

impl IntoKey for Symbol {
    #[inline(always)]
    fn into_key(self, _: &mut Vm) -> Key {
        Key(self.into())
    }
}

impl IntoKey for WellKnown {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        let symbol = vm.roots.well_known_symbols().get(self as usize);
        Key(symbol.expect("the well-known symbols exist from the start"))
    }
}

macro_rules! integer_keys {
    ($($type:ty),*) => {$(
        impl IntoKey for $type {
            #[inline]
            fn into_key(self, vm: &mut Vm) -> Key {
                if (self as u64) < u64::from(u32::MAX) {
                    return Key::index(self as u32);
                }
                self.to_string().as_str().into_key(vm)
            }
        }
    )*};
}

integer_keys!(u32, u64, usize);
