//! Translates hot programs to x86-64 machine code, and calls it.
//!
//! The code works in byte offsets rather than units, and keeps its state in registers:
//!
//! | Register | Holds |
//! |---|---|
//! | `rdi`, `r8` | the subject and its length |
//! | `rsi` | the position |
//! | `r9` | the program's registers |
//! | `r10`, `rbx` | the top frame and the end of the backtrack stack |
//! | `r11` | lookup tables |
//! | `r12` | the interrupt flag |
//! | `r13` | the floor of the current scan |
//! | `r14`, `r15` | the start of this attempt, and the last start that its failure rules out |
//! | `[rsp]` | the last start to try |
//! | `edx` | the symbol at the position, around forks |
//! | `rax`, `rcx` | scratch |
//!
//! A frame is two 32-bit operands and the address of the code that pops it, so failing is one
//! indirect jump. The bottom frame moves on to the next start.

mod assembler;
mod instructions;
mod membership;
mod runtime;
mod scan;
mod search;

use std::cell::{Cell, OnceCell};
use std::sync::atomic::AtomicBool;

use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};

use crate::interpreter::{Frame, Search};
use crate::program::{Inst, UNSET};
use crate::regex::Compiled;
use crate::subject::Unit;
use crate::{MatchError, Tiering};

/// Compiling pays once about this many units have been searched.
const HOT: usize = 4096;
/// What a search costs however short it is, in units.
const HEAT_OF_A_SEARCH: usize = 128;
/// Larger programs stay interpreted.
const MAX_INSTRUCTIONS: usize = 50_000;

const NO_MATCH: i32 = 0;
const MATCHED: i32 = 1;
const INTERRUPTED: i32 = 2;
const EXHAUSTED: i32 = 3;

#[repr(C)]
struct Arguments {
    text: *const u8,
    length: usize,
    first_start: usize,
    last_start: usize,
    registers: *mut u32,
    stack: *mut Frame,
    stack_end: *mut Frame,
    tables: *const u8,
    interrupt: *const AtomicBool,
}

/// The progress of one program towards machine code.
#[derive(Default)]
pub(crate) struct Tier {
    heat: Cell<usize>,
    /// `None` inside if the program is too large or the system refuses executable memory.
    code: OnceCell<Option<Code>>,
}

/// Points into the program that it was compiled from, which lies beside it and never changes.
pub(crate) struct Code {
    buffer: ExecutableBuffer,
    tables: Vec<u8>,
}

/// Counts a search, and returns the code to run it with if there is or should be any.
#[inline]
pub(crate) fn code_for<'a, U: Unit>(
    compiled: &'a Compiled,
    tiering: Tiering,
    search: &Search<'_, U>,
) -> Option<&'a Code> {
    if tiering == Tiering::InterpretOnly {
        return None;
    }
    let Tier { heat, code } = &compiled.native;
    if let Some(code) = code.get() {
        return code.as_ref();
    }
    heat.set(heat.get() + HEAT_OF_A_SEARCH + search.starts.end() - search.starts.start());
    if tiering == Tiering::WhenHot && heat.get() < HOT {
        return None;
    }
    code.get_or_init(|| Code::new(compiled, U::WIDE)).as_ref()
}

impl Code {
    fn new(compiled: &Compiled, wide: bool) -> Option<Code> {
        let size = |inst: &Inst| match *inst {
            Inst::Clear { count, .. } => count as usize,
            _ => 1,
        };
        if compiled.program.insts.iter().map(size).sum::<usize>() > MAX_INSTRUCTIONS {
            return None;
        }
        let mut assembler = assembler::Assembler::new(&compiled.program, &compiled.filter, wide);
        assembler.function();
        let (bytes, tables) = assembler.finish();
        let mut writable = MutableBuffer::new(bytes.len()).ok()?;
        writable.set_len(bytes.len());
        writable.copy_from_slice(&bytes);
        let buffer = writable.make_exec().ok()?;
        Some(Code { buffer, tables })
    }

    /// `search` must have been prepared for the program and width that this code was made from.
    #[inline]
    pub(crate) fn run<U: Unit>(
        &self,
        search: Search<'_, U>,
        group_count: usize,
    ) -> Result<bool, MatchError> {
        let stack = search.stack.as_mut_ptr_range();
        let arguments = Arguments {
            text: search.text.as_ptr().cast(),
            length: size_of_val(search.text),
            first_start: search.starts.start() * size_of::<U>(),
            last_start: search.starts.end() * size_of::<U>(),
            registers: search.registers.as_mut_ptr(),
            stack: stack.start,
            stack_end: stack.end,
            tables: self.tables.as_ptr(),
            interrupt: search.interrupt,
        };
        // SAFETY: the buffer starts with a function of this type. It reads the subject only below
        // `length` (probes rely on the starts having come from the program's own filter), checks
        // each push against `stack_end`, and uses no more registers than the program declares.
        let status = unsafe {
            let entry: extern "sysv64" fn(&Arguments) -> i32 =
                std::mem::transmute(self.buffer.as_ptr());
            entry(&arguments)
        };
        match status {
            MATCHED => {
                if U::WIDE {
                    let bounds = &mut search.registers[..group_count * 2];
                    bounds
                        .iter_mut()
                        .for_each(|bound| *bound = in_units::<U>(*bound));
                }
                Ok(true)
            }
            NO_MATCH => Ok(false),
            INTERRUPTED => Err(MatchError::Interrupted),
            _ => Err(MatchError::StackExhausted),
        }
    }
}

fn in_units<U>(bound: u32) -> u32 {
    match bound {
        UNSET => UNSET,
        bytes => bytes / size_of::<U>() as u32,
    }
}
