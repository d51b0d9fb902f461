//! Functions and classes.

use serde::{Deserialize, Serialize};

use super::{Block, Expr, Id, Key, List, Name, Position, PropertyKind, Scope, Stmt, Variable};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Function {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub strict: bool,
    /// The value of the `name` property, unless a computed key supplies it.
    pub name: Name,
    /// A name for profiles where `name` is empty, such as `Point.prototype.add`.
    pub inferred_name: Name,
    /// The source text that `toString` returns.
    pub start: Position,
    pub end: Position,
    /// The depth of its tree, inner functions aside, which bounds a recursive pass's stack.
    pub depth: u32,
    /// The parameters and hidden variables, and with simple parameters the body's variables.
    pub scope: Id<Scope>,
    /// Patterns; the last may be a spread.
    pub parameters: List<Expr>,
    /// With parameters that are not simple, the body has a scope of its own.
    pub body_scope: Option<Id<Scope>>,
    pub body: List<Stmt>,
    pub arguments: Arguments,
    /// The outer variables that this function or one within it uses.
    pub captures: List<Id<Variable>>,
    /// In a base class's constructor, `this` and the function that defines its fields.
    pub initializer: Option<(Id<Expr>, Id<Expr>)>,
}

impl Function {
    /// The body with its scope.
    pub fn block(&self) -> Block {
        Block {
            scope: self.body_scope.unwrap_or(self.scope),
            body: self.body,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    Script,
    Module,
    Eval,
    CommonJs,
    Normal,
    Arrow,
    /// A method, getter or setter.
    Method,
    BaseConstructor,
    DerivedConstructor,
    /// The implicit constructor of a derived class, which passes its arguments on untouched.
    ForwardingConstructor,
    /// Defines a class's instance or static fields and runs its static blocks.
    Initializer,
}

impl FunctionKind {
    /// Whether `this` is uninitialised until `super()` returns.
    pub fn is_derived(self) -> bool {
        matches!(self, Self::DerivedConstructor | Self::ForwardingConstructor)
    }
}

/// The `arguments` object that a function needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arguments {
    None,
    /// The strict kind, whose `callee` throws.
    Unmapped(Id<Variable>),
    /// The sloppy kind, where nothing can observe the link to the parameters.
    Unaliased(Id<Variable>),
    /// The sloppy kind; the parameters are cells that it shares.
    Mapped(Id<Variable>),
}

/// A class. Scope analysis relies on its parts being evaluated in the order of these fields.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Class {
    /// Holds the variables below; entering it creates the private symbols.
    pub scope: Id<Scope>,
    /// Each private method's or accessor's symbol variable, and after it the brand that it copies.
    pub brands: List<Id<Variable>>,
    pub heritage: Option<Expr>,
    pub constructor: Id<Function>,
    /// The home objects: the prototype and the constructor.
    pub home: Id<Variable>,
    pub static_home: Id<Variable>,
    pub members: List<ClassMember>,
    pub instance_initializer: Option<(Id<Variable>, Id<Function>)>,
    /// The class's own name, as its body sees it.
    pub binding: Option<Id<Variable>>,
    pub static_initializer: Option<Id<Function>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ClassMember {
    Method {
        kind: PropertyKind,
        is_static: bool,
        key: Key,
        function: Id<Function>,
    },
    PrivateMethod {
        variable: Id<Variable>,
        function: Id<Function>,
    },
    /// A field's computed key, which is evaluated once, with the class.
    FieldKey { variable: Id<Variable>, key: Expr },
}
