//! The start and the end of a function, and closures.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{
    ArgumentsMode, CaptureIndex, ClosureTemplate, Constant, Register, RuntimeFunction,
};
use tickscope_syntax::ast::{
    Arguments, Ast, Binding, Expr, ExprKind, Function, FunctionKind, Id, Variable, VariableKind,
};

use super::variable::Place;
use super::{Argument, Generator, has_spread};
use crate::builder::{SLOT, When};
use crate::header::function_header;

const FIRST_PARAMETER: Register = Register::THIS.plus(1);

pub(super) fn parameter_count(ast: &Ast, function: &Function) -> u32 {
    let parameters = &ast[function.parameters];
    match function.kind {
        FunctionKind::Module => 1,
        _ => parameters.len() as u32 - u32::from(has_spread(parameters)),
    }
}

impl Generator<'_> {
    pub(super) fn closure(&mut self, id: Id<Function>) {
        let template = ClosureTemplate {
            header: function_header(self.ast, id),
            captures: self.capture_sources(self.ast[id].captures),
        };
        let closure = self.code.constant(Constant::Closure(Box::new(template)));
        self.emit(CreateClosure { closure });
    }

    /// Emits the whole function.
    pub(super) fn function_body(&mut self) -> ArgumentsMode {
        let function = self.function;
        let captures = self.ast[function.captures].iter().zip(0..);
        self.places.extend(
            captures.map(|(&variable, index)| (variable, Place::Capture(CaptureIndex(index)))),
        );
        if self.is_async_function() {
            self.emit(StartAsync {});
            self.code.handler = Some(self.code.label());
        }
        let mode = self.prologue();
        if function.is_generator {
            self.emit(StartGenerator {});
        }
        self.statements(function.body);
        self.code.position = function.end.saturating_sub(1).max(function.start);
        match self.completion {
            Some(completion) => self.code.load(completion),
            None => self.code.load_undefined(),
        }
        self.return_from_frame(true);
        if let Some(label) = self.plain_return {
            self.code.bind(label);
            self.emit(Return {});
        }
        if let Some(rejection) = self.code.handler.take() {
            self.code.bind(rejection);
            self.emit(AsyncReject {});
        }
        mode
    }

    fn is_async_function(&self) -> bool {
        self.function.is_async && !self.function.is_generator
    }

    /// Returns the accumulator, once everything has been cleaned up.
    pub(super) fn return_from_frame(&mut self, is_undefined: bool) {
        self.with_handler(None, |this| match this.function.kind {
            _ if this.is_async_function() => this.emit(AsyncResolve {}),
            FunctionKind::DerivedConstructor => {
                this.scoped(|this| this.derived_return(is_undefined))
            }
            _ => this.emit(Return {}),
        });
    }

    fn derived_return(&mut self, is_undefined: bool) {
        let (pair, done) = (self.code.temporaries(2), self.code.label());
        if !is_undefined {
            self.code.store(pair);
        }
        if let Some(this) = self.own_variable(VariableKind::DerivedThis) {
            self.load_variable(this, false);
        }
        if is_undefined {
            self.emit(JumpIfObject {
                offset: done.operand(),
            });
        }
        self.code.store(pair.plus(1));
        if is_undefined {
            self.code.load_undefined();
            self.code.store(pair);
        }
        self.runtime_with_list(RuntimeFunction::DerivedResult, pair, 2);
        self.code.bind(done);
        self.emit(Return {});
    }

    fn own_variable(&self, kind: VariableKind) -> Option<Id<Variable>> {
        let variables = &self.ast[self.ast[self.function.scope].variables];
        variables
            .iter()
            .copied()
            .find(|&variable| self.ast[variable].kind == kind)
    }

    /// FunctionDeclarationInstantiation, and its like for scripts, modules and `eval`.
    fn prologue(&mut self) -> ArgumentsMode {
        let function = self.function;
        let parameters = &self.ast[function.parameters];
        let (mode, arguments) = match function.arguments {
            Arguments::Unmapped(variable) => (ArgumentsMode::Strict, Some(variable)),
            Arguments::Unaliased(variable) | Arguments::Mapped(variable) => {
                (ArgumentsMode::Sloppy, Some(variable))
            }
            Arguments::None
                if has_spread(parameters)
                    || function.kind == FunctionKind::ForwardingConstructor =>
            {
                (ArgumentsMode::Rest, None)
            }
            Arguments::None => (ArgumentsMode::Unused, None),
        };
        let rest = (mode != ArgumentsMode::Unused).then(|| self.code.spill());
        self.place_this();
        self.place_parameters(parameters);
        self.create_bindings(function.scope);
        if let (Some(variable), Some(object)) = (arguments, rest) {
            self.bind_arguments(variable, object, parameters);
        }
        if let Some((this, initializer)) = function.initializer {
            self.initialize_fields(self.ast[initializer], self.ast[this]);
        }
        if let Some(body_scope) = function.body_scope {
            self.bind_parameters(parameters, rest);
            self.create_bindings(body_scope);
        }
        self.declare_in_eval_object();
        match (function.kind, rest) {
            (FunctionKind::Module, _) => self.module_prologue(),
            (FunctionKind::ForwardingConstructor, Some(arguments)) => {
                self.forward_to_super(arguments)
            }
            _ => self.hoist(function.block().scope),
        }
        if matches!(function.kind, FunctionKind::Script | FunctionKind::Eval) {
            self.code.load_undefined();
            self.completion = Some(self.code.spill());
        }
        mode
    }

    fn place_this(&mut self) {
        let Some(this) = self.own_variable(VariableKind::This) else {
            return;
        };
        self.places.insert(this, Place::Register(Register::THIS));
        if !self.function.strict {
            self.emit(CoerceThis {
                this: Register::THIS,
            });
        }
    }

    /// Lets parameters stay in the registers that they arrive in, where that is possible.
    fn place_parameters(&mut self, parameters: &[Expr]) {
        let is_simple = self.function.body_scope.is_none();
        // Backward, because the last of two parameters with one name wins.
        for (index, &parameter) in parameters.iter().enumerate().rev() {
            let target = match parameter.kind {
                ExprKind::Default { target, .. } => self.ast[target],
                _ => parameter,
            };
            let ExprKind::Variable { variable, .. } = target.kind else {
                continue;
            };
            let Variable {
                in_cell,
                needs_hole,
                ..
            } = self.ast[variable];
            if self.places.contains_key(&variable) || needs_hole || in_cell && !is_simple {
                continue;
            }
            let register = FIRST_PARAMETER.plus(index as u32);
            self.places.insert(variable, Place::Register(register));
            if in_cell {
                self.code.load(register);
                self.create_binding(variable, register);
            }
        }
    }

    /// Leaves the rest parameter's array, if there is one, in `object`.
    fn bind_arguments(&mut self, variable: Id<Variable>, object: Register, parameters: &[Expr]) {
        self.code.load(object);
        self.write_variable(variable);
        if has_spread(parameters) {
            let first = Argument::Integer(parameters.len() as i32 - 1);
            self.runtime(
                RuntimeFunction::RestFromArguments,
                &[Argument::Register(object), first],
            );
            self.code.store(object);
        }
        if !matches!(self.function.arguments, Arguments::Mapped(_)) {
            return;
        }
        let mut arguments = vec![Argument::Register(object)];
        for (parameter, index) in parameters.iter().zip(0..) {
            let register = FIRST_PARAMETER.plus(index);
            let is_bound = matches!(parameter.kind, ExprKind::Variable { variable, .. }
                if matches!(self.places[&variable], Place::Register(place) if place == register));
            let unmapped = Argument::Expression(Expr {
                kind: ExprKind::Undefined,
                ..*parameter
            });
            arguments.push(if is_bound {
                Argument::Register(register)
            } else {
                unmapped
            });
        }
        self.runtime(RuntimeFunction::MapArguments, &arguments);
    }

    fn bind_parameters(&mut self, parameters: &[Expr], rest: Option<Register>) {
        for (&parameter, index) in parameters.iter().zip(0..) {
            let (target, source) = match (parameter.kind, rest) {
                (ExprKind::Spread(target), Some(rest)) => (self.ast[target], rest),
                _ => (parameter, FIRST_PARAMETER.plus(index)),
            };
            self.code.position = parameter.position;
            self.scoped(|this| {
                this.bind_element(target, Binding::Initialize, |this| this.code.load(source))
            });
        }
    }

    /// The linker calls a module with `true` to have its functions and variables initialised.
    fn module_prologue(&mut self) {
        let evaluate = self.code.label();
        self.code.load(FIRST_PARAMETER);
        self.code.jump_if(When::Falsy, evaluate);
        self.code.load_undefined();
        let ast = self.ast;
        for &variable in &ast[self.function.captures] {
            if ast[variable].kind == VariableKind::Var {
                self.write_variable(variable);
            }
        }
        self.hoist(self.function.scope);
        self.code.load_undefined();
        self.return_from_frame(true);
        self.code.bind(evaluate);
    }

    /// Calls a class's field initialiser on `this`.
    pub(super) fn initialize_fields(&mut self, initializer: Expr, this: Expr) {
        self.scoped(|generator| {
            let (callee, receiver) = (generator.operand(initializer), generator.operand(this));
            let (callee, receiver) = (generator.register(callee), generator.register(receiver));
            generator.emit(CallMethod0 {
                callee,
                receiver,
                slot: SLOT,
            });
        });
    }
}
