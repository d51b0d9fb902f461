//! Where variables live, and entering the scopes that own them.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{CaptureIndex, CaptureSource, Register, RuntimeFunction, Step};
use tickscope_syntax::ast::{
    Expr, ExprKind, FunctionKind, Hoisted, Id, List, Scope, Variable, VariableKind,
};

use super::{Argument, Generator};

/// What holds a variable's value, or its cell if it has one.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Register),
    Capture(CaptureIndex),
}

/// A value that waits in a register while later operands are evaluated.
///
/// A variable is used where it is. Should one of those operands turn out to assign it, a copy is
/// patched in at the point where it was read.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    register: Register,
    /// The empty step to patch, and the temporary to copy to.
    reserve: Option<(usize, Register)>,
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self {
            register,
            reserve: None,
        }
    }
}

impl Generator<'_> {
    /// The register that holds the value of `expr`, if reading it takes no instruction.
    pub(super) fn plain_register(&self, expr: Expr) -> Option<Register> {
        match expr.kind {
            ExprKind::Variable {
                variable,
                checked: false,
            } if !self.ast[variable].in_cell => match self.places.get(&variable)? {
                Place::Register(register) => Some(*register),
                Place::Capture(_) => None,
            },
            _ => None,
        }
    }

    /// As [`Self::plain_register`], if assigning it takes no check either.
    pub(super) fn assignable_register(&self, expr: Expr) -> Option<Register> {
        let is_mutable = matches!(expr.kind, ExprKind::Variable { variable, .. } if self.ast[variable].kind.is_mutable());
        self.plain_register(expr).filter(|_| is_mutable)
    }

    /// The variable `expr` as it is now, if it is in a plain register.
    pub(super) fn hold(&mut self, expr: Expr) -> Option<Operand> {
        let register = self.plain_register(expr)?;
        let may_change = matches!(expr.kind, ExprKind::Variable { variable, .. } if self.ast[variable].reassigned);
        let reserve = may_change.then(|| {
            self.emit(Step::NOTHING);
            (self.code.here() - 1, self.code.temporary())
        });
        Some(Operand { register, reserve })
    }

    /// The register that has the operand's value now.
    pub(super) fn register(&mut self, operand: Operand) -> Register {
        let Operand {
            register: source,
            reserve,
        } = operand;
        match (reserve, self.last_assigned.get(&source)) {
            (Some((step, target)), Some(&assigned)) if assigned > step => {
                self.code.replace(step, Mov { source, target });
                target
            }
            _ => source,
        }
    }

    pub(super) fn note_assignment(&mut self, register: Register) {
        self.last_assigned.insert(register, self.code.here());
    }

    pub(super) fn load_variable(&mut self, id: Id<Variable>, checked: bool) {
        let variable = self.ast[id];
        let check = checked.then(|| self.name(variable.name));
        self.emit(match (self.places[&id], variable.in_cell, check) {
            (Place::Register(source), false, _) => Ldar { source },
            (Place::Register(cell), true, _) => LdaCell { cell },
            (Place::Capture(capture), false, _) => LdaCapture { capture },
            (Place::Capture(capture), true, None) => LdaCaptureCell { capture },
            (Place::Capture(capture), true, Some(name)) => {
                return self.emit(LdaCaptureCellChecked { capture, name });
            }
        });
        if let Some(name) = check {
            self.emit(CheckInitialized { name });
        }
    }

    /// Stores the accumulator without any check.
    pub(super) fn write_variable(&mut self, id: Id<Variable>) {
        match self.places.get(&id).copied() {
            None => {}
            Some(Place::Capture(capture)) => self.emit(StaCaptureCell { capture }),
            Some(Place::Register(cell)) if self.ast[id].in_cell => self.emit(StaCell { cell }),
            Some(Place::Register(target)) => {
                self.note_assignment(target);
                self.code.store(target);
            }
        }
    }

    /// SetMutableBinding.
    pub(super) fn assign_variable(&mut self, id: Id<Variable>, checked: bool) {
        if checked {
            let value = self.code.spill();
            self.load_variable(id, true);
            self.code.load(value);
        }
        match self.ast[id].kind {
            kind if kind.is_mutable() => self.write_variable(id),
            VariableKind::FunctionName if !self.function.strict => {}
            _ => self.throw_error(
                RuntimeFunction::ThrowTypeError,
                "Assignment to constant variable.",
            ),
        }
    }

    /// Makes a new binding in `register`, with the accumulator as its value.
    pub(super) fn create_binding(&mut self, id: Id<Variable>, register: Register) {
        self.emit(match self.ast[id] {
            Variable { in_cell: false, .. } => Star { target: register },
            Variable {
                reassigned: true, ..
            } => NewCell { cell: register },
            _ => NewConstCell { cell: register },
        });
    }

    pub(super) fn capture_sources(&self, variables: List<Id<Variable>>) -> Vec<CaptureSource> {
        let source = |variable| match self.places[variable] {
            Place::Register(register) => CaptureSource::Register(register),
            Place::Capture(capture) => CaptureSource::Capture(capture),
        };
        self.ast[variables].iter().map(source).collect()
    }

    /// Creates the scope's bindings. Their registers are temporaries of the caller's.
    pub(super) fn create_bindings(&mut self, scope: Id<Scope>) {
        let ast = self.ast;
        let lasts = scope == self.function.scope || Some(scope) == self.function.body_scope;
        for &id in &ast[ast[scope].variables] {
            if !ast[id].used || self.places.contains_key(&id) {
                continue;
            }
            let register = if lasts {
                self.code.lasting()
            } else {
                self.code.temporary()
            };
            self.places.insert(id, Place::Register(register));
            self.reset_binding(id, register);
        }
    }

    /// The scope's variables that have a register, with it.
    pub(super) fn registers_of(&self, scope: Id<Scope>) -> Vec<(Id<Variable>, Register)> {
        let placed = |&id| match self.places.get(&id)? {
            Place::Register(register) => Some((id, *register)),
            Place::Capture(_) => None,
        };
        self.ast[self.ast[scope].variables]
            .iter()
            .filter_map(placed)
            .collect()
    }

    /// Gives a variable a new binding, as it is when its scope starts.
    pub(super) fn reset_binding(&mut self, id: Id<Variable>, register: Register) {
        let variable = self.ast[id];
        match variable.kind {
            VariableKind::NewTarget if self.function.is_async || self.function.is_generator => {
                self.code.load_undefined()
            }
            VariableKind::NewTarget => self.emit(LdaNewTarget {}),
            VariableKind::Callee | VariableKind::FunctionName => self.emit(LdaCallee {}),
            VariableKind::EvalObject => self.runtime(RuntimeFunction::NewVariableObject, &[]),
            VariableKind::PrivateSymbol => self.runtime(
                RuntimeFunction::NewPrivateName,
                &[Argument::Name(variable.name)],
            ),
            _ if variable.needs_hole => self.emit(LdaUninitialized {}),
            kind if kind == VariableKind::Var || variable.in_cell => self.code.load_undefined(),
            _ => return,
        }
        self.create_binding(id, register);
    }

    /// Creates the functions that the scope declares, but for those that nothing uses.
    pub(super) fn hoist(&mut self, scope: Id<Scope>) {
        let ast = self.ast;
        for &Hoisted { target, value } in &ast[ast[scope].hoisted] {
            self.scoped(|this| match target.kind {
                ExprKind::Variable { variable, .. } if !this.places.contains_key(&variable) => {}
                ExprKind::Variable { variable, .. } => {
                    this.expression(value);
                    this.write_variable(variable);
                }
                ExprKind::Global(name) => {
                    let deletable = Argument::Boolean(this.function.kind == FunctionKind::Eval);
                    this.runtime(
                        RuntimeFunction::InitializeGlobalFunction,
                        &[Argument::Name(name), Argument::Expression(value), deletable],
                    );
                }
                _ => this.assign(target, value, target.position),
            });
        }
    }

    pub(super) fn enter_scope(&mut self, scope: Id<Scope>) {
        self.create_bindings(scope);
        self.hoist(scope);
    }
}
