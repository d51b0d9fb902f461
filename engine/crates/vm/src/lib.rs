//! The core of tickscope's JavaScript engine: heap, objects, inline caches and interpreter.
//!
//! It has no parser, no standard library and no access to the outside world; an embedder supplies
//! a [`Compiler`](tickscope_bytecode::Compiler) and the [`Family`]s of built-ins. Read [`heap`]
//! first for the rules that all code which holds a JavaScript value must keep.

mod arithmetic;
mod bigint;
mod code_site;
mod compare;
pub mod convert;
mod coroutine;
mod describe;
mod error;
mod for_in;
mod frame;
mod function;
mod gc;
mod global;
pub mod heap;
pub mod ic;
pub mod interpreter;
mod intrinsic;
mod iterator;
mod key;
mod literal;
mod module;
mod object;
mod observe;
mod promise;
mod realm;
mod runtime;
mod script;
mod shared;
pub mod snapshot;
mod string;
mod tiering;
mod value;
mod vm;
pub mod watch;

#[doc(hidden)]
pub use pastey::paste;

pub use arithmetic::{Operator, UnaryOperator, exponentiate, remainder};
pub use bigint::BigInt;
pub use code_site::CodeSite;
pub use compare::Relation;
pub use convert::{MAX_SAFE_INTEGER, Prefer};
pub use coroutine::{Coroutine, CoroutineState, Resumption};
pub use error::{ErrorObject, ErrorObjectFields, JsResult, Termination, Thrown};
pub use for_in::ForInState;
pub use frame::{Frame, StackFrame};
pub use function::*;
pub use heap::{CellKind, GcStress, HeapType, List, Root};
pub use intrinsic::Intrinsic;
pub use iterator::{AsyncFromSyncIterator, IteratorRecord};
pub use key::{IntoKey, Key, Name, Symbol, SymbolKind, WellKnown};
pub use module::{Module, ModuleLoader};
pub use object::*;
pub use observe::Sampler;
pub use promise::{Capability, Promise, PromiseState};
pub use realm::{Family, Realm};
pub use script::{Script, ScriptData};
pub use shared::{InterruptHandle, Shared};
pub use string::{JsString, StringBuilder, Units};
pub use tiering::Optimizer;
pub use value::{Unpacked, Value};
pub use vm::{Options, Vm};
