//! The typed SSA graph. It holds no handles, so it can be optimised on another thread.

mod exit;
mod fold;
mod memory;
mod op;
mod print;
mod types;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use exit::{Exit, FrameLayout, Layout, Reason, Source, State};
pub(crate) use memory::{Access, Class, Effects, Header, Width};
pub(crate) use op::{Call, CheckedOp, Comparison, Failure, FloatOp, Input, IntOp, Op};
pub(crate) use types::{Repr, Types};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $(in $table:ident: $type:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(
            impl Index<$name> for Graph {
                type Output = $type;

                fn index(&self, id: $name) -> &$type {
                    &self.$table[id.index()]
                }
            }

            impl IndexMut<$name> for Graph {
                fn index_mut(&mut self, id: $name) -> &mut $type {
                    &mut self.$table[id.index()]
                }
            }
        )?
    )*};
}

ids! {
    NodeId in nodes: Node;
    BlockId in blocks: Block;
    ExitId in exits: Exit;
    StateId in states: State;
    /// An instruction of the function, or of a call that was inlined into it.
    PositionId;
}

pub(crate) type Inputs = SmallVec<[NodeId; 3]>;

pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) inputs: Inputs,
    pub(crate) repr: Repr,
    pub(crate) types: Types,
    pub(crate) exit: Option<ExitId>,
    pub(crate) position: PositionId,
}

/// How a block ends. Only a `Jump` leads to a block with several predecessors.
#[derive(Clone, Debug, Default)]
pub(crate) enum End {
    Jump(BlockId),
    Branch(NodeId, BlockId, BlockId),
    /// To the target that the integer numbers, or else to the last.
    Switch(NodeId, Vec<BlockId>),
    Return(NodeId),
    /// Leaves with the pending exception.
    #[default]
    Unwind,
    Exit(ExitId),
}

impl End {
    pub(crate) fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            &Self::Jump(target) => [target].into_iter().collect(),
            &Self::Branch(_, yes, no) => [yes, no].into(),
            Self::Switch(_, targets) => {
                let mut distinct = SmallVec::from_slice(targets);
                distinct.sort_unstable();
                distinct.dedup();
                distinct
            }
            Self::Return(_) | Self::Unwind | Self::Exit(_) => SmallVec::new(),
        }
    }

    pub(crate) fn input_mut(&mut self) -> Option<&mut NodeId> {
        match self {
            Self::Branch(input, ..) | Self::Switch(input, _) | Self::Return(input) => Some(input),
            Self::Jump(_) | Self::Unwind | Self::Exit(_) => None,
        }
    }
}

pub(crate) struct Block {
    /// Each has one input for each predecessor.
    pub(crate) phis: Vec<NodeId>,
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) end: End,
    pub(crate) end_position: PositionId,
    /// A loop's are its entry, then its back edge.
    pub(crate) predecessors: SmallVec<[BlockId; 2]>,
    pub(crate) is_loop: bool,
    pub(crate) is_cold: bool,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// The first is the entry.
    pub(crate) blocks: Vec<Block>,
    pub(crate) exits: Vec<Exit>,
    pub(crate) states: Vec<State>,
    /// It reads floats from a buffer, so a NaN may have any bits, and could pose as a pointer.
    pub(crate) has_raw_floats: bool,
    constants: FxHashMap<(Repr, u64), NodeId>,
}

impl Graph {
    pub(crate) fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block {
            phis: Vec::new(),
            nodes: Vec::new(),
            end: End::default(),
            end_position: PositionId(0),
            predecessors: SmallVec::new(),
            is_loop: false,
            is_cold: false,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// A node in no block.
    pub(crate) fn new_node(
        &mut self,
        op: Op,
        inputs: &[NodeId],
        types: Types,
        position: PositionId,
    ) -> NodeId {
        let repr = Self::repr_of(op);
        let types = match repr {
            Repr::Int32 => Types::SMI,
            Repr::Bool => Types::BOOLEAN,
            Repr::Float64 => types & Types::NUMBER | Types::DOUBLE,
            Repr::Word => Types::INTERNAL,
            Repr::Tagged | Repr::Nothing => types,
        };
        self.nodes.push(Node {
            op,
            inputs: inputs.into(),
            repr,
            types,
            exit: None,
            position,
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    fn repr_of(op: Op) -> Repr {
        match op {
            _ if op.is_condition() => Repr::Bool,
            Op::ToInt32 | Op::Truncate(_) | Op::Int(_) | Op::Checked(_) | Op::CharCode => {
                Repr::Int32
            }
            Op::ToFloat64(_) | Op::UintToFloat | Op::Float(_) => Repr::Float64,
            Op::Characters | Op::Offset | Op::EntryAddress | Op::Input(Input::Values) => Repr::Word,
            Op::Guard | Op::Assume | Op::Poll | Op::Store(_) => Repr::Nothing,
            Op::Load(access) => match access.width {
                Width::Tagged => Repr::Tagged,
                Width::Word => Repr::Word,
                Width::F32 | Width::F64 => Repr::Float64,
                _ => Repr::Int32,
            },
            _ => Repr::Tagged,
        }
    }

    pub(crate) fn constant(&mut self, repr: Repr, bits: u64, types: Types) -> NodeId {
        if let Some(&node) = self.constants.get(&(repr, bits)) {
            return node;
        }
        let node = self.new_node(Op::Constant(bits), &[], types, PositionId(0));
        self[node].repr = repr;
        self.constants.insert((repr, bits), node);
        node
    }

    pub(crate) fn int(&mut self, value: i32) -> NodeId {
        self.constant(Repr::Int32, u64::from(value as u32), Types::SMI)
    }

    pub(crate) fn float(&mut self, value: f64) -> NodeId {
        let types = Types::DOUBLE | Types::of(tickscope_vm::Value::number(value));
        self.constant(
            Repr::Float64,
            if value.is_nan() { f64::NAN } else { value }.to_bits(),
            types,
        )
    }

    pub(crate) fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(Repr::Bool, value.into(), Types::BOOLEAN)
    }

    pub(crate) fn word(&mut self, bits: u64) -> NodeId {
        self.constant(Repr::Word, bits, Types::INTERNAL)
    }

    pub(crate) fn bits(&self, node: NodeId) -> Option<u64> {
        match self[node].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    fn bits_as(&self, node: NodeId, repr: Repr) -> Option<u64> {
        self.bits(node).filter(|_| self[node].repr == repr)
    }

    pub(crate) fn as_int(&self, node: NodeId) -> Option<i32> {
        self.bits_as(node, Repr::Int32).map(|bits| bits as i32)
    }

    pub(crate) fn as_number(&self, node: NodeId) -> Option<f64> {
        self.as_int(node)
            .map(f64::from)
            .or_else(|| self.bits_as(node, Repr::Float64).map(f64::from_bits))
    }

    pub(crate) fn as_bool(&self, node: NodeId) -> Option<bool> {
        self.bits_as(node, Repr::Bool).map(|bits| bits != 0)
    }

    /// A constant as the heap would store it.
    pub(crate) fn tagged_bits(&self, node: NodeId) -> Option<u64> {
        let value = match (self.as_number(node), self.as_bool(node)) {
            (Some(number), _) => tickscope_vm::Value::number(number),
            (_, Some(boolean)) => boolean.into(),
            _ => return self.bits(node),
        };
        Some(value.bits())
    }
}
