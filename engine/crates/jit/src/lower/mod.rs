//! Turns an optimised graph into machine code, through Cranelift.

mod arithmetic;
mod calls;
mod conditions;
mod exits;
mod homes;
mod memory;
mod values;

use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, BlockArg, InstBuilder, JumpTableData, MemFlagsData, SourceLoc, StackSlot,
    StackSlotData, StackSlotKind, Value,
};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, control::ControlPlane};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;

pub(crate) use exits::{ExitData, Exits, Location};
use homes::Homes;

use crate::graph::{BlockId, End, ExitId, Graph, NodeId, Op, PositionId, Repr};
use crate::optimize::{Need, Schedule};
use crate::runtime::Addresses;

/// What one piece of code refers to, beyond the VM's [`Addresses`].
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub(crate) code: usize,
    pub(crate) info: usize,
    /// The first of the `CodeSite`s, one for each position.
    pub(crate) sites: usize,
}

pub(crate) struct MachineCode {
    pub(crate) bytes: Vec<u8>,
    /// Ascending: where each stretch of code starts and ends, and what it is for.
    pub(crate) stretches: Vec<(u32, u32, PositionId)>,
    pub(crate) exits: Exits,
}

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    builder_context: FunctionBuilderContext,
}

/// Cranelift keeps its buffers for the next function. After a larger graph they take megabytes.
const LARGEST_KEPT_GRAPH: usize = 2000;

const TRUSTED: MemFlagsData = MemFlagsData::new().with_notrap();

impl Backend {
    pub(crate) fn new() -> Result<Self, String> {
        let mut flags = settings::builder();
        let checked = if cfg!(debug_assertions) {
            "true"
        } else {
            "false"
        };
        for (name, value) in [
            // The graph is optimised already, and Cranelift's own passes gained nothing measurable.
            ("opt_level", "none"),
            ("enable_alias_analysis", "false"),
            ("enable_verifier", checked),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        Ok(Self {
            isa,
            context: Context::new(),
            builder_context: FunctionBuilderContext::new(),
        })
    }

    fn start(
        &mut self,
        convention: CallConv,
        parameters: usize,
        has_result: bool,
    ) -> (FunctionBuilder<'_>, Vec<Value>) {
        self.context.clear();
        self.context.func.signature = signature(convention, parameters, has_result);
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        (builder, parameters)
    }

    fn finish(&mut self, exits: Exits) -> Result<MachineCode, String> {
        let compiled = self
            .context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| format!("{:?}", error.inner))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("this processor lacks an instruction that it needs".to_owned());
        }
        let located = compiled
            .buffer
            .get_srclocs_sorted()
            .iter()
            .filter(|stretch| !stretch.loc.is_default());
        Ok(MachineCode {
            bytes: compiled.code_buffer().to_vec(),
            stretches: located
                .map(|stretch| (stretch.start, stretch.end, PositionId(stretch.loc.bits())))
                .collect(),
            exits,
        })
    }

    /// A function of `(helper, a, b)` that stores `helper(vm, a, b)` in the scratch word and
    /// preserves every register, so that a rare call costs the code around it nothing.
    pub(crate) fn compile_stub(&mut self, addresses: &Addresses) -> Result<Vec<u8>, String> {
        let (convention, target) = (self.isa.default_call_conv(), self.isa.frontend_config());
        let (mut builder, parameters) = self.start(CallConv::PreserveAll, 3, false);
        let signature = builder.import_signature(signature(convention, 3, true));
        let vm = builder.ins().iconst(I64, addresses.vm as i64);
        let call = builder.ins().call_indirect(
            signature,
            parameters[0],
            &[vm, parameters[1], parameters[2]],
        );
        let (result, scratch) = (
            builder.inst_results(call)[0],
            builder.ins().iconst(I64, addresses.scratch as i64),
        );
        builder.ins().store(TRUSTED, result, scratch, 0);
        builder.ins().return_(&[]);
        builder.seal_all_blocks();
        builder.finalize(target);
        Ok(self.finish(Exits::default())?.bytes)
    }

    pub(crate) fn compile(
        &mut self,
        graph: &Graph,
        schedule: &Schedule,
        addresses: &Addresses,
        links: Links,
    ) -> Result<MachineCode, String> {
        let (convention, target) = (self.isa.default_call_conv(), self.isa.frontend_config());
        let (mut builder, parameters) = self.start(convention, 6, true);
        let homes = Homes::choose(graph, schedule, addresses.countdown.is_some());
        let sizes = [size_of::<tickscope_vm::Frame>(), 8 * (homes.count + 1)];
        let [frame, buffer] = sizes.map(|size| {
            builder.create_sized_stack_slot(StackSlotData::new(
                StackSlotKind::ExplicitSlot,
                size as u32,
                3,
            ))
        });
        let unwind = builder.create_block();
        let mut lowering = Lowering {
            builder,
            graph,
            needs: &schedule.needs,
            addresses,
            links,
            convention,
            parameters,
            values: vec![None; graph.nodes.len()],
            blocks: vec![None; graph.blocks.len()],
            exits: Vec::new(),
            signatures: FxHashMap::default(),
            frame,
            buffer,
            homes,
            unwind,
            position: PositionId(0),
            is_cold: false,
            next_node: None,
        };
        let exits = lowering.lower(&schedule.order);
        lowering.builder.seal_all_blocks();
        lowering.builder.finalize(target);
        let code = self.finish(exits);
        if graph.nodes.len() > LARGEST_KEPT_GRAPH {
            self.context = Context::new();
        }
        code
    }
}

fn signature(convention: CallConv, parameters: usize, has_result: bool) -> ir::Signature {
    let mut signature = ir::Signature::new(convention);
    signature.params.resize(parameters, AbiParam::new(I64));
    signature
        .returns
        .resize(has_result.into(), AbiParam::new(I64));
    signature
}

fn type_of(repr: Repr) -> ir::Type {
    match repr {
        Repr::Int32 => I32,
        Repr::Float64 => F64,
        Repr::Bool => I8,
        Repr::Tagged | Repr::Word | Repr::Nothing => I64,
    }
}

struct Lowering<'a> {
    builder: FunctionBuilder<'a>,
    graph: &'a Graph,
    needs: &'a [Need],
    addresses: &'a Addresses,
    links: Links,
    convention: CallConv,
    parameters: Vec<Value>,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<ir::Block>>,
    /// The exits that have been branched to, which are filled in last.
    exits: Vec<(ExitId, ir::Block)>,
    signatures: FxHashMap<(CallConv, usize), ir::SigRef>,
    /// The function's entry in the chain of frames.
    frame: StackSlot,
    /// Holds the homes, and after them the arguments of a call or the other values of an exit.
    buffer: StackSlot,
    homes: Homes,
    unwind: ir::Block,
    position: PositionId,
    is_cold: bool,
    /// The one after the node that is being lowered, within its block.
    next_node: Option<NodeId>,
}

impl Lowering<'_> {
    fn lower(&mut self, order: &[BlockId]) -> Exits {
        self.locate(PositionId(0));
        self.enter_frame();
        let first = self.block(order[0]);
        self.builder.ins().jump(first, &[]);
        for &id in order {
            if self.shortcut(id).is_none() {
                self.lower_block(id);
            }
        }
        self.is_cold = true;
        let exits = self.lower_exits();
        self.builder.set_cold_block(self.unwind);
        self.builder.switch_to_block(self.unwind);
        let thrown = self.word(0);
        self.leave_frame(thrown);
        exits
    }

    fn locate(&mut self, position: PositionId) {
        self.position = position;
        self.builder.set_srcloc(SourceLoc::new(position.0));
    }

    /// Where a block leads, if it does nothing else. Most of the blocks that branches have do not.
    fn shortcut(&self, id: BlockId) -> Option<BlockId> {
        let block = &self.graph[id];
        let End::Jump(target) = block.end else {
            return None;
        };
        let is_empty = block.phis.is_empty()
            && block
                .nodes
                .iter()
                .all(|&node| self.is_computed_at_use(node));
        (is_empty && !block.is_loop && self.graph[target].phis.is_empty()).then_some(target)
    }

    fn block(&mut self, mut id: BlockId) -> ir::Block {
        while let Some(target) = self.shortcut(id) {
            id = target;
        }
        if let Some(block) = self.blocks[id.index()] {
            return block;
        }
        let block = self.builder.create_block();
        for &phi in &self.graph[id].phis {
            self.values[phi.index()] = Some(
                self.builder
                    .append_block_param(block, type_of(self.graph[phi].repr)),
            );
        }
        if self.graph[id].is_cold {
            self.builder.set_cold_block(block);
        }
        *self.blocks[id.index()].insert(block)
    }

    /// A block within the code of one node, as cold as the one that the node is in.
    fn new_block(&mut self) -> ir::Block {
        let block = self.builder.create_block();
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    fn cold_block(&mut self) -> ir::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// A block with one parameter, for the arms of a node's code to give its value to.
    fn join(&mut self, repr: Repr) -> (ir::Block, Value) {
        let block = self.new_block();
        (block, self.builder.append_block_param(block, type_of(repr)))
    }

    fn give(&mut self, join: ir::Block, value: Value) {
        self.builder.ins().jump(join, &[value.into()]);
    }

    /// Goes on if the flag is set, and otherwise to `other`.
    fn require(&mut self, flag: Value, other: ir::Block) {
        let next = self.new_block();
        self.builder.ins().brif(flag, next, &[], other, &[]);
        self.builder.switch_to_block(next);
    }

    /// Goes to `other` if the flag is set, and otherwise on.
    fn divert(&mut self, flag: Value, other: ir::Block) {
        let next = self.new_block();
        self.builder.ins().brif(flag, other, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    /// Runs `rare` out of line if the flag is set.
    fn rarely(&mut self, flag: Value, rare: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.cold_block(), self.new_block());
        self.builder.ins().brif(flag, cold, &[], next, &[]);
        self.builder.switch_to_block(cold);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        rare(self);
        self.is_cold = was_cold;
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }

    fn is_computed_at_use(&self, node: NodeId) -> bool {
        self.graph[node].op.is_condition() || self.needs[node.index()] == Need::OnExit
    }

    fn lower_block(&mut self, id: BlockId) {
        let (graph, lowered) = (self.graph, self.block(id));
        self.builder.switch_to_block(lowered);
        self.is_cold = graph[id].is_cold;
        graph[id].phis.iter().for_each(|&phi| self.send_home(phi));
        for (index, &node) in graph[id].nodes.iter().enumerate() {
            if !self.is_computed_at_use(node) {
                self.locate(graph[node].position);
                self.next_node = graph[id].nodes.get(index + 1).copied();
                self.values[node.index()] = self.lower_node(node);
                self.send_home(node);
            }
        }
        self.locate(graph[id].end_position);
        match &graph[id].end {
            &End::Jump(target) => self.lower_jump(id, target),
            &End::Branch(condition, yes, no) => {
                let (yes, no) = (self.block(yes), self.block(no));
                self.test(condition, yes, no);
            }
            End::Switch(index, targets) => {
                let index = self.int(*index);
                let blocks: Vec<ir::Block> =
                    targets.iter().map(|&target| self.block(target)).collect();
                let mut calls: Vec<_> = blocks
                    .into_iter()
                    .map(|block| self.builder.func.dfg.block_call(block, &[]))
                    .collect();
                let default = calls.pop().expect("a switch has a default");
                let table = self
                    .builder
                    .create_jump_table(JumpTableData::new(default, &calls));
                self.builder.ins().br_table(index, table);
            }
            &End::Return(value) => {
                let value = self.tagged(value);
                self.leave_frame(value);
            }
            End::Unwind => drop(self.builder.ins().jump(self.unwind, &[])),
            &End::Exit(exit) => {
                let exit = self.exit_block(exit);
                self.builder.ins().jump(exit, &[]);
            }
        }
    }

    fn lower_jump(&mut self, from: BlockId, to: BlockId) {
        let graph = self.graph;
        let edge = graph[to]
            .predecessors
            .iter()
            .position(|&block| block == from)
            .expect("a jump comes from a predecessor");
        let arguments: Vec<BlockArg> = graph[to]
            .phis
            .iter()
            .map(|&phi| {
                self.convert(graph[phi].inputs[edge], graph[phi].repr)
                    .into()
            })
            .collect();
        let target = self.block(to);
        self.builder.ins().jump(target, &arguments);
    }

    fn lower_node(&mut self, id: NodeId) -> Option<Value> {
        let node = &self.graph[id];
        let (inputs, exit) = (
            &node.inputs[..],
            node.exit.map(|exit| self.checkpoint(exit)),
        );
        Some(match node.op {
            Op::Input(input) => self.input(input),
            Op::ToInt32 => self.exact_int(inputs[0], exit),
            Op::ToFloat64(accepted) => self.number(inputs[0], accepted, exit),
            Op::Truncate(accepted) => self.truncated(inputs[0], accepted, exit),
            Op::UintToFloat => {
                let bits = self.int(inputs[0]);
                let wide = self.builder.ins().uextend(I64, bits);
                self.builder.ins().fcvt_from_sint(F64, wide)
            }
            Op::BoxDouble => {
                let float = self.float(inputs[0]);
                self.box_double(float)
            }
            Op::Int(op) => self.integer_operation(op, inputs),
            Op::Checked(op) => self.checked_operation(op, inputs, exit?),
            Op::Float(op) => self.float_operation(op, inputs),
            Op::Load(access) => self.load(access, inputs),
            Op::Offset => self.offset(inputs),
            Op::EntryAddress => self.entry_address(inputs[0]),
            Op::ShapeAddress => self.shape_address(inputs[0]),
            Op::Characters => self.characters(inputs[0]),
            Op::CharCode => self.char_code(inputs),
            Op::Allocate(header) => self.allocate(header, inputs),
            Op::Call(call) => self.call(call, inputs),
            Op::MegamorphicLoad(call, tag) => self.megamorphic_load(call, tag, inputs),
            op => {
                match op {
                    Op::Guard => {
                        let next = self.new_block();
                        self.test(inputs[0], next, exit?);
                        self.builder.switch_to_block(next);
                    }
                    Op::Poll => self.poll(),
                    Op::Store(access) => self.store(access, inputs),
                    _ => unreachable!("{op:?} is not computed in place"),
                }
                return None;
            }
        })
    }
}
