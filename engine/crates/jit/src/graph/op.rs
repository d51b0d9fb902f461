//! What a node does.

use tickscope_vm::Relation;

use super::{Access, Effects, Header, Types};

/// What the code is called with; see [`tickscope_vm::Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Callee,
    This,
    /// Undefined outside `new`.
    NewTarget,
    /// Undefined past the end.
    Argument(u32),
    /// The address of the arguments, or in the middle of a function of its registers.
    Values,
    /// The count of the arguments, or in the middle of a function its accumulator.
    Count,
}

/// On 32-bit integers, wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightLogical,
    Min,
    Max,
    LeadingZeros,
    SwapBytes,
}

/// On 32-bit integers. It exits unless the result is one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CheckedOp {
    Add,
    Sub,
    Mul,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// As `Math.round`.
    Round,
    RoundToEven,
    ToSingle,
    Mod,
    Pow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Equal,
    Ordered(Relation),
}

/// What a call means by a result of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Failure {
    /// An exception, which leaves the function.
    Unwinds,
    /// The graph tests for it, or it cannot happen.
    Tested,
}

/// A call of the address in the first input, with the VM and then the other inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub(crate) effects: Effects,
    pub(crate) failure: Failure,
    /// The first input and the count of those that are passed as an address and a count.
    pub(crate) list: Option<(u32, u32)>,
    /// It only computes its result.
    pub(crate) is_removable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits of its representation. Constants belong to no block.
    Constant(u64),
    Input(Input),
    Phi,
    /// An object that has not been allocated. It is in no block, and only exits refer to it.
    Virtual,

    /// A number that is a small integer. These three check their input if they have an exit.
    ToInt32,
    /// ToNumber of a value of these types.
    ToFloat64(Types),
    /// ToInt32 of a value of these types.
    Truncate(Types),
    UintToFloat,
    /// A float as an array of doubles stores it.
    BoxDouble,

    Int(IntOp),
    Checked(CheckedOp),
    Float(FloatOp),

    CompareInt(Comparison),
    CompareUint(Relation),
    CompareFloat(Comparison),
    /// Whether two values have the same bits.
    Same,
    StrictEquals,
    /// Whether it is a hole, an absent cell or an exception.
    IsZero,
    Is(Types),
    /// Whether the bit of this mask that the integer numbers is set.
    InSet(u32),
    Truthy,
    Not,
    And,
    Or,

    /// Exits unless its input is true.
    Guard,
    /// Its input is true here.
    Assume,
    Poll,

    /// From a base, and perhaps an index.
    Load(Access),
    /// As `Load`, with the value last.
    Store(Access),
    /// An address plus an unsigned integer.
    Offset,
    /// The address that the word of an `EntryPoint` stands for.
    EntryAddress,
    /// The shape whose id is the input.
    ShapeAddress,
    /// The address of a string's characters, flattening it if need be.
    Characters,
    /// From a string, its characters and an index in bounds.
    CharCode,
    /// A cell whose words after the header are the inputs.
    Allocate(Header),
    Call(Call),
    /// As `Call`, of the generic load with a site and a receiver, unless the megamorphic table has
    /// a plain answer for this tag.
    MegamorphicLoad(Call, u32),
}

impl Op {
    /// Conditions are evaluated where they are used, so that they can become branches.
    pub(crate) fn is_condition(self) -> bool {
        use Op::*;
        matches!(
            self,
            CompareInt(_)
                | CompareUint(_)
                | CompareFloat(_)
                | Same
                | StrictEquals
                | IsZero
                | Is(_)
                | InSet(_)
                | Truthy
                | Not
                | And
                | Or
        )
    }

    /// Whether it must run even if nothing uses its value.
    pub(crate) fn has_effect(self) -> bool {
        use Op::*;
        match self {
            Call(call) => !call.is_removable,
            _ => matches!(self, Guard | Poll | Store(_) | MegamorphicLoad(..)),
        }
    }

    pub(crate) fn effects(self) -> Effects {
        match self {
            Self::Store(access) => Effects::of(&[access.class]),
            Self::Call(call) | Self::MegamorphicLoad(call, _) => call.effects,
            _ => Effects::NONE,
        }
    }
}
