//! Passes over a listing. They remove an instruction by making it [`Step::NOTHING`].
//!
//! All rely on back edges being the only backward jumps, so one walk in order sees every other
//! way into a step before the step itself.

mod accumulator;
mod dead;
mod jumps;

use tickscope_bytecode::{Instruction, Listing, Step};

use crate::builder::Draft;

pub(crate) fn optimize(draft: &mut Draft) {
    let listing = &mut draft.listing;
    jumps::thread(listing);
    dead::remove_unreachable(listing);
    accumulator::remove_redundant_moves(listing);
    dead::remove_unused_results(listing, &draft.constants, draft.register_count);
    jumps::shorten(listing);
    separate_loop_headers(listing);
}

/// For each step, whether a back edge leads to it.
fn loop_headers(listing: &Listing) -> Vec<bool> {
    let mut is_header = vec![false; listing.steps.len()];
    for step in &listing.steps {
        if let Instruction::JumpLoop { offset } = step.instruction {
            is_header[offset as usize] = true;
        }
    }
    is_header
}

/// Keeps an instruction between a loop's header and that of a loop which starts it.
fn separate_loop_headers(listing: &mut Listing) {
    let mut header_follows = false;
    for (is_header, step) in loop_headers(listing)
        .into_iter()
        .zip(&mut listing.steps)
        .rev()
    {
        if is_header && header_follows {
            step.instruction = Instruction::LdaUndefined {};
        }
        header_follows = is_header || header_follows && step.instruction == Step::NOTHING;
    }
}
