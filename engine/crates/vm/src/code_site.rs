//! Where a frame of optimised code is.

use std::cell::Cell;
use std::ops::Range;

use crate::{Frame, FunctionInfo, HeapType, StackFrame, Vm};

/// An instruction of a function, or of a call that was inlined into it. An optimised frame's `pc`
/// points at one.
pub struct CodeSite {
    frame: StackFrame,
    /// The site of the call that was inlined, or null.
    caller: *const CodeSite,
    /// An address in the machine code for it, and the bounds of that code.
    address: Cell<usize>,
    code: Cell<(usize, usize)>,
}

impl CodeSite {
    /// Takes a function, an offset, and the index of any caller's site, for each.
    pub fn table(
        sites: impl Iterator<Item = (FunctionInfo, u32, Option<usize>)> + Clone,
    ) -> Box<[Self]> {
        let new = |(info, offset, _)| Self {
            frame: StackFrame { info, offset },
            caller: std::ptr::null(),
            address: Cell::new(0),
            code: Cell::new((0, 0)),
        };
        let mut table: Box<[Self]> = sites.clone().map(new).collect();
        for (index, (_, _, caller)) in sites.enumerate() {
            table[index].caller =
                caller.map_or(std::ptr::null(), |caller| &raw const table[caller]);
        }
        table
    }

    pub fn place(&self, address: usize, code: &Range<usize>) {
        self.address.set(address);
        self.code.set((code.start, code.end));
    }

    pub(crate) fn address(&self) -> usize {
        self.address.get()
    }

    pub(crate) fn is_in_code_at(&self, address: usize) -> bool {
        let (start, end) = self.code.get();
        (start..end).contains(&address)
    }
}

impl Frame {
    /// `None` unless it is optimised. Other frames point into the heap.
    pub(crate) fn site<'a>(&self) -> Option<&'a CodeSite> {
        let is_in_heap = self.info.ptr().shares_heap_with(self.pc as usize);
        // SAFETY: code is freed only once no frame is in it, and its sites go with it.
        (!is_in_heap).then(|| unsafe { self.pc.cast::<CodeSite>().as_ref() })?
    }

    /// The functions that are running in it, innermost first.
    pub(crate) fn functions(&self) -> impl Iterator<Item = StackFrame> + use<> {
        let plain = self.site().is_none().then(|| StackFrame {
            info: self.info,
            offset: self.info.offset_of(self.pc).unwrap_or(0),
        });
        // SAFETY: a caller is in the same table.
        let sites = std::iter::successors(self.site(), |site| unsafe { site.caller.as_ref() });
        plain.into_iter().chain(sites.map(|site| site.frame))
    }
}

impl Vm {
    pub fn is_at_any_of(&self, sites: &[CodeSite]) -> bool {
        self.frames()
            .any(|frame| sites.as_ptr_range().contains(&frame.pc.cast()))
    }
}
