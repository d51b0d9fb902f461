//! A function as a list of decoded instructions, which is the form that analyses work on.

use crate::{FunctionTemplate, Instruction, JumpTable, instructions};

/// An instruction whose `Jump` operand, if it has one, is the index of a step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub instruction: Instruction,
    /// The index of the step that catches its exceptions.
    pub handler: Option<u32>,
    /// The byte of the script that it comes from.
    pub source: u32,
}

impl Step {
    /// Stands in for a removed instruction, so that indices stay as they are.
    pub const NOTHING: Instruction = Instruction::Wide {};

    pub fn is_nothing(&self) -> bool {
        matches!(self.instruction, Self::NOTHING)
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub steps: Vec<Step>,
    /// Their targets are indices of steps too.
    pub jump_tables: Vec<JumpTable>,
}

impl Listing {
    /// The listing and the offset of each step. `None` if some bytes are no instruction, or a
    /// target is not the start of one.
    pub fn decode(template: &FunctionTemplate) -> Option<(Self, Vec<u32>)> {
        let decoded: Vec<_> = instructions(&template.bytecode).collect();
        if decoded.last()?.end as usize != template.bytecode.len() {
            return None;
        }
        let offsets: Vec<u32> = decoded.iter().map(|it| it.start).collect();
        let index_of = |offset: u32| {
            offsets
                .binary_search(&offset)
                .ok()
                .map(|index| index as u32)
        };
        let mut steps = Vec::with_capacity(decoded.len());
        for it in &decoded {
            let mut instruction = it.instruction;
            if let Some(jump) = instruction.jump_mut() {
                *jump = index_of(it.target(*jump))? as i32;
            }
            let source = template.source_position(it.start).unwrap_or(0);
            steps.push(Step {
                instruction,
                handler: None,
                source,
            });
        }
        for handler in template.handlers.iter().rev() {
            let end = offsets.partition_point(|&offset| offset < handler.end);
            let target = index_of(handler.target)?;
            for step in steps.get_mut(index_of(handler.start)? as usize..end)? {
                step.handler = Some(target);
            }
        }
        let mut jump_tables = template.jump_tables.clone();
        for target in jump_tables.iter_mut().flat_map(|table| &mut table.targets) {
            *target = index_of(*target)?;
        }
        Some((Self { steps, jump_tables }, offsets))
    }

    /// Calls `visit` with each step that the one at `index` may jump to.
    #[inline]
    pub fn for_each_jump(&self, index: usize, mut visit: impl FnMut(usize)) {
        let instruction = self.steps[index].instruction;
        if let Some(target) = instruction.jump() {
            visit(target as usize);
        } else if let Instruction::Switch { table } = instruction {
            let targets = &self.jump_tables[table as usize].targets;
            targets
                .iter()
                .filter(|&&target| target != 0)
                .for_each(|&target| visit(target as usize));
        }
    }

    /// Where an exception from the step at `index` goes, if it can throw one and it is caught.
    #[inline]
    pub fn catcher(&self, index: usize) -> Option<usize> {
        let step = &self.steps[index];
        step.handler
            .filter(|_| step.instruction.opcode().can_throw())
            .map(|handler| handler as usize)
    }

    /// For each step, whether a jump or an exception leads to it.
    pub fn targets(&self) -> Vec<bool> {
        let mut is_target = vec![false; self.steps.len()];
        for index in 0..self.steps.len() {
            self.for_each_jump(index, |target| is_target[target] = true);
            if let Some(handler) = self.catcher(index) {
                is_target[handler] = true;
            }
        }
        is_target
    }
}
