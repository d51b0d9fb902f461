//! The rare operations for which machine code calls back into Rust.

use super::in_units;
use crate::interpreter::match_again;
use crate::program::{Class, Inst};
use crate::subject::Unit;

pub(super) extern "sysv64" fn class_contains(class: &Class, c: u32) -> bool {
    class.contains(c)
}

/// Returns the new position, or -1. Positions and lengths are in bytes.
///
/// # Safety
///
/// `text` is a subject of `length` bytes, and `registers` are those of the program of `inst`.
pub(super) unsafe extern "sysv64" fn backreference<U: Unit>(
    text: *const U,
    position: usize,
    inst: &Inst,
    registers: *const [u32; 2],
    length: usize,
) -> isize {
    let &Inst::Backreference {
        group,
        backward,
        folding,
    } = inst
    else {
        unreachable!("only backreferences call this");
    };
    let width = size_of::<U>();
    // SAFETY: promised by the caller; every group has a pair of registers.
    let (text, bounds) = unsafe {
        let text = std::slice::from_raw_parts(text, length / width);
        (text, *registers.add(group as usize))
    };
    let bounds = bounds.map(in_units::<U>);
    match_again(text, position / width, bounds, backward, folding)
        .map_or(-1, |beyond| (beyond * width) as isize)
}
