//! The tree that is kept after parsing: flat pools of small `Copy` nodes, with every name resolved.

mod expression;
mod function;
mod module;
mod names;
mod pool;
mod scope;
mod statement;

use serde::{Deserialize, Serialize};

pub use expression::*;
pub use function::*;
pub use module::*;
pub(crate) use names::Interner;
pub use names::{Name, Names};
pub(crate) use pool::Pool;
pub use pool::{Id, List};
pub use scope::*;
pub use statement::*;

/// A byte offset into the source text.
pub type Position = u32;

pool::pools! {
    /// A parsed script, module or `eval` text. Index it with an [`Id`] or a [`List`].
    Ast {
        expressions: Expr,
        numbers: f64,
        properties: Property,
        template_parts: TemplatePart,
        dynamic_names: DynamicName,
        private_names: PrivateName,
        super_calls: SuperCall,
        eval_calls: EvalCall,
        statements: Stmt,
        loops: Loop,
        for_eaches: ForEach,
        switches: Switch,
        cases: Case,
        tries: Try,
        block_functions: BlockFunction,
        functions: Function,
        classes: Class,
        class_members: ClassMember,
        scopes: Scope,
        hoisted: Hoisted,
        variables: Variable,
        variable_lists: Id<Variable>,
    } {
        /// Identifiers and string values.
        pub names: Names,
        /// What a script or sloppy `eval` declares outside itself.
        pub declarations: Vec<Declaration>,
        /// The object that takes a sloppy `eval`'s new variables; without one they are global.
        pub declaration_object: Option<Id<Variable>>,
        /// A module's imports and exports.
        pub module: Option<Module>,
    }
}

impl Ast {
    /// The function that holds the top-level code.
    pub fn root(&self) -> Id<Function> {
        Id::new(0)
    }

    /// The function or constructor that `value` defines, if it has no name yet.
    pub fn anonymous_function(&self, value: Expr) -> Option<Id<Function>> {
        let function = match value.kind {
            ExprKind::Function(function) => function,
            ExprKind::Class(class) => self[class].constructor,
            _ => return None,
        };
        (self[function].name == Name::EMPTY).then_some(function)
    }

    /// Whether `value` is certainly no object.
    pub fn is_primitive(&self, value: Expr) -> bool {
        match value.kind {
            ExprKind::Variable { variable, .. } => !self[variable].may_be_object,
            kind => matches!(
                kind,
                ExprKind::Undefined
                    | ExprKind::Null
                    | ExprKind::Boolean(_)
                    | ExprKind::Integer(_)
                    | ExprKind::Number(_)
                    | ExprKind::String(_)
                    | ExprKind::Template(_)
                    | ExprKind::Unary(..)
                    | ExprKind::Update { .. }
                    | ExprKind::Binary(..)
                    | ExprKind::CompoundAssign { .. }
            ),
        }
    }

    /// Every function, the root first. A function's id is its index here.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }
}
