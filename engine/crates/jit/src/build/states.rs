//! Recording the interpreter's state for exits.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tickscope_bytecode::Register;

use super::environment::{ACCUMULATOR, CALLEE, Environment, NEW_TARGET, REGISTERS, SUBJECT};
use super::{Activation, Builder, Position, Unreachable};
use crate::graph::{
    End, Exit, ExitId, FrameLayout, Header, Layout, NodeId, Op, PositionId, Reason, Source, State,
    StateId,
};

struct Recorder<'a> {
    environment: &'a Environment,
    values: Vec<NodeId>,
    objects: Vec<(Header, Box<[Source]>)>,
    sources: FxHashMap<NodeId, Source>,
    accumulator: Option<Source>,
}

/// Fewer values can be live than a function that is optimised has bytes of bytecode.
fn narrow(index: usize) -> u16 {
    u16::try_from(index).expect("a state has few values")
}

impl Recorder<'_> {
    fn source(&mut self, node: NodeId) -> Source {
        let Some(object) = self.environment.object(node) else {
            self.values.push(node);
            return Source::Value(narrow(self.values.len() - 1));
        };
        if let Some(&source) = self.sources.get(&node) {
            return source;
        }
        let words = object.words.iter().map(|&word| self.source(word)).collect();
        let source = Source::Object(narrow(self.objects.len()));
        self.objects.push((object.header, words));
        self.sources.insert(node, source);
        source
    }

    fn slot(&mut self, activation: &Activation, slot: usize) -> Option<Source> {
        self.environment.slots[activation.base + slot].map(|node| self.source(node))
    }

    fn frame(&mut self, activation: &Activation, is_innermost: bool) -> FrameLayout {
        let analysis = &activation.analysis;
        let offset = analysis.instructions[activation.index].start;
        // A caller goes on after its call, or in the handler around that.
        let (live, handler) = match is_innermost {
            true => (analysis.liveness.before(offset), None),
            false => (
                analysis.liveness.after(offset),
                analysis.template.handler_at(offset),
            ),
        };
        let for_handler = handler.map(|handler| analysis.liveness.before(handler.target));
        let is_live = |register: &Register| {
            live.contains(*register) || for_handler.is_some_and(|live| live.contains(*register))
        };
        let registers = (0..analysis.template.register_count)
            .map(Register)
            .filter(is_live);
        let registers: SmallVec<[_; 32]> = registers
            .filter_map(|register| {
                Some((
                    register,
                    self.slot(activation, REGISTERS + register.index())?,
                ))
            })
            .collect();
        let frame = FrameLayout {
            offset,
            registers: registers[..].into(),
            callee: self.slot(activation, CALLEE).expect("a frame has a callee"),
            new_target: self.slot(activation, NEW_TARGET),
            subject: self.slot(activation, SUBJECT),
        };
        if is_innermost && live.accumulator() {
            self.accumulator = self.slot(activation, ACCUMULATOR);
        }
        frame
    }
}

impl Builder<'_> {
    pub(super) fn position(&mut self) -> PositionId {
        if let Some(position) = self.position {
            return position;
        }
        let (info, offset) = match self.activation().native {
            Some(native) => (native, 0),
            None => (self.info(), self.decoded().start),
        };
        self.positions.push(Position {
            info,
            offset,
            inlining: self.activation().inlining,
        });
        *self
            .position
            .insert(PositionId(self.positions.len() as u32 - 1))
    }

    /// The state before the current instruction, which has written no slot yet.
    fn state(&mut self) -> StateId {
        if let Some(state) = self.state {
            return state;
        }
        let mut recorder = Recorder {
            environment: &self.environment,
            values: Vec::with_capacity(16),
            objects: Vec::new(),
            sources: FxHashMap::default(),
            accumulator: None,
        };
        let frames = (1..)
            .zip(&self.activations)
            .map(|(depth, activation)| recorder.frame(activation, depth == self.activations.len()))
            .collect();
        self.graph.states.push(State {
            layout: Arc::new(Layout {
                frames,
                accumulator: recorder.accumulator,
                objects: recorder.objects.into(),
            }),
            values: recorder.values,
        });
        *self
            .state
            .insert(StateId(self.graph.states.len() as u32 - 1))
    }

    pub(super) fn new_exit(&mut self, reason: Reason, witness: Option<NodeId>) -> ExitId {
        let exit = Exit {
            state: self.state(),
            position: self.position(),
            reason,
            witness: witness
                .map(|node| self.environment.current(node))
                .filter(|&node| self.graph[node].op != Op::Virtual),
        };
        self.graph.exits.push(exit);
        ExitId(self.graph.exits.len() as u32 - 1)
    }

    /// Has the interpreter run the current instruction, and the rest.
    pub(super) fn exit(&mut self, reason: Reason, witness: Option<NodeId>) -> Unreachable {
        let exit = self.new_exit(reason, witness);
        self.end_block(End::Exit(exit))
    }

    /// For an instruction that has never run: leaves it to the interpreter, unless that has cost
    /// the function its code too often.
    pub(super) fn leave_unless_needed(&mut self) -> super::Built<()> {
        if self.may_guess() && self.request.failures.may_omit_code() {
            return Err(self.exit(Reason::NeverRan, None));
        }
        Ok(())
    }
}
