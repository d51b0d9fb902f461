//! The instruction set of tickscope's JavaScript engine, and the compiled form of a script.
//!
//! Everything here is free of addresses and can be serialised. The compiler writes it, the VM
//! reads it, and neither depends on the other.

#![forbid(unsafe_code)]

mod disassemble;
mod effects;
mod instruction;
mod listing;
mod liveness;
pub mod operand;
mod runtime;
mod script;
mod source_text;
mod template;
mod text;
mod verify;

pub use disassemble::{disassemble, instruction_text};
pub use instruction::{AccumulatorUse, Decoded, Instruction, Opcode, decode, instructions};
pub use listing::{Listing, Step};
pub use liveness::{Live, Liveness, LivenessWalk};
pub use operand::{CaptureIndex, ConstantIndex, Register, SlotIndex};
pub use runtime::{DefineKind, ImportPhase, RuntimeFunction, TypeName};
pub use script::{
    CompileError, CompiledScript, Compiler, Export, GlobalDeclarations, Goal, ImportName,
    ModuleBinding, ModuleInterface, ModuleRequest, ScriptHeader, SourceInput,
};
pub use source_text::SourceText;
pub use template::{
    ArgumentsMode, CaptureSource, ClosureTemplate, Constant, EvalSite, FunctionHeader, FunctionId,
    FunctionKind, FunctionTemplate, Handler, JumpTable, Position,
};
pub use text::Text;
pub use verify::{VerifyError, verify};
