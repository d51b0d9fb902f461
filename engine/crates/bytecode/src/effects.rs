//! What an instruction does to registers and to the flow of control.

use crate::operand::OperandKind;
use crate::{CaptureSource, Constant, Instruction, Opcode, Register};

impl Opcode {
    /// Whether the next instruction can run after this one.
    pub const fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::Jump
                | Self::JumpLoop
                | Self::Return
                | Self::Throw
                | Self::AsyncResolve
                | Self::AsyncReject
        )
    }

    /// Whether its only effect is to write a register or the accumulator.
    pub const fn is_pure(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Ldar | Star
                | Mov
                | LdaSmi
                | LdaInt
                | LdaConstant
                | LdaUndefined
                | LdaNull
                | LdaTrue
                | LdaFalse
                | LdaUninitialized
                | LdaCallee
                | LdaNewTarget
                | LdaCell
                | LdaCapture
                | LdaCaptureCell
                | NewCell
                | NewConstCell
                | LogicalNot
                | TypeOf
                | TestTypeOf
                | TestUndefined
                | TestNull
                | TestNullish
        )
    }

    /// Whether it may send an exception to a handler.
    pub const fn can_throw(self) -> bool {
        use Opcode::*;
        let is_jump = self as u8 >= Jump as u8 && self as u8 <= Switch as u8;
        !(self.is_pure() || is_jump || matches!(self, Wide | StaCell | StaCaptureCell | Return))
    }
}

impl Instruction {
    /// Its `Jump` operand, if it has one.
    pub fn jump(mut self) -> Option<i32> {
        self.jump_mut().copied()
    }

    pub fn jump_mut(&mut self) -> Option<&mut i32> {
        use Instruction::*;
        match self {
            Jump { offset }
            | JumpLoop { offset }
            | JumpIfTrue { offset }
            | JumpIfFalse { offset }
            | JumpIfUndefined { offset }
            | JumpIfNotUndefined { offset }
            | JumpIfNull { offset }
            | JumpIfNotNull { offset }
            | JumpIfNullish { offset }
            | JumpIfNotNullish { offset }
            | JumpIfObject { offset }
            | IteratorStep { done: offset, .. }
            | ForInNext { done: offset, .. }
            | Yield { on_return: offset } => Some(offset),
            _ => None,
        }
    }

    /// Calls `visit` with each register that it writes.
    pub fn for_each_write(mut self, mut visit: impl FnMut(Register)) {
        self.visit_operands(|kind, &mut raw| {
            let count = match kind {
                OperandKind::Out | OperandKind::InOut => 1,
                OperandKind::OutPair | OperandKind::InOutPair => 2,
                _ => 0,
            };
            (0..count).for_each(|index| visit(Register(raw as u32 + index)));
        });
    }

    /// Calls `visit` with each register that it reads. That includes what a closure captures, and
    /// for `Return` the `this` that a constructor falls back on.
    pub fn for_each_read(mut self, constants: &[Constant], mut visit: impl FnMut(Register)) {
        match self {
            Self::Return {} => visit(Register::THIS),
            Self::CreateClosure { closure: index } | Self::CreateEvalClosure { site: index } => {
                for capture in constants[index.index()].captures() {
                    if let CaptureSource::Register(register) = capture {
                        visit(*register);
                    }
                }
            }
            _ => {}
        }
        let mut list = None;
        self.visit_operands(|kind, &mut raw| {
            let raw = raw as u32;
            let read = match kind {
                OperandKind::In | OperandKind::InOut => raw..raw + 1,
                OperandKind::InPair | OperandKind::InOutPair => raw..raw + 2,
                OperandKind::Count => list.map_or(0..0, |first| first..first + raw),
                OperandKind::List => {
                    list = Some(raw);
                    0..0
                }
                _ => 0..0,
            };
            read.for_each(|register| visit(Register(register)));
        });
    }
}

impl Constant {
    /// What a closure or an `eval` site captures.
    pub fn captures(&self) -> &[CaptureSource] {
        match self {
            Self::Closure(closure) => &closure.captures,
            Self::EvalSite(site) => &site.captures,
            _ => &[],
        }
    }
}
