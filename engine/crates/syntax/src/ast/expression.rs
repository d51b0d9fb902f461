//! Expressions and patterns.

use serde::{Deserialize, Serialize};

use tickscope_bytecode::ImportPhase;

use super::{Class, Function, Id, List, Name, OuterScopes, Position, Variable};

/// An expression, or the target of an assignment or declaration.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    /// Where a profile or stack trace points: the property of a member, the operator of an
    /// operation, the callee's name in a call.
    pub position: Position,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Undefined,
    Null,
    Boolean(bool),
    Integer(i32),
    Number(Id<f64>),
    /// Decimal digits.
    BigInt(Name),
    String(Name),
    RegExp {
        pattern: Name,
        flags: Name,
    },
    /// The non-empty strings and the substitutions of an untagged template, in order.
    Template(List<Expr>),
    /// The first argument of a tagged template's call.
    TemplateObject(List<TemplatePart>),
    /// A name that scope analysis has yet to resolve. None is left in a finished tree.
    Pending(u32),
    /// A declared or hidden variable; `checked` if it may be uninitialised here.
    Variable {
        variable: Id<Variable>,
        checked: bool,
    },
    Global(Name),
    Dynamic(Id<DynamicName>),
    /// An array literal, or as a target an array pattern.
    Array(List<Expr>),
    /// An object literal, or as a target an object pattern. `home` is its methods' home object.
    Object {
        properties: List<Property>,
        home: Option<Id<Variable>>,
    },
    /// An elision in an array.
    Hole,
    /// `...value` in an array or call, or the rest element of a pattern.
    Spread(Id<Expr>),
    /// A pattern element with a default value.
    Default {
        target: Id<Expr>,
        value: Id<Expr>,
    },
    Function(Id<Function>),
    Class(Id<Class>),
    Unary(UnaryOp, Id<Expr>),
    Update {
        increment: bool,
        prefix: bool,
        target: Id<Expr>,
    },
    Binary(BinaryOp, Id<Expr>, Id<Expr>),
    Logical(LogicalOp, Id<Expr>, Id<Expr>),
    Conditional {
        test: Id<Expr>,
        then: Id<Expr>,
        otherwise: Id<Expr>,
    },
    Assign {
        target: Id<Expr>,
        value: Id<Expr>,
    },
    CompoundAssign {
        op: BinaryOp,
        target: Id<Expr>,
        value: Id<Expr>,
    },
    LogicalAssign {
        op: LogicalOp,
        target: Id<Expr>,
        value: Id<Expr>,
    },
    Sequence(List<Expr>),
    /// `object.name`, or `object["name"]` where the name is no array index.
    Member {
        object: Id<Expr>,
        name: Name,
    },
    Index {
        object: Id<Expr>,
        key: Id<Expr>,
    },
    PrivateMember {
        object: Id<Expr>,
        name: Id<PrivateName>,
    },
    PrivateIn {
        object: Id<Expr>,
        name: Id<PrivateName>,
    },
    SuperMember {
        this: Id<Expr>,
        home: Id<Expr>,
        key: Id<Expr>,
    },
    Call {
        callee: Id<Expr>,
        arguments: List<Expr>,
    },
    New {
        callee: Id<Expr>,
        arguments: List<Expr>,
    },
    SuperCall(Id<SuperCall>),
    EvalCall(Id<EvalCall>),
    /// The extent of an optional chain.
    Chain(Id<Expr>),
    /// The operand before a `?.`, which leaves the enclosing chain if it is nullish.
    Optional(Id<Expr>),
    Yield(Id<Expr>),
    YieldAll(Id<Expr>),
    Await(Id<Expr>),
    Import {
        phase: ImportPhase,
        specifier: Id<Expr>,
        options: Id<Expr>,
    },
    ImportMeta,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    BitNot,
    TypeOf,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Exp,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    InstanceOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogicalOp {
    And,
    Or,
    Coalesce,
}

/// A member of an object literal or pattern.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Property {
    pub kind: PropertyKind,
    pub key: Key,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropertyKind {
    Value,
    Getter,
    Setter,
    /// `...value`; the key is unused.
    Spread,
    /// `__proto__: value`.
    Prototype,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Key {
    /// A name that is no array index.
    Named(Name),
    Computed(Id<Expr>),
    Private(Id<PrivateName>),
}

/// One string of a tagged template.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TemplatePart {
    /// Absent after an invalid escape.
    pub cooked: Option<Name>,
    pub raw: Name,
}

/// A name that a `with` object or a sloppy `eval` may supply at run time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DynamicName {
    pub name: Name,
    /// The hidden variables that hold the objects to ask, innermost first.
    pub objects: List<Id<Variable>>,
    /// The variable or global that the name means when no object has it.
    pub fallback: Expr,
}

/// A use of `#name`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PrivateName {
    pub name: Name,
    /// The private symbol: a field's own, or the brand of a method's or accessor's class.
    pub symbol: Expr,
    pub method: Option<Expr>,
    pub getter: Option<Expr>,
    pub setter: Option<Expr>,
}

impl PrivateName {
    /// Whether the value is stored on the object.
    pub fn is_field(&self) -> bool {
        self.method.is_none() && self.getter.is_none() && self.setter.is_none()
    }
}

/// `super(...)`, with the hidden variables it needs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SuperCall {
    pub arguments: List<Expr>,
    pub constructor: Expr,
    pub new_target: Expr,
    pub this: Expr,
    /// The function that defines the instance's fields, if the class has any.
    pub initializer: Option<Expr>,
}

/// `eval(...)`, which is direct if the callee turns out to be the built-in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EvalCall {
    pub callee: Expr,
    pub arguments: List<Expr>,
    pub scopes: OuterScopes,
    /// The variables of `scopes`, in order: the captures of the code that `eval` compiles.
    pub captures: List<Id<Variable>>,
}
