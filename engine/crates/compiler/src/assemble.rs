//! Encodes a listing, with each instruction as narrow as its operands allow.

use rustc_hash::FxHashMap;
use tickscope_bytecode::operand::OperandKind;
use tickscope_bytecode::{
    ConstantIndex, FunctionTemplate, Handler, Instruction, Listing, Opcode, Position, Step,
};

use crate::builder::{Draft, SLOT};

pub(crate) fn assemble(draft: Draft) -> FunctionTemplate {
    let Draft {
        mut listing,
        constants,
        parameter_count,
        register_count,
        arguments,
    } = draft;
    let (slots, mut wide) = number_slots(&mut listing.steps);
    let offsets = lay_out(&listing.steps, &mut wide);
    let mut bytecode = Vec::with_capacity(offsets[listing.steps.len()] as usize);
    let mut positions: Vec<Position> = Vec::new();
    for (index, step) in listing
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| !step.is_nothing())
    {
        if positions
            .last()
            .is_none_or(|last| last.source != step.source)
        {
            positions.push(Position {
                offset: offsets[index],
                source: step.source,
            });
        }
        let mut instruction = step.instruction;
        if let Some(jump) = instruction.jump_mut() {
            *jump = distance(&offsets, index, wide[index], *jump);
        }
        encode(instruction, wide[index], &mut bytecode);
    }
    positions.shrink_to_fit();
    let handlers = handlers(&listing, &offsets);
    let mut jump_tables = listing.jump_tables;
    for target in jump_tables.iter_mut().flat_map(|table| &mut table.targets) {
        *target = offsets[*target as usize];
    }
    FunctionTemplate {
        bytecode,
        constants,
        slots,
        handlers,
        jump_tables,
        positions,
        parameter_count,
        register_count,
        arguments,
    }
}

fn fits_narrow(kind: OperandKind, raw: i32) -> bool {
    match (kind.size(false), kind.is_signed()) {
        (1, false) => u8::try_from(raw).is_ok(),
        (1, true) => i8::try_from(raw).is_ok(),
        (2, false) => u16::try_from(raw).is_ok(),
        (2, true) => i16::try_from(raw).is_ok(),
        _ => true,
    }
}

/// Gives each site its inline cache. Returns the caches' names, and which steps are wide whatever
/// their jumps.
fn number_slots(steps: &mut [Step]) -> (Vec<Option<ConstantIndex>>, Vec<bool>) {
    let mut slots = Vec::new();
    let mut global_loads = FxHashMap::default();
    let mut wide = vec![false; steps.len()];
    for (step, wide) in steps.iter_mut().zip(&mut wide) {
        let is_shared = matches!(step.instruction, Instruction::LdaGlobal { .. });
        step.instruction.visit_operands(|kind, raw| {
            if kind == OperandKind::Slot {
                let name = *raw as u32;
                let mut allocate = || {
                    slots.push((name != SLOT.0).then_some(ConstantIndex(name)));
                    slots.len() as i32 - 1
                };
                *raw = if is_shared {
                    *global_loads.entry(name).or_insert_with(allocate)
                } else {
                    allocate()
                };
            }
            *wide |= kind != OperandKind::Jump && !fits_narrow(kind, *raw);
        });
    }
    (slots, wide)
}

fn distance(offsets: &[u32], from: usize, wide: bool, target: i32) -> i32 {
    offsets[target as usize].wrapping_sub(offsets[from] + u32::from(wide)) as i32
}

/// The offset of each step and of the end. A far jump is widened, which can put others out of
/// reach; keeping a margin from the limit makes that settle within a few rounds.
fn lay_out(steps: &[Step], wide: &mut [bool]) -> Vec<u32> {
    const NARROW_REACH: u32 = i16::MAX as u32;
    let mut offsets = vec![0; steps.len() + 1];
    let mut reach = NARROW_REACH;
    loop {
        for (index, step) in steps.iter().enumerate() {
            let length = usize::from(wide[index]) + step.instruction.opcode().length(wide[index]);
            offsets[index + 1] = offsets[index] + if step.is_nothing() { 0 } else { length as u32 };
        }
        let span = |index: usize, wide| {
            let jump = steps[index].instruction.jump();
            jump.map_or(0, |target| {
                distance(&offsets, index, wide, target).unsigned_abs()
            })
        };
        let all_fit =
            || (0..steps.len()).all(|index| wide[index] || span(index, false) <= NARROW_REACH);
        if offsets[steps.len()] <= NARROW_REACH || all_fit() {
            return offsets;
        }
        reach -= reach / 8;
        for (index, wide) in wide.iter_mut().enumerate() {
            *wide |= span(index, *wide) > reach;
        }
    }
}

fn encode(mut instruction: Instruction, wide: bool, bytecode: &mut Vec<u8>) {
    if wide {
        bytecode.push(Opcode::Wide as u8);
    }
    bytecode.push(instruction.opcode() as u8);
    instruction.visit_operands(|kind, raw| {
        bytecode.extend_from_slice(&raw.to_le_bytes()[..kind.size(wide)])
    });
}

/// One range for each run of throwing instructions that share a handler. No two overlap.
fn handlers(listing: &Listing, offsets: &[u32]) -> Vec<Handler> {
    let mut handlers: Vec<Handler> = Vec::new();
    let mut previous = None;
    for (index, step) in listing
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.instruction.opcode().can_throw())
    {
        let end = offsets[index + 1];
        match (step.handler, handlers.last_mut()) {
            (None, _) => {}
            (_, Some(last)) if step.handler == previous => last.end = end,
            (Some(target), _) => handlers.push(Handler {
                start: offsets[index],
                end,
                target: offsets[target as usize],
            }),
        }
        previous = step.handler;
    }
    handlers
}
