//! The memory of buffers and views, as the plain slices that I/O and codecs take.

use std::cell::Cell;
use std::ops::Range;

use tickscope_vm::{Args, ArrayBuffer, DataView, TypedArray, Value};

/// Empty for any other value.
pub(super) fn cells<'a>(value: Value) -> &'a [Cell<u8>] {
    let of_view = || value.cast::<DataView>().map(DataView::bytes);
    let of_buffer = || value.cast::<ArrayBuffer>().map(ArrayBuffer::bytes);
    let found = value
        .cast::<TypedArray>()
        .map(TypedArray::bytes)
        .or_else(of_view)
        .or_else(of_buffer);
    found.unwrap_or_default()
}

/// The part of the bytes at `index` that the arguments `bounds` and `bounds + 1` ask for. Each is
/// clamped, and a missing one reaches to that end.
pub(super) fn range_of(args: &Args<'_>, index: usize, bounds: usize) -> Range<usize> {
    let length = cells(args.get(index)).len();
    let bound = |at| Some((args.get(at).as_number()? as usize).min(length));
    let start = bound(bounds).unwrap_or(0);
    start..bound(bounds + 1).unwrap_or(length).max(start)
}

/// Lends the bytes to `action`, which must neither run JavaScript nor call [`with_bytes_mut`].
pub(super) fn with_bytes<T>(value: Value, action: impl FnOnce(&[u8]) -> T) -> T {
    let cells = cells(value);
    // SAFETY: `Cell<u8>` has the layout of `u8`, and nothing writes to the bytes meanwhile.
    action(unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) })
}

/// Lends the bytes to `action`, which must neither run JavaScript nor borrow any other bytes.
pub(super) fn with_bytes_mut<T>(value: Value, action: impl FnOnce(&mut [u8]) -> T) -> T {
    let cells = cells(value);
    // SAFETY: as above; cells may be written through a shared reference, and this is the only use.
    action(unsafe { std::slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) })
}
