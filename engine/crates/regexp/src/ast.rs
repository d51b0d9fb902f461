//! The parsed pattern. Flags are already applied: sets are closed under case, and `.`, `^` and `$`
//! are spelled out.

use std::ops::Range;

use crate::charset::CharSet;
use crate::unicode::CaseFolding;

/// The upper bound of `*`, `+` and `{n,}`.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

pub(crate) struct Pattern {
    pub(crate) root: Node,
    /// Counts the whole match as group 0.
    pub(crate) group_count: u32,
    pub(crate) names: Vec<NamedGroup>,
    pub(crate) has_backreferences: bool,
}

/// A group name and the groups that bear it, of which at most one takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedGroup {
    /// The name, with its escapes decoded.
    pub name: String,
    /// Group numbers, in ascending order.
    pub groups: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// `\b` or `\B`, for the word characters under this folding.
    WordBoundary {
        negated: bool,
        folding: CaseFolding,
    },
}

pub(crate) enum GroupRef {
    Number(u32),
    Name(String),
}

pub(crate) enum Node {
    Char(u32),
    Set(CharSet),
    Assert(Assertion),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    Capture(u32, Box<Node>),
    Backreference(GroupRef, CaseFolding),
    Look(Box<Look>),
    Repeat(Box<Repeat>),
}

pub(crate) struct Look {
    pub(crate) body: Node,
    pub(crate) behind: bool,
    pub(crate) negated: bool,
    /// The groups inside `body`.
    pub(crate) groups: Range<u32>,
}

pub(crate) struct Repeat {
    pub(crate) body: Node,
    pub(crate) min: u32,
    pub(crate) max: u32,
    pub(crate) greedy: bool,
    /// The groups inside `body`.
    pub(crate) groups: Range<u32>,
}

impl Node {
    pub(crate) fn sequence(mut terms: Vec<Node>) -> Node {
        match terms.len() {
            1 => terms.swap_remove(0),
            _ => Node::Sequence(terms),
        }
    }

    pub(crate) fn alternation(mut choices: Vec<Node>) -> Node {
        if choices.len() == 1 {
            return choices.swap_remove(0);
        }
        // `(?:.|\n)` is a class in disguise, and classes have much faster loops.
        match choices.iter().map(Node::as_set).collect::<Option<Vec<_>>>() {
            Some(sets) => Node::Set(CharSet::from_ranges(
                sets.iter().flat_map(CharSet::ranges).copied(),
            )),
            None => Node::Alternation(choices),
        }
    }

    /// The characters accepted, if this node always consumes exactly one.
    pub(crate) fn as_set(&self) -> Option<CharSet> {
        match self {
            Node::Char(c) => Some(CharSet::single(*c)),
            Node::Set(set) => Some(set.clone()),
            _ => None,
        }
    }

    pub(crate) fn can_be_empty(&self) -> bool {
        match self {
            Node::Char(_) | Node::Set(_) => false,
            Node::Assert(_) | Node::Look(_) | Node::Backreference(..) => true,
            Node::Sequence(terms) => terms.iter().all(Node::can_be_empty),
            Node::Alternation(choices) => choices.iter().any(Node::can_be_empty),
            Node::Capture(_, body) => body.can_be_empty(),
            Node::Repeat(repeat) => repeat.min == 0 || repeat.body.can_be_empty(),
        }
    }

    /// The most characters that a match can have, saturating at [`UNBOUNDED`].
    pub(crate) fn max_length(&self) -> u32 {
        match self {
            Node::Char(_) | Node::Set(_) => 1,
            Node::Assert(_) | Node::Look(_) => 0,
            Node::Backreference(..) => UNBOUNDED,
            Node::Sequence(terms) => terms
                .iter()
                .map(Node::max_length)
                .fold(0, u32::saturating_add),
            Node::Alternation(choices) => choices.iter().map(Node::max_length).fold(0, u32::max),
            Node::Capture(_, body) => body.max_length(),
            Node::Repeat(repeat) => repeat.body.max_length().saturating_mul(repeat.max),
        }
    }

    /// Whether every match ends where the input does.
    pub(crate) fn is_anchored_at_end(&self) -> bool {
        match self {
            Node::Assert(assertion) => *assertion == Assertion::InputEnd,
            Node::Sequence(terms) => terms.iter().any(Node::is_anchored_at_end),
            Node::Alternation(choices) => choices.iter().all(Node::is_anchored_at_end),
            Node::Capture(_, body) => body.is_anchored_at_end(),
            _ => false,
        }
    }

    /// How many groups are certain to be set by any match of this node.
    pub(crate) fn certain_groups(&self) -> usize {
        match self {
            Node::Sequence(terms) => terms.iter().map(Node::certain_groups).sum(),
            Node::Capture(_, body) => 1 + body.certain_groups(),
            _ => 0,
        }
    }
}
