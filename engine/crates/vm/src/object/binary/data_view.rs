//! Data views.

use std::cell::Cell;

use crate::{ArrayBuffer, object_struct};

object_struct! {
    pub struct DataView: DataView {
        pub buffer: ArrayBuffer,
        pub byte_offset: u32,
        /// Unless it tracks its buffer's length.
        pub fixed_length: u32,
        pub tracks_length: bool,
    }
}

impl DataView {
    /// `None` if it is detached or out of bounds. Do not keep the bytes across a call.
    #[inline(always)]
    pub fn checked_bytes<'a>(self) -> Option<&'a [Cell<u8>]> {
        self.buffer().storage()?;
        let rest = self.buffer().bytes().get(self.byte_offset() as usize..)?;
        if self.tracks_length() {
            Some(rest)
        } else {
            rest.get(..self.fixed_length() as usize)
        }
    }

    /// `None` if it is detached or out of bounds.
    pub fn checked_length(self) -> Option<usize> {
        self.checked_bytes().map(<[_]>::len)
    }

    /// Empty if it is detached or out of bounds.
    pub fn bytes<'a>(self) -> &'a [Cell<u8>] {
        self.checked_bytes().unwrap_or(&[])
    }
}
