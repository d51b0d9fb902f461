//! What the builder needs to know of a function's bytecode, whatever its feedback.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tickscope_bytecode::{
    Decoded, FunctionTemplate, Instruction, Liveness, Register, instructions,
};

pub(super) struct Loop {
    /// Indices of the instructions: the header, and the one after the back edge.
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) assigned: FxHashSet<Register>,
    pub(super) is_worth_peeling: bool,
}

pub(super) struct Analysis {
    pub(super) template: Rc<FunctionTemplate>,
    pub(super) instructions: Vec<Decoded>,
    pub(super) liveness: Liveness,
    /// Each before those inside it.
    pub(super) loops: Vec<Loop>,
    pub(super) uses_new_target: bool,
    pub(super) uses_eval: bool,
}

impl Analysis {
    /// `None` if the function is too large.
    pub(super) fn of(template: Rc<FunctionTemplate>) -> Option<Self> {
        let instructions: Vec<Decoded> = instructions(&template.bytecode).collect();
        let has = |wanted: fn(Instruction) -> bool| {
            instructions
                .iter()
                .any(|decoded| wanted(decoded.instruction))
        };
        let mut analysis = Self {
            liveness: Liveness::of(&template)?,
            loops: Vec::new(),
            uses_new_target: has(|instruction| matches!(instruction, Instruction::LdaNewTarget {})),
            uses_eval: has(|instruction| {
                matches!(instruction, Instruction::CreateEvalClosure { .. })
            }),
            instructions,
            template,
        };
        analysis.loops = (0..analysis.instructions.len())
            .filter_map(|index| analysis.loop_ending_at(index))
            .collect();
        analysis
            .loops
            .sort_by_key(|found| (found.start, std::cmp::Reverse(found.end)));
        Some(analysis)
    }

    fn loop_ending_at(&self, last: usize) -> Option<Loop> {
        const LONGEST_PEELED: usize = 160;
        let Instruction::JumpLoop { offset } = self.instructions[last].instruction else {
            return None;
        };
        let start = self.index_of(self.instructions[last].target(offset));
        let body = &self.instructions[start..last];
        let mut assigned = FxHashSet::default();
        for decoded in body {
            decoded.instruction.for_each_write(|register| {
                assigned.insert(register);
            });
        }
        let has_loop = body
            .iter()
            .any(|decoded| matches!(decoded.instruction, Instruction::JumpLoop { .. }));
        Some(Loop {
            start,
            end: last + 1,
            assigned,
            is_worth_peeling: !has_loop && body.len() <= LONGEST_PEELED,
        })
    }

    /// The index of the instruction that starts at `offset`.
    pub(super) fn index_of(&self, offset: u32) -> usize {
        self.instructions
            .partition_point(|decoded| decoded.start < offset)
    }
}
