//! Builds the graph from bytecode and feedback, on the VM's thread.
//!
//! It runs no JavaScript and never polls, so it may keep handles in plain vectors.
//!
//! Every guard of an instruction comes before its first side effect, so a failed guard can have
//! the interpreter run the whole instruction again.

mod analysis;
mod array_methods;
mod calls;
mod coroutines;
mod data_views;
mod elements;
mod emit;
mod environment;
mod flow;
mod globals;
mod inlining;
mod instructions;
mod intrinsics;
mod iteration;
mod literals;
mod memory;
mod operators;
mod properties;
mod prototypes;
mod start;
mod states;
mod strings;
mod typed_arrays;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickscope_vm::{Function, FunctionInfo, Value, Vm, watch::Watcher};

pub(crate) use array_methods::StandIns;
pub(crate) use start::Start;

use crate::graph::{BlockId, Graph, NodeId, PositionId, StateId};
use crate::runtime::{Addresses, Failures};
use analysis::Analysis;
use environment::{Edge, Environment};

/// Nothing can run from here on; the builder moves to the next instruction that a jump leads to.
struct Unreachable;

type Built<T = NodeId> = Result<T, Unreachable>;

/// An instruction, in the function itself or in one of its `inlinings`. Within the stand-in of a
/// built-in, it is that built-in.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) info: FunctionInfo,
    pub(crate) offset: u32,
    pub(crate) inlining: Option<usize>,
}

/// A call that was inlined.
pub(crate) struct Inlining {
    pub(crate) callee: FunctionInfo,
    pub(crate) call: PositionId,
}

pub(crate) struct Request<'a> {
    pub(crate) function: Function,
    pub(crate) start: Start<'a>,
    pub(crate) failures: &'a Failures,
    /// Hears when something that the code assumes has changed.
    pub(crate) watcher: Watcher,
    /// The address of the byte that says whether the code is valid.
    pub(crate) validity: usize,
    pub(crate) addresses: &'a Addresses,
    pub(crate) stand_ins: &'a StandIns,
}

pub(crate) struct Output {
    pub(crate) graph: Graph,
    pub(crate) positions: Vec<Position>,
    pub(crate) inlinings: Vec<Inlining>,
    /// The cells that the code refers to.
    pub(crate) constants: Vec<Value>,
}

/// One call of a function: the one being compiled, or one that is being inlined.
struct Activation {
    info: FunctionInfo,
    analysis: Rc<Analysis>,
    /// Where its slots start in an environment.
    base: usize,
    inlining: Option<usize>,
    /// The built-in that it is the stand-in of.
    native: Option<FunctionInfo>,
    /// The index of the instruction that it is at.
    index: usize,
    /// The edges that wait for an instruction, by its index.
    pending: FxHashMap<usize, Vec<Edge>>,
    /// The back edge of a loop, by the loop's end.
    back_edges: FxHashMap<usize, Edge>,
    returns: Vec<Edge>,
}

struct Builder<'a> {
    vm: &'a mut Vm,
    request: &'a Request<'a>,
    graph: Graph,
    /// `None` while nothing can run.
    block: Option<BlockId>,
    environment: Environment,
    activations: Vec<Activation>,
    /// The current instruction's position and state, once something has needed them.
    position: Option<PositionId>,
    state: Option<StateId>,
    positions: Vec<Position>,
    inlinings: Vec<Inlining>,
    constants: FxHashMap<NodeId, Value>,
    analyses: FxHashMap<u32, Option<Rc<Analysis>>>,
    origins: FxHashMap<NodeId, strings::Origin>,
    inlined_bytes: usize,
    loop_depth: usize,
}

/// Fails with the reason, in words, if the function cannot be optimised.
pub(crate) fn build(vm: &mut Vm, request: &Request<'_>) -> Result<Output, &'static str> {
    let mut graph = Graph::default();
    let entry = graph.new_block();
    let mut builder = Builder {
        vm,
        request,
        graph,
        block: Some(entry),
        environment: Environment::new(),
        activations: Vec::new(),
        position: None,
        state: None,
        positions: Vec::new(),
        inlinings: Vec::new(),
        constants: FxHashMap::default(),
        analyses: FxHashMap::default(),
        origins: FxHashMap::default(),
        inlined_bytes: 0,
        loop_depth: 0,
    };
    builder.build_function()?;
    let functions = builder
        .positions
        .iter()
        .map(|position| position.info.into());
    Ok(Output {
        constants: builder.constants.into_values().chain(functions).collect(),
        graph: builder.graph,
        positions: builder.positions,
        inlinings: builder.inlinings,
    })
}

impl Builder<'_> {
    /// Past this, compiling takes too long.
    const MOST_NODES: usize = 40_000;

    fn analysis_of(&mut self, info: FunctionInfo) -> Option<Rc<Analysis>> {
        let analyze = || Analysis::of(info.template(self.vm)).map(Rc::new);
        self.analyses
            .entry(info.serial())
            .or_insert_with(analyze)
            .clone()
    }

    fn activation(&self) -> &Activation {
        self.activations.last().expect("a function is being built")
    }

    fn activation_mut(&mut self) -> &mut Activation {
        self.activations
            .last_mut()
            .expect("a function is being built")
    }

    fn info(&self) -> FunctionInfo {
        self.activation().info
    }

    fn decoded(&self) -> tickscope_bytecode::Decoded {
        let activation = self.activation();
        activation.analysis.instructions[activation.index]
    }

    /// How often a guess at this instruction has cost the function its code.
    fn failures(&self) -> u32 {
        self.request.failures.at(self.info(), self.decoded().start)
    }

    /// Feedback normally widens when a guess fails. Where it has not, guessing must stop.
    fn may_guess(&self) -> bool {
        self.failures() < 3
    }
}
