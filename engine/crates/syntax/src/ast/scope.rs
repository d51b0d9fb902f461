//! Scopes and variables, as scope analysis leaves them.

use serde::{Deserialize, Serialize};

use super::{Expr, Function, Id, List, Name};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub variables: List<Id<Variable>>,
    /// What entering the scope assigns, in order.
    pub hoisted: List<Hoisted>,
    pub disposal: Disposal,
}

/// The `using` declarations of a scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Disposal {
    #[default]
    None,
    Sync,
    Async,
}

/// A function declaration, or the parameter whose value a `var` of the same name starts with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hoisted {
    pub target: Expr,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    /// The function whose frame holds it.
    pub owner: Id<Function>,
    /// Lives in a heap cell. Otherwise closures, if any, capture its value.
    pub in_cell: bool,
    /// Written by something other than one initialiser that runs at most once.
    pub reassigned: bool,
    /// Some use may come before initialisation, so it starts as the hole.
    pub needs_hole: bool,
    /// Read or assigned anywhere, its initialiser aside.
    pub used: bool,
    /// Unset only if every value that it is given is certainly a primitive.
    pub may_be_object: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableKind {
    /// A `var`, or a function declared at the top of a function.
    Var,
    Parameter,
    /// A `let`, a class, or a function declared in a block.
    Let,
    Const,
    /// A `catch` parameter that is a plain name, which a `var` may repeat.
    CatchParameter,
    Import,
    /// A function expression's own name; sloppy assignments to it do nothing.
    FunctionName,
    This,
    /// `this` in a derived constructor.
    DerivedThis,
    NewTarget,
    /// The running constructor, whose prototype `super()` calls.
    Callee,
    WithObject,
    /// The object that holds the variables that a sloppy `eval` adds to a function.
    EvalObject,
    /// A private symbol that entering the scope creates: a field's, or a brand.
    PrivateSymbol,
    /// Another value that a class or object literal keeps for its methods.
    Hidden,
}

impl VariableKind {
    /// Whether an assignment may change it.
    pub fn is_mutable(self) -> bool {
        matches!(
            self,
            Self::Var | Self::Parameter | Self::Let | Self::CatchParameter
        )
    }
}

/// A name that a script or sloppy `eval` declares outside itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub name: Name,
    pub kind: DeclarationKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeclarationKind {
    Var,
    Function,
    /// The `var` of an Annex B block function, which gives way to a lexical declaration.
    BlockFunction,
    Let,
    Const,
}

/// What a direct `eval` can see. It stands alone, without the tree that it came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OuterScopes {
    pub(crate) strict: bool,
    /// Within a field initialiser, where `arguments` is an error.
    pub(crate) in_initializer: bool,
    /// Outermost first, without the variables that are shadowed.
    pub(crate) scopes: Vec<OuterScope>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OuterScope {
    pub(crate) kind: ScopeKind,
    pub(crate) variables: Vec<OuterVariable>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OuterVariable {
    pub(crate) name: String,
    pub(crate) kind: VariableKind,
    pub(crate) in_cell: bool,
    pub(crate) reassigned: bool,
    pub(crate) checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ScopeKind {
    /// The top of a script, whose declarations are globals.
    Global,
    /// Takes `var` declarations: a function body, a module or a strict `eval`.
    Var,
    /// Parameters that are not simple.
    Parameters,
    /// The top of a sloppy `eval`, whose `var` declarations go to the caller.
    SloppyEval,
    Block,
}
