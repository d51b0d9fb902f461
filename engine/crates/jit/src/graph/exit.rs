//! Leaving optimised code: why, and the interpreter's state at that point.

use std::sync::Arc;

use tickscope_bytecode::Register;

use super::{Header, NodeId, PositionId};

/// Which guess failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    NotSmi,
    NotNumber,
    NotString,
    NotObject,
    Overflow,
    LostPrecision,
    WrongShape,
    WrongElementsKind,
    OutOfBounds,
    Hole,
    WrongKey,
    WrongCallTarget,
    OtherClosure,
    Uninitialized,
    Unusual,
    NeverRan,
    /// The code was invalidated while it was running.
    Invalidated,
}

impl Reason {
    /// The reason, and what the code expected.
    pub(crate) fn words(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::NotSmi => ("not a Smi", Some("a small integer")),
            Self::NotNumber => ("not a Number", Some("a number")),
            Self::NotString => ("not a String", Some("a string")),
            Self::NotObject => ("not an object", Some("an object")),
            Self::Overflow => ("overflow", Some("a result that is a small integer")),
            Self::LostPrecision => ("lost precision", Some("a result that is a small integer")),
            Self::WrongShape => ("wrong shape", Some("an object of a shape seen here before")),
            Self::WrongElementsKind => (
                "wrong elements kind",
                Some("an array of a kind seen here before"),
            ),
            Self::OutOfBounds => ("out of bounds", Some("an index within the length")),
            Self::Hole => ("hole", Some("an element that is present")),
            Self::WrongKey => ("wrong name", Some("the key used here before")),
            Self::WrongCallTarget => ("wrong call target", Some("the function called here before")),
            Self::OtherClosure => ("another closure", Some("the only closure of this function")),
            Self::Uninitialized => ("variable not initialised", Some("an initialised variable")),
            Self::Unusual => (
                "unusual operand",
                Some("a value like those seen here before"),
            ),
            Self::NeverRan => ("reached code that had never run", None),
            Self::Invalidated => ("a prototype or a global that it depends on changed", None),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// An index into the state's values.
    Value(u16),
    /// An index into its objects.
    Object(u16),
}

/// An interpreted frame to rebuild. Every exit keeps its own, so these types are kept small.
#[derive(Debug)]
pub(crate) struct FrameLayout {
    /// The instruction to run again, or in a caller the one that is calling.
    pub(crate) offset: u32,
    pub(crate) callee: Source,
    pub(crate) new_target: Option<Source>,
    pub(crate) subject: Option<Source>,
    pub(crate) registers: Box<[(Register, Source)]>,
}

/// How to make frames, and the objects that were never allocated, from a list of values.
#[derive(Debug)]
pub(crate) struct Layout {
    /// Outermost first.
    pub(crate) frames: Box<[FrameLayout]>,
    pub(crate) accumulator: Option<Source>,
    /// Each refers only to those before it.
    pub(crate) objects: Box<[(Header, Box<[Source]>)]>,
}

pub(crate) struct State {
    pub(crate) layout: Arc<Layout>,
    pub(crate) values: Vec<NodeId>,
}

pub(crate) struct Exit {
    pub(crate) state: super::StateId,
    pub(crate) position: PositionId,
    pub(crate) reason: Reason,
    /// The value that was not as expected.
    pub(crate) witness: Option<NodeId>,
}
