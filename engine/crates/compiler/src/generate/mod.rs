//! Walks one function's tree and emits its instructions.
//!
//! An expression leaves its value in the accumulator. Temporaries are released when the
//! expression or statement that took them ends.

mod call;
mod class;
mod condition;
mod control;
mod coroutine;
mod dynamic;
mod expression;
mod function;
mod literal;
mod loops;
mod operator;
mod pattern;
mod reference;
mod statement;
mod switch;
mod variable;

use rustc_hash::FxHashMap;
use tickscope_bytecode::{
    Constant, ConstantIndex, Instruction, Register, RuntimeFunction, SlotIndex,
};
use tickscope_syntax::ast::{Ast, Expr, ExprKind, Function, Id, Name, Variable};

use crate::builder::{Builder, Draft, Label};
use crate::header::text;
use control::Control;
use variable::Place;

struct Generator<'a> {
    ast: &'a Ast,
    function: &'a Function,
    code: Builder,
    /// Variables that nothing uses have no place.
    places: FxHashMap<Id<Variable>, Place>,
    /// For each variable's register, the step that assigned it last.
    last_assigned: FxHashMap<Register, usize>,
    names: FxHashMap<Name, ConstantIndex>,
    /// What lies between here and the end of the function, outermost first.
    controls: Vec<Control>,
    /// Where the innermost optional chain goes when an operand is nullish.
    chain_exit: Option<Label>,
    /// The completion value of a script or `eval`.
    completion: Option<Register>,
    /// Returns the accumulator, for the `yield`s that have nothing to clean up.
    plain_return: Option<Label>,
    has_called_super: bool,
}

/// `None` if the function needs more registers than a frame can have.
pub(crate) fn generate(ast: &Ast, id: Id<Function>) -> Option<Draft> {
    let function = &ast[id];
    let mut generator = Generator {
        ast,
        function,
        code: Builder::new(function::parameter_count(ast, function), function.start),
        places: FxHashMap::default(),
        last_assigned: FxHashMap::default(),
        names: FxHashMap::default(),
        controls: Vec::new(),
        chain_exit: None,
        completion: None,
        plain_return: None,
        has_called_super: false,
    };
    let arguments = generator.function_body();
    generator.code.finish(arguments)
}

/// An argument of a runtime call.
#[derive(Clone, Copy)]
enum Argument {
    Accumulator,
    Register(Register),
    Name(Name),
    Integer(i32),
    Boolean(bool),
    Expression(Expr),
}

impl Generator<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.code.emit(instruction);
    }

    fn emit_at(&mut self, position: u32, instruction: Instruction) {
        self.code.position = position;
        self.code.emit(instruction);
    }

    /// Runs `generate`, then releases the temporaries that it took.
    fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.code.mark();
        let result = generate(self);
        self.code.release(mark);
        result
    }

    /// Runs `generate` with its exceptions going to `handler`.
    fn with_handler<T>(
        &mut self,
        handler: Option<Label>,
        generate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.code.handler, handler);
        let result = generate(self);
        self.code.handler = outer;
        result
    }

    fn name(&mut self, name: Name) -> ConstantIndex {
        *self
            .names
            .entry(name)
            .or_insert_with(|| self.code.constant(Constant::String(text(self.ast, name))))
    }

    fn named_slot(&mut self, name: Name) -> SlotIndex {
        SlotIndex(self.name(name).0)
    }

    fn load_name(&mut self, name: Name) {
        let constant = self.name(name);
        self.emit(Instruction::LdaConstant { constant });
    }

    fn load_constant(&mut self, constant: Constant) {
        let constant = self.code.constant(constant);
        self.emit(Instruction::LdaConstant { constant });
    }

    /// Loads a property that the spec names, such as `next`.
    fn get_property(&mut self, object: Register, name: &str) {
        let slot = SlotIndex(self.code.constant(Constant::String(name.into())).0);
        self.emit(Instruction::GetNamed { object, slot });
    }

    /// At most one argument is the accumulator.
    fn runtime(&mut self, function: RuntimeFunction, arguments: &[Argument]) {
        if let [Argument::Register(only)] = *arguments {
            return self.runtime_with_list(function, only, 1);
        }
        let position = self.code.position;
        self.scoped(|this| {
            let first = this.code.temporaries(arguments.len());
            if let Some(index) = arguments
                .iter()
                .position(|it| matches!(it, Argument::Accumulator))
            {
                this.code.store(first.plus(index as u32));
            }
            for (&argument, index) in arguments.iter().zip(0..) {
                match argument {
                    Argument::Accumulator => continue,
                    Argument::Register(source) => this.code.load(source),
                    Argument::Name(name) => this.load_name(name),
                    Argument::Integer(value) => this.code.load_integer(value),
                    Argument::Boolean(value) => this.code.load_boolean(value),
                    Argument::Expression(value) => this.expression(value),
                }
                this.code.store(first.plus(index));
            }
            this.code.position = position;
            this.runtime_with_list(function, first, arguments.len());
        });
    }

    fn runtime_with_list(&mut self, function: RuntimeFunction, arguments: Register, count: usize) {
        self.emit(Instruction::CallRuntime {
            function: function as u8,
            arguments,
            count: count as u32,
        });
    }

    /// `thrower` is `ThrowTypeError` or `ThrowReferenceError`.
    fn throw_error(&mut self, thrower: RuntimeFunction, message: &str) {
        self.load_constant(Constant::String(message.into()));
        self.runtime(thrower, &[Argument::Accumulator]);
    }
}

fn has_spread(items: &[Expr]) -> bool {
    items
        .iter()
        .any(|item| matches!(item.kind, ExprKind::Spread(_)))
}
