//! Generators and async functions. Each place where one goes on is an entry of its own, so code
//! only ever suspends a coroutine and returns.

use tickscope_bytecode::Instruction;
use tickscope_vm::{Coroutine, CoroutineState};

use super::environment::{CALLEE, SUBJECT};
use super::{Builder, Built};
use crate::graph::{Access, Class, NodeId, Types, Width};
use crate::runtime::helpers;

impl Builder<'_> {
    fn start_coroutine(&mut self) -> Built {
        let coroutine = self.helper(helpers::NEW_COROUTINE, &[self.slot(CALLEE)])?;
        self.set_slot(SUBJECT, coroutine);
        Ok(coroutine)
    }

    fn suspend_coroutine(&mut self, state: CoroutineState, operand: u32) {
        let (coroutine, decoded) = (self.slot(SUBJECT), self.decoded());
        let analysis = self.activation().analysis.clone();
        let saved = self.load_cell(
            coroutine,
            Access::field(Coroutine::REGISTERS_WORD, Class::OTHER),
        );
        let live = analysis
            .liveness
            .before(decoded.start)
            .registers()
            .chain(analysis.liveness.after(decoded.start).registers());
        for register in std::collections::BTreeSet::from_iter(live) {
            if let Some(value) = self.environment.slots
                [self.activation().base + super::environment::REGISTERS + register.index()]
            {
                self.store(
                    saved,
                    Access::field(1 + register.index(), Class::VOLATILE),
                    value,
                );
            }
        }
        let fields = [
            (Coroutine::RESUME_OFFSET_WORD, decoded.end),
            (Coroutine::RESUME_OPERAND_WORD, operand),
            (Coroutine::STATE_WORD, state as u32),
        ];
        for (word, value) in fields {
            let value = self.graph.int(value as i32);
            self.store(
                coroutine,
                Access::new(8 * word, Width::I32, Class::VOLATILE),
                value,
            );
        }
    }

    pub(super) fn build_coroutine_instruction(&mut self, instruction: Instruction) -> Built<()> {
        let result = match instruction {
            Instruction::StartAsync {} => return self.start_coroutine().map(drop),
            Instruction::StartGenerator {} => {
                let generator = self.start_coroutine()?;
                self.suspend_coroutine(CoroutineState::NotStarted, 0);
                generator
            }
            Instruction::Yield { on_return } => {
                self.suspend_coroutine(CoroutineState::Yielded, self.decoded().target(on_return));
                self.accumulator()
            }
            Instruction::YieldDelegated { mode } => {
                self.suspend_coroutine(CoroutineState::Delegating, mode.0);
                self.accumulator()
            }
            Instruction::Await {} => {
                self.helper(
                    helpers::BEGIN_AWAIT,
                    &[self.slot(SUBJECT), self.accumulator()],
                )?;
                self.suspend_coroutine(CoroutineState::Awaiting, 0);
                self.outcome()
            }
            Instruction::AsyncResolve {} | Instruction::AsyncReject {} => {
                let is_resolved = self
                    .graph
                    .word(matches!(instruction, Instruction::AsyncResolve {}).into());
                self.helper(
                    helpers::SETTLE,
                    &[self.slot(SUBJECT), is_resolved, self.accumulator()],
                )?
            }
            _ => unreachable!(
                "{instruction:?} is built elsewhere, or stops a function from being optimised"
            ),
        };
        Err(self.return_value(result))
    }

    fn outcome(&mut self) -> NodeId {
        self.load(
            self.slot(SUBJECT),
            Access::field(Coroutine::OUTCOME_WORD, Class::OTHER),
            Types::ANY,
        )
    }
}
