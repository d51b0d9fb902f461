//! Dead-code removal.

use tickscope_bytecode::{AccumulatorUse, Constant, Instruction, Listing, LivenessWalk, Step};

pub(super) fn remove_unreachable(listing: &mut Listing) {
    let mut is_target = vec![false; listing.steps.len()];
    let mut reached = true;
    for index in 0..listing.steps.len() {
        reached |= is_target[index];
        if reached {
            listing.for_each_jump(index, |target| is_target[target] = true);
            if let Some(handler) = listing.catcher(index) {
                is_target[handler] = true;
            }
            reached = listing.steps[index].instruction.opcode().falls_through();
        } else if let Instruction::Switch { table } =
            std::mem::replace(&mut listing.steps[index].instruction, Step::NOTHING)
        {
            listing.jump_tables[table as usize].targets.clear();
        }
    }
}

/// Removes loads and moves whose result nothing reads.
pub(super) fn remove_unused_results(
    listing: &mut Listing,
    constants: &[Constant],
    register_count: u32,
) {
    let Some(mut walk) = LivenessWalk::new(listing, constants, register_count) else {
        return;
    };
    for index in (0..listing.steps.len()).rev() {
        let live = walk.after(listing, index);
        let instruction = &mut listing.steps[index].instruction;
        let opcode = instruction.opcode();
        if opcode.is_pure() {
            let writes_accumulator = matches!(
                opcode.accumulator_use(),
                AccumulatorUse::Write | AccumulatorUse::ReadWrite
            );
            let mut is_used = writes_accumulator && live.accumulator();
            instruction.for_each_write(|register| is_used |= live.contains(register));
            if !is_used {
                *instruction = Step::NOTHING;
            }
        }
        walk.before(listing, constants, index);
    }
}
