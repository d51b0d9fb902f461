//! Operations on many elements of a typed array at once, and atomic ones on a single element.
//!
//! Most do not care what the bits of an element mean, so they work on *lanes*: unsigned integers of
//! the element's size. None runs JavaScript. Ranges must lie within the view's current length.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

use super::copy_bytes;
use crate::{ElementType, JsResult, TypedArray, Vm};

/// Every bit pattern must be valid for the type.
trait Lane: Copy + Ord + Into<u64> {
    fn from_low_bits(bits: u64) -> Self;

    /// Gives the old value, and stores what `change` makes of it, if anything.
    fn update_atomically(lane: &Cell<Self>, change: &dyn Fn(u64) -> Option<u64>) -> u64;
}

macro_rules! lanes {
    ($($type:ty: $atomic:ty,)*) => {$(
        impl Lane for $type {
            #[inline(always)]
            fn from_low_bits(bits: u64) -> Self {
                bits as Self
            }

            fn update_atomically(lane: &Cell<Self>, change: &dyn Fn(u64) -> Option<u64>) -> u64 {
                // SAFETY: the lane is aligned, and writable for as long as it is borrowed.
                let atomic = unsafe { <$atomic>::from_ptr(lane.as_ptr()) };
                let change = |old: Self| change(old.into()).map(Self::from_low_bits);
                let (Ok(old) | Err(old)) = atomic.fetch_update(Ordering::SeqCst, Ordering::SeqCst, change);
                old.into()
            }
        }
    )*};
}

lanes! {
    u8: AtomicU8,
    u16: AtomicU16,
    u32: AtomicU32,
    u64: AtomicU64,
}

/// Calls a generic function with the view's lanes, and any other arguments.
macro_rules! on_lanes {
    ($view:expr, $function:ident($($argument:expr),*)) => {
        match $view.element_type().size() {
            1 => $function($view.lanes::<u8>(), $($argument),*),
            2 => $function($view.lanes::<u16>(), $($argument),*),
            4 => $function($view.lanes::<u32>(), $($argument),*),
            _ => $function($view.lanes::<u64>(), $($argument),*),
        }
    };
}

/// As `on_lanes`, passing the element type as a constant so that each gets a loop of its own.
macro_rules! on_typed_lanes {
    ($view:expr, $function:ident($($argument:expr),*)) => {
        match $view.element_type() {
            ElementType::Int8 => $function($view.lanes::<u8>(), ElementType::Int8, $($argument),*),
            ElementType::Uint8 => $function($view.lanes::<u8>(), ElementType::Uint8, $($argument),*),
            ElementType::Int16 => $function($view.lanes::<u16>(), ElementType::Int16, $($argument),*),
            ElementType::Uint16 => $function($view.lanes::<u16>(), ElementType::Uint16, $($argument),*),
            ElementType::Int32 => $function($view.lanes::<u32>(), ElementType::Int32, $($argument),*),
            ElementType::Uint32 => $function($view.lanes::<u32>(), ElementType::Uint32, $($argument),*),
            ElementType::Float32 => $function($view.lanes::<u32>(), ElementType::Float32, $($argument),*),
            ElementType::Float64 => $function($view.lanes::<u64>(), ElementType::Float64, $($argument),*),
            rare => on_lanes!($view, $function(rare, $($argument),*)),
        }
    };
}

impl TypedArray {
    #[inline]
    fn lanes<'a, T: Lane>(self) -> &'a [Cell<T>] {
        // SAFETY: any bits make a lane. Elements are aligned, so nothing is left over.
        unsafe { self.bytes().align_to().1 }
    }

    pub fn fill(self, range: Range<usize>, bits: u64) {
        fn fill<T: Lane>(lanes: &[Cell<T>], range: Range<usize>, bits: u64) {
            lanes[range]
                .iter()
                .for_each(|lane| lane.set(T::from_low_bits(bits)));
        }
        on_lanes!(self, fill(range, bits));
    }

    pub fn reverse(self) {
        fn reverse<T: Lane>(lanes: &[Cell<T>]) {
            let (front, back) = lanes.split_at(lanes.len() / 2);
            for (left, right) in front.iter().zip(back.iter().rev()) {
                left.set(right.replace(left.get()));
            }
        }
        on_lanes!(self, reverse());
    }

    /// The first or last index of an element that has these bits, apart from those in `ignored`.
    pub fn find_bits(
        self,
        range: Range<usize>,
        bits: u64,
        ignored: u64,
        last: bool,
    ) -> Option<usize> {
        fn find<T: Lane>(
            lanes: &[Cell<T>],
            range: Range<usize>,
            bits: u64,
            ignored: u64,
            last: bool,
        ) -> Option<usize> {
            /// A whole block is tested without branches, which lets the compiler use vectors.
            const BLOCK: usize = 32;
            let wanted = T::from_low_bits(bits | ignored);
            let matches = |lane: &Cell<T>| T::from_low_bits(lane.get().into() | ignored) == wanted;
            let has_match = |block: &[Cell<T>]| {
                block
                    .iter()
                    .fold(false, |found, lane| found | matches(lane))
            };
            let lanes = &lanes[range.clone()];
            let index = if last {
                let end = lanes.len() - BLOCK * lanes.rchunks(BLOCK).position(has_match)?;
                lanes[..end].iter().rposition(matches)?
            } else {
                let start = BLOCK * lanes.chunks(BLOCK).position(has_match)?;
                start + lanes[start..].iter().position(matches)?
            };
            Some(range.start + index)
        }
        on_lanes!(self, find(range, bits, ignored, last))
    }

    /// Fills it, as far as it goes, with the elements at these indices of a view of its type.
    pub fn copy_in_order(self, source: Self, order: &[u32]) {
        fn copy<T: Lane>(lanes: &[Cell<T>], source: TypedArray, order: &[u32]) {
            let source = source.lanes::<T>();
            for (lane, &index) in lanes.iter().zip(order) {
                lane.set(source[index as usize].get());
            }
        }
        on_lanes!(self, copy(source, order));
    }

    /// Stores numbers from index `start` on. Not for the BigInt types.
    pub fn write_numbers(self, start: usize, numbers: &[f64]) {
        #[inline(always)]
        fn write<T: Lane>(lanes: &[Cell<T>], element: ElementType, start: usize, numbers: &[f64]) {
            for (lane, &number) in lanes[start..].iter().zip(numbers) {
                lane.set(T::from_low_bits(element.encode_number(number)));
            }
        }
        on_typed_lanes!(self, write(start, numbers));
    }

    fn read_numbers(self, start: usize, numbers: &mut [f64]) {
        #[inline(always)]
        fn read<T: Lane>(
            lanes: &[Cell<T>],
            element: ElementType,
            start: usize,
            numbers: &mut [f64],
        ) {
            for (lane, number) in lanes[start..].iter().zip(numbers) {
                *number = element.decode_number(lane.get().into());
            }
        }
        on_typed_lanes!(self, read(start, numbers));
    }

    /// Converts `range` of a view with the same content type, and stores it from `start` on. Where
    /// the types differ, the two must not overlap.
    pub fn copy_from(self, start: usize, source: Self, range: Range<usize>) {
        let element = self.element_type();
        if element.keeps_bits_of(source.element_type()) {
            let from = &source.bytes()[range.start * element.size()..range.end * element.size()];
            return copy_bytes(&self.bytes()[start * element.size()..][..from.len()], from);
        }
        let mut batch = [0.0; 128];
        for done in (0..range.len()).step_by(batch.len()) {
            let count = batch.len().min(range.len() - done);
            source.read_numbers(range.start + done, &mut batch[..count]);
            self.write_numbers(start + done, &batch[..count]);
        }
    }

    /// Sorts by value, with -0 before +0 and NaN last.
    pub fn sort(self, vm: &mut Vm) -> JsResult<()> {
        on_lanes!(self, sort_by_value(vm, self.element_type()))
    }

    /// Gives the bits of an element, and in the same step stores what `change` makes of them.
    pub fn update_atomically(
        self,
        index: usize,
        change: &dyn Fn(u64) -> Option<u64>,
    ) -> Option<u64> {
        fn update<T: Lane>(
            lanes: &[Cell<T>],
            index: usize,
            change: &dyn Fn(u64) -> Option<u64>,
        ) -> Option<u64> {
            Some(T::update_atomically(lanes.get(index)?, change))
        }
        on_lanes!(self, update(index, change))
    }
}

fn map_bits<T: Lane>(lanes: &[Cell<T>], change: impl Fn(u64) -> u64) {
    lanes
        .iter()
        .for_each(|lane| lane.set(T::from_low_bits(change(lane.get().into()))));
}

/// Turns the elements into keys whose unsigned order is theirs, sorts those, and turns them back.
fn sort_by_value<T: Lane>(lanes: &[Cell<T>], vm: &mut Vm, element: ElementType) -> JsResult<()> {
    let sign = if element.is_signed() {
        element.sign_bit()
    } else {
        0
    };
    let infinity = element
        .is_float()
        .then(|| element.encode_number(f64::INFINITY));
    match infinity {
        // A NaN counts as positive, and so lies above infinity.
        Some(infinity) => map_bits(lanes, |bits| {
            if bits & sign != 0 && bits ^ sign <= infinity {
                !bits
            } else {
                bits | sign
            }
        }),
        None => map_bits(lanes, |bits| bits ^ sign),
    }
    // SAFETY: `Cell` allows the writes, and nothing else uses the lanes until `keys` is gone: a poll
    // runs no JavaScript, and the collector does not read bytes.
    let keys = unsafe {
        std::slice::from_raw_parts_mut(lanes.as_ptr().cast::<T>().cast_mut(), lanes.len())
    };
    let sorted = sort_with_polls(vm, keys);
    match infinity {
        Some(_) => map_bits(lanes, |key| if key & sign == 0 { !key } else { key ^ sign }),
        None => map_bits(lanes, |key| key ^ sign),
    }
    sorted
}

fn sort_with_polls<T: Lane>(vm: &mut Vm, keys: &mut [T]) -> JsResult<()> {
    const LONGEST_WITHOUT_POLL: usize = 1 << 23;
    if keys.len() <= LONGEST_WITHOUT_POLL {
        keys.sort_unstable();
        return Ok(());
    }
    vm.poll()?;
    let (below, _, above) = keys.select_nth_unstable(keys.len() / 2);
    sort_with_polls(vm, below)?;
    sort_with_polls(vm, above)
}
