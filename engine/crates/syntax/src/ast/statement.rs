//! Statements. A block that declares nothing is merged into the list around it.

use serde::{Deserialize, Serialize};

use super::{Expr, Id, Key, List, Name, Position, Scope};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stmt {
    pub kind: StmtKind,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum StmtKind {
    Expression(Id<Expr>),
    /// One declarator with its value.
    Declare {
        binding: Binding,
        target: Id<Expr>,
        value: Id<Expr>,
    },
    Block(Block),
    If {
        test: Id<Expr>,
        then: List<Stmt>,
        otherwise: List<Stmt>,
    },
    Loop(Id<Loop>),
    ForEach(Id<ForEach>),
    Switch(Id<Switch>),
    Try(Id<Try>),
    /// The block's scope has one variable, which holds the object.
    With {
        object: Id<Expr>,
        body: Block,
    },
    Labeled {
        label: Name,
        body: List<Stmt>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Id<Expr>>),
    Throw(Id<Expr>),
    BlockFunction(Id<BlockFunction>),
    /// Defines a field, or adds a brand, in a class's initialiser function.
    Field {
        this: Id<Expr>,
        key: Key,
        value: Id<Expr>,
    },
}

/// How a target takes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    /// An assignment, or a `var` declaration.
    Assign,
    /// The first value of a lexical binding or parameter.
    Initialize,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Block {
    pub scope: Id<Scope>,
    pub body: List<Stmt>,
}

/// `for (;;)`, `while` or `do … while`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Loop {
    /// The scope of `let` variables that each iteration copies. It belongs to an enclosing block.
    pub per_iteration: Option<Id<Scope>>,
    pub test: Option<Expr>,
    /// False for `do … while`.
    pub test_first: bool,
    pub update: Option<Expr>,
    pub body: List<Stmt>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ForEach {
    pub kind: ForEachKind,
    /// Entered once, uninitialised, for `subject`, and then afresh for each iteration.
    pub scope: Id<Scope>,
    pub binding: Binding,
    pub target: Expr,
    pub subject: Expr,
    pub body: List<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Switch {
    pub subject: Expr,
    pub scope: Id<Scope>,
    pub cases: List<Case>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Case {
    /// Absent for `default`.
    pub test: Option<Expr>,
    pub body: List<Stmt>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Try {
    pub body: List<Stmt>,
    pub catch: Option<Catch>,
    pub finally: Option<List<Stmt>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Catch {
    pub parameter: Option<Expr>,
    pub block: Block,
}

/// Where sloppy code declares a function in a block, which Annex B copies to a `var`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BlockFunction {
    pub value: Expr,
    /// Absent when a `var` of that name would clash with another declaration.
    pub target: Option<Expr>,
}
