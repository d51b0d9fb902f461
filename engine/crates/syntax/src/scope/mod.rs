//! Scope analysis.
//!
//! Conversion declares variables and logs each use of a name, in evaluation order. When all
//! declarations are known, [`resolve`] replays the log and decides where each variable lives.

mod declare;
mod module;
mod outer;
mod resolve;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::*;

use outer::FUNCTION_LOCAL_NAMES;

/// A moment in a function's evaluation. Outside loops, code with a later time never runs earlier.
///
/// The upper half counts steps; the lower half orders the functions hoisted to one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(u64);

impl Time {
    const NEVER: Time = Time(u64::MAX);

    fn plus(self, hoisted: usize) -> Time {
        Time(self.0 + hoisted as u64)
    }
}

/// What a use of a name does to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Read,
    /// The operand of `delete`.
    Delete,
    Write,
    /// The initialiser of a `var`, outside any loop.
    WriteOnce,
}

/// What a use of `arguments` can do to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArgumentsUse {
    Length,
    /// Reads a property.
    Reading,
    Anything,
}

pub(crate) type ArgumentsUses = Vec<(ArgumentsUse, Time)>;

#[derive(Clone, Copy)]
enum Event {
    Enter(Id<Scope>),
    Exit,
    EnterFunction(Id<Function>),
    ExitFunction,

    Eval { call: Id<EvalCall>, time: Time },
}

#[derive(Clone, Copy)]
enum Subject {
    Name(Name),
    Variable(Id<Variable>),
}

#[derive(Clone, Copy)]
struct Use {
    subject: Subject,
    usage: Usage,
    time: Time,
    /// For a write: its value is certainly no object.
    is_primitive: bool,
}

/// What analysis knows of a scope beyond [`Scope`].
struct ScopeFacts {
    kind: ScopeKind,
    parent: Option<Id<Scope>>,
    entered: Time,
    /// Whether this is the outermost scope of a function that has its own `this`.
    binds_this: bool,
    /// Whether its lexical declarations may not repeat the parameters in the scope around it.
    extends_parent: bool,
    /// The names in scope. A method's home object is named here and owned further out.
    bindings: Vec<(Name, Id<Variable>)>,
    variables: Vec<Id<Variable>>,
    hoisted: Vec<Hoisted>,
    /// A `with` object or an `eval` object, asked for any name that `bindings` lacks.
    object: Option<Id<Variable>>,
}

/// The times between which a variable certainly has its first value.
#[derive(Clone, Copy)]
struct Initialized {
    from: Time,
    /// A `switch` clause vouches for its declarations only until the next clause.
    until: Time,
}

struct FunctionFacts {
    /// When the enclosing function creates the closure.
    created: Time,
    /// The number of functions around it.
    depth: usize,
    captures: Vec<Id<Variable>>,
}

/// An Annex B function whose `var` is decided at the end of the enclosing function.
struct BlockFunctionSite {
    node: Id<BlockFunction>,
    name: Name,
    scope: Id<Scope>,
}

/// The tree under construction, with the state of its scope analysis.
pub(crate) struct Scopes {
    pub(crate) ast: Ast,
    pub(crate) interner: Interner,
    current: Option<Id<Scope>>,
    function: Id<Function>,
    clock: Time,
    scopes: Vec<ScopeFacts>,
    initialized: Vec<Initialized>,
    functions: Vec<FunctionFacts>,
    /// The bindings of each scope past its first few, which are searched in place.
    declared: FxHashMap<(Id<Scope>, Name), Id<Variable>>,
    /// The strongest declaration of each name in `Ast::declarations`, by index.
    declared_outside: FxHashMap<Name, usize>,
    /// When each name was last declared with `var` in a block, which it is hoisted out of.
    hoisted_vars: FxHashMap<(Id<Function>, Name), Time>,
    /// The functions in sloppy blocks, which another such function may repeat.
    repeatable: FxHashSet<Id<Variable>>,
    /// The exports of TypeScript namespaces, each with the variable that holds its object.
    properties: FxHashMap<Id<Variable>, Id<Variable>>,
    block_functions: Vec<BlockFunctionSite>,
    sloppy_arguments: Vec<(Id<Function>, ArgumentsUses)>,
    /// Each with the number of uses that come before it.
    events: Vec<(u32, Event)>,
    uses: Vec<Use>,
}

impl Scopes {
    pub(crate) fn new() -> Self {
        Self {
            ast: Ast::default(),
            interner: Interner::new(),
            current: None,
            function: Id::new(0),
            clock: Time::default(),
            scopes: Vec::new(),
            initialized: Vec::new(),
            functions: Vec::new(),
            declared: FxHashMap::default(),
            declared_outside: FxHashMap::default(),
            hoisted_vars: FxHashMap::default(),
            repeatable: FxHashSet::default(),
            properties: FxHashMap::default(),
            block_functions: Vec::new(),
            sloppy_arguments: Vec::new(),
            events: Vec::new(),
            uses: Vec::new(),
        }
    }

    pub(crate) fn tick(&mut self) -> Time {
        self.clock.0 += 1 << 32;
        self.clock
    }

    pub(crate) fn current(&self) -> Id<Scope> {
        self.current.expect("conversion runs inside the root scope")
    }

    /// The current scope, if any is open.
    pub(crate) fn innermost(&self) -> Option<Id<Scope>> {
        self.current
    }

    pub(crate) fn function(&self) -> Id<Function> {
        self.function
    }

    fn log(&mut self, event: Event) {
        self.events.push((self.uses.len() as u32, event));
    }

    fn facts(&self, scope: Id<Scope>) -> &ScopeFacts {
        &self.scopes[scope.index()]
    }

    fn facts_mut(&mut self, scope: Id<Scope>) -> &mut ScopeFacts {
        &mut self.scopes[scope.index()]
    }

    /// `scope` and those around it, innermost first.
    fn chain(&self, scope: Id<Scope>) -> impl Iterator<Item = Id<Scope>> {
        std::iter::successors(Some(scope), |&scope| self.facts(scope).parent)
    }

    pub(crate) fn enter(&mut self, kind: ScopeKind) -> Id<Scope> {
        let scope = self.ast.add(Scope::default());
        let entered = self.tick();
        self.scopes.push(ScopeFacts {
            kind,
            parent: self.current.replace(scope),
            entered,
            binds_this: false,
            extends_parent: false,
            bindings: Vec::new(),
            variables: Vec::new(),
            hoisted: Vec::new(),
            object: None,
        });
        self.log(Event::Enter(scope));
        scope
    }

    pub(crate) fn exit(&mut self) {
        self.current = self.facts(self.current()).parent;
        self.log(Event::Exit);
    }

    /// Starts a function whose closure is created now, and returns the enclosing one.
    pub(crate) fn enter_function(&mut self, function: Function) -> Id<Function> {
        let id = self.ast.add(function);
        let created = self.tick();
        let depth = self
            .functions
            .get(self.function.index())
            .map_or(0, |enclosing| enclosing.depth + 1);
        self.functions.push(FunctionFacts {
            created,
            depth,
            captures: Vec::new(),
        });
        self.log(Event::EnterFunction(id));
        std::mem::replace(&mut self.function, id)
    }

    pub(crate) fn exit_function(&mut self, enclosing: Id<Function>) {
        self.function = enclosing;
        self.log(Event::ExitFunction);
    }

    /// Makes the current scope the one where searches for `this` and its like end.
    pub(crate) fn bind_this(&mut self) {
        self.facts_mut(self.current()).binds_this = true;
    }

    /// Says that the current scope is the body that goes with the parameters around it.
    pub(crate) fn extend_parent(&mut self) {
        self.facts_mut(self.current()).extends_parent = true;
    }

    /// Whether the current scope is the outermost of a script or an `eval`.
    pub(crate) fn is_top_of_script(&self) -> bool {
        let root = &self.ast[self.ast.root()];
        self.current() == root.scope
            && matches!(root.kind, FunctionKind::Script | FunctionKind::Eval)
    }

    /// A use of an identifier.
    pub(crate) fn use_name(&mut self, name: Name, usage: Usage) -> ExprKind {
        self.log_use(Subject::Name(name), usage)
    }

    /// A use of a variable that no `with` or `eval` can shadow.
    pub(crate) fn use_variable(&mut self, variable: Id<Variable>, usage: Usage) -> ExprKind {
        self.log_use(Subject::Variable(variable), usage)
    }

    fn log_use(&mut self, subject: Subject, usage: Usage) -> ExprKind {
        let time = self.tick();

        self.uses.push(Use {
            subject,
            usage,
            time,
            is_primitive: false,
        });
        ExprKind::Pending(self.uses.len() as u32 - 1)
    }

    /// Notes that the declaration or assignment which `target` belongs to gives it a primitive.
    pub(crate) fn note_primitive(&mut self, target: Expr) {
        match target.kind {
            ExprKind::Pending(index) => self.uses[index as usize].is_primitive = true,
            ExprKind::Variable { variable, .. } => self.ast[variable].may_be_object = false,
            _ => {}
        }
    }

    /// Leaves it to resolution whether the function's `arguments` must alias its parameters.
    pub(crate) fn note_sloppy_arguments(&mut self, function: Id<Function>, uses: ArgumentsUses) {
        self.sloppy_arguments.push((function, uses));
    }

    /// A direct `eval`, which uses everything visible.
    pub(crate) fn use_everything(&mut self, call: Id<EvalCall>) {
        let time = self.tick();
        self.log(Event::Eval { call, time });
    }
}
