//! Where the code is entered, and what it finds there.

use tickscope_bytecode::{ArgumentsMode, Register};
use tickscope_vm::{FunctionInfo, Value};

use super::environment::{ACCUMULATOR, CALLEE, NEW_TARGET, REGISTERS, SUBJECT};
use super::{Activation, Analysis, Builder, Built};
use crate::graph::{Access, Class, End, Input, NodeId, Op, Reason, Types};
use crate::runtime::helpers;

#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Call,
    /// At a loop's header or after a suspension. The registers are as they are now; those that
    /// are dead hold garbage.
    Within {
        offset: u32,
        registers: &'a [u64],
    },
}

impl Builder<'_> {
    pub(super) fn build_function(&mut self) -> Result<(), &'static str> {
        const TOO_LARGE: &str = "the function is too large";
        const LONGEST_BYTECODE: usize = 60_000;
        let info = self.request.function.info();
        let is_short = info
            .bytecode()
            .is_some_and(|bytecode| bytecode.len() <= LONGEST_BYTECODE);
        let analysis = is_short
            .then(|| self.analysis_of(info))
            .flatten()
            .ok_or(TOO_LARGE)?;
        if analysis.uses_eval {
            return Err("it calls eval directly");
        }
        let start = match self.request.start {
            Start::Call => 0,
            Start::Within { offset, .. } => analysis.index_of(offset),
        };
        self.push_activation(info, analysis, None);
        self.activation_mut().index = start;
        if self.read_inputs().is_ok() {
            self.build_from(start);
        }
        if self.graph.nodes.len() >= Self::MOST_NODES {
            return Err(TOO_LARGE);
        }
        Ok(())
    }

    pub(super) fn push_activation(
        &mut self,
        info: FunctionInfo,
        analysis: std::rc::Rc<Analysis>,
        inlining: Option<usize>,
    ) {
        let base = self.environment.slots.len();
        self.environment.slots.resize(
            base + REGISTERS + analysis.template.register_count as usize,
            None,
        );
        self.activations.push(Activation {
            info,
            analysis,
            base,
            inlining,
            native: None,
            index: 0,
            pending: Default::default(),
            back_edges: Default::default(),
            returns: Vec::new(),
        });
        self.position = None;
        self.state = None;
    }

    fn input(&mut self, input: Input, types: Types) -> NodeId {
        self.append(Op::Input(input), &[], types)
    }

    fn read_inputs(&mut self) -> Built<()> {
        let is_valid = self.is_code_valid();
        self.append(Op::Assume, &[is_valid], Types::empty());
        let callee = self.input(Input::Callee, Types::FUNCTION);
        self.set_slot(CALLEE, callee);
        if self.activation().analysis.uses_new_target {
            let new_target = self.input(Input::NewTarget, Types::FUNCTION | Types::UNDEFINED);
            self.set_slot(NEW_TARGET, new_target);
        }
        match self.request.start {
            Start::Call => self.read_arguments(callee)?,
            Start::Within { offset, registers } => self.read_registers(offset, registers)?,
        }
        if self.info().has_one_closure() && self.failures() == 0 {
            let only = self.guard_constant(callee, self.request.function, Reason::OtherClosure)?;
            self.set_slot(CALLEE, only);
        }
        Ok(())
    }

    fn read_arguments(&mut self, callee: NodeId) -> Built<()> {
        let info = self.info();
        if info.is_class_constructor() {
            let new_target = self.input(Input::NewTarget, Types::FUNCTION | Types::UNDEFINED);
            let lacks_new = self.pure(Op::Is(Types::UNDEFINED), &[new_target]);
            self.branch_off(lacks_new, |builder| {
                builder.helper(helpers::CALLED_WITHOUT_NEW, &[callee])?;
                Err::<(), _>(builder.end_block(End::Unwind))
            })?;
        }
        let this = self.input(Input::This, Types::VALUE);
        self.set(Register::THIS, this);
        for index in 0..info.parameter_count() {
            let argument = self.input(Input::Argument(index), Types::VALUE);
            self.set(Register(1 + index), argument);
        }
        if info.arguments_mode() != ArgumentsMode::Unused {
            let (values, count) = (
                self.input(Input::Values, Types::INTERNAL),
                self.input(Input::Count, Types::INTERNAL),
            );
            let arguments = self.helper(helpers::CREATE_ARGUMENTS, &[callee, values, count])?;
            self.set_slot(ACCUMULATOR, arguments);
        }
        Ok(())
    }

    fn read_registers(&mut self, offset: u32, now: &[u64]) -> Built<()> {
        let analysis = self.activation().analysis.clone();
        let live = analysis.liveness.before(offset);
        if self.info().is_coroutine() {
            let coroutine = self.input(Input::This, Types::OBJECT);
            self.set_slot(SUBJECT, coroutine);
        }
        if live.accumulator() {
            let accumulator = self.input(Input::Count, Types::VALUE);
            self.set_slot(ACCUMULATOR, accumulator);
        }
        let values = self.input(Input::Values, Types::INTERNAL);
        for register in live.registers() {
            let value = self.append(
                Op::Load(Access::field(register.index(), Class::VOLATILE)),
                &[values],
                Types::ANY,
            );
            self.set(register, value);
        }
        if self.failures() > 0 {
            return Ok(());
        }
        // A number that enters a loop boxed would keep the loop's variable boxed.
        let mut unboxed = Vec::new();
        for register in live.registers().filter(|register| {
            analysis
                .loops
                .iter()
                .any(|found| found.assigned.contains(register))
        }) {
            match now[register.index()] & Value::SMI_TAG {
                0 => {}
                Value::SMI_TAG => unboxed.push((register, self.int32(self.get(register))?)),
                _ => unboxed.push((register, self.float64(self.get(register), Types::NUMBER)?)),
            }
        }
        for (register, value) in unboxed {
            self.set(register, value);
        }
        Ok(())
    }
}
