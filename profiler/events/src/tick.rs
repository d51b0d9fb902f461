//! Samples of the stack.

use serde::{Deserialize, Serialize};

use crate::Address;

/// One sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub state: VmState,
    /// Innermost first. The first is the interrupted instruction. In machine code the others are
    /// return addresses, which lie just past their call; in bytecode they lie within the call.
    pub frames: Vec<Address>,
    /// The outer end of the stack is missing.
    pub truncated: bool,
    /// The word on top of the stack. If the first frame is in code that builds no frame, such as
    /// an IC or a bytecode handler, this may be its caller's return address. It may be garbage.
    pub top_of_stack: Option<Address>,
    /// The entry of the embedder's callback that is running, between the first two frames.
    pub callback: Option<Address>,
}

/// What the engine was doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum VmState {
    #[default]
    JavaScript,
    Gc,
    Parser,
    BytecodeCompiler,
    /// Compiling to machine code.
    Compiler,
    /// In the engine, for some other reason.
    Other,
    /// In the embedder's native code.
    External,
    /// Blocked in a call, off the CPU: `execSync`, `Atomics.wait`, a slow read.
    Waiting,
    /// The event loop has nothing to do.
    Idle,
    /// Reporting events: the cost of being profiled.
    Logging,
}

impl VmState {
    /// Every state, indexed by `state as usize`.
    pub const ALL: [Self; 10] = [
        Self::JavaScript,
        Self::Gc,
        Self::Parser,
        Self::BytecodeCompiler,
        Self::Compiler,
        Self::Other,
        Self::External,
        Self::Waiting,
        Self::Idle,
        Self::Logging,
    ];

    /// Whether a tick in this state stands for CPU time.
    pub fn is_on_cpu(self) -> bool {
        !matches!(self, Self::Waiting | Self::Idle)
    }
}
