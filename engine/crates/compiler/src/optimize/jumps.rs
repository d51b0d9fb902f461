//! Peephole rules for jumps.

use tickscope_bytecode::{Instruction, Listing, Step};

use super::loop_headers;
use crate::builder::When;

/// For each step, the first one from there that does something or starts a loop.
fn landings(listing: &Listing) -> Vec<u32> {
    let is_header = loop_headers(listing);
    let mut landings = vec![listing.steps.len() as u32; listing.steps.len() + 1];
    for (index, step) in listing.steps.iter().enumerate().rev() {
        landings[index] = if step.is_nothing() && !is_header[index] {
            landings[index + 1]
        } else {
            index as u32
        };
    }
    landings
}

/// Sends a jump that lands on another to where that one goes, and turns one to a return into it.
pub(super) fn thread(listing: &mut Listing) {
    let landings = landings(listing);
    let steps = &mut listing.steps;
    // Backward, so that the jump that is landed on has been threaded already.
    for index in (0..steps.len()).rev() {
        let mut instruction = steps[index].instruction;
        let Some(target) = instruction.jump().filter(|&target| target as usize > index) else {
            continue;
        };
        let landing = landings[target as usize] as usize;
        let next = steps[landing].instruction;
        let target = match (instruction, next, When::of(instruction).zip(When::of(next))) {
            (Instruction::Jump { .. }, Instruction::Return {}, _) => {
                steps[index].instruction = next;
                continue;
            }
            (_, Instruction::Jump { offset }, _) => offset,
            (.., Some((known, tested))) if known == tested => next.jump().unwrap_or(target),
            (.., Some((known, tested))) if known == tested.negated() => landing as i32 + 1,
            _ => target,
        };
        if let Some(jump) = instruction.jump_mut() {
            *jump = target;
        }
        steps[index].instruction = instruction;
    }
}

/// Removes jumps to the next instruction, and merges a conditional jump over a plain one with it.
pub(super) fn shorten(listing: &mut Listing) {
    let is_target = listing.targets();
    let steps = &mut listing.steps;
    // The next two steps that do something, and whether anything jumps to the first of them.
    let (mut next, mut after_next, mut next_is_target) = (steps.len(), steps.len(), false);
    for index in (0..steps.len()).rev() {
        let instruction = steps[index].instruction;
        let when = When::of(instruction);
        if let Some(target) = instruction
            .jump()
            .filter(|_| when.is_some() || matches!(instruction, Instruction::Jump { .. }))
        {
            if target as usize <= next {
                steps[index].instruction = Step::NOTHING;
            } else if let (Some(when), Instruction::Jump { offset }) =
                (when, steps[next].instruction)
                && target as usize <= after_next
                && !next_is_target
            {
                steps[index].instruction = when.negated().jump(offset);
                steps[next].instruction = Step::NOTHING;
                next = after_next;
            }
        }
        if !steps[index].is_nothing() {
            (next, after_next, next_is_target) = (index, next, false);
        }
        next_is_target |= is_target[index];
    }
}
