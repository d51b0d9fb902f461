//! Reads from `.eh_frame` how to find a function's caller on x86-64.

use std::ops::Range;

use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, NativeEndian, RegisterRule, UnwindContext,
    UnwindSection, X86_64,
};
use object::{Object, ObjectSection};

/// Where the caller's registers are, at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameRule {
    /// The frame pointer points at the caller's, and the return address follows that.
    FramePointer,
    /// The caller's stack pointer is `size` bytes up, with the return address just below it.
    Frameless {
        size: u64,
        /// Where the caller's frame pointer was put, from its stack pointer. `None` if untouched.
        saved_frame_pointer: Option<i64>,
    },
    /// There is no caller.
    Root,
}

/// Where a binary's call frame information is.
pub(super) struct FrameTables {
    bases: BaseAddresses,
    index: Range<usize>,
    entries: Range<usize>,
}

impl FrameTables {
    pub(super) fn find(file: &object::File) -> Option<Self> {
        let section = |name| {
            let section = file.section_by_name(name)?;
            let (start, length) = section.file_range()?;
            Some((
                section.address(),
                start as usize..start.checked_add(length)? as usize,
            ))
        };
        let (index, entries) = (section(".eh_frame_hdr")?, section(".eh_frame")?);
        Some(Self {
            bases: BaseAddresses::default()
                .set_eh_frame_hdr(index.0)
                .set_eh_frame(entries.0),
            index: index.1,
            entries: entries.1,
        })
    }

    /// `bytes` are the whole file, and `address` is as linked.
    pub(super) fn rule(&self, bytes: &[u8], address: u64) -> Option<FrameRule> {
        let index = EhFrameHdr::new(bytes.get(self.index.clone())?, NativeEndian);
        let index = index.parse(&self.bases, size_of::<u64>() as u8).ok()?;
        let entries = EhFrame::new(bytes.get(self.entries.clone())?, NativeEndian);
        let mut context = UnwindContext::new();
        let row = index
            .table()?
            .unwind_info_for_address(
                &entries,
                &self.bases,
                &mut context,
                address,
                EhFrame::cie_from_offset,
            )
            .ok()?;
        Some(match (row.cfa(), row.register(X86_64::RA)) {
            (_, RegisterRule::Undefined) => FrameRule::Root,
            (
                &CfaRule::RegisterAndOffset {
                    register: X86_64::RSP,
                    offset,
                },
                _,
            ) => FrameRule::Frameless {
                size: offset.try_into().ok()?,
                saved_frame_pointer: match row.register(X86_64::RBP) {
                    RegisterRule::Offset(offset) => Some(offset),
                    _ => None,
                },
            },
            _ => FrameRule::FramePointer,
        })
    }
}
