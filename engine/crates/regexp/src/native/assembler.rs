//! The state of one translation, and the pieces that every part of it uses.

use std::collections::HashMap;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use crate::guard::{END, Guard};
use crate::program::{Program, Register};
use crate::start::StartFilter;

macro_rules! emit {
    ($assembler:expr; $($code:tt)*) => {{
        let ops = &mut $assembler.ops;
        dynasmrt::dynasm!(ops; .arch x64; $($code)*)
    }};
}
pub(super) use emit;

pub(super) type Label = DynamicLabel;

type ColdPath<'a> = Box<dyn FnOnce(&mut Assembler<'a>) + 'a>;

/// Where a guard is kept: one bit in each byte of a table that is indexed by symbol.
#[derive(Clone, Copy)]
pub(super) struct TableBit {
    pub(super) offset: i32,
    pub(super) mask: u8,
}

pub(super) struct Assembler<'a> {
    pub(super) ops: VecAssembler<X64Relocation>,
    pub(super) program: &'a Program,
    pub(super) filter: &'a StartFilter,
    pub(super) wide: bool,
    /// Bytes in a unit.
    pub(super) width: i32,
    /// Where failures go: straight to the next start until a frame may have been pushed, and to
    /// `backtrack` from then on.
    pub(super) fail: Label,
    pub(super) backtrack: Label,
    pub(super) restore: Label,
    pub(super) interrupted: Label,
    pub(super) exhausted: Label,
    pub(super) matched: Label,
    cold_paths: Vec<ColdPath<'a>>,
    tables: Vec<u8>,
    table_bits: HashMap<Guard, TableBit>,
    /// The latest table, with a mask of zero once it is full.
    free_bit: TableBit,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(program: &'a Program, filter: &'a StartFilter, wide: bool) -> Self {
        let mut ops = VecAssembler::new(0);
        Assembler {
            fail: ops.new_dynamic_label(),
            backtrack: ops.new_dynamic_label(),
            restore: ops.new_dynamic_label(),
            interrupted: ops.new_dynamic_label(),
            exhausted: ops.new_dynamic_label(),
            matched: ops.new_dynamic_label(),
            ops,
            program,
            filter,
            wide,
            width: if wide { 2 } else { 1 },
            cold_paths: Vec::new(),
            tables: Vec::new(),
            table_bits: HashMap::new(),
            free_bit: TableBit { offset: 0, mask: 0 },
        }
    }

    /// The position-independent code, and its tables.
    pub(super) fn finish(mut self) -> (Vec<u8>, Vec<u8>) {
        while let Some(path) = self.cold_paths.pop() {
            path(&mut self);
        }
        let code = self.ops.finalize().expect("every label is bound");
        (code, self.tables)
    }

    pub(super) fn label(&mut self) -> Label {
        self.ops.new_dynamic_label()
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.ops.dynamic_label(label);
    }

    pub(super) fn jump(&mut self, target: Label) {
        emit!(self; jmp =>target);
    }

    /// Emits `path` after the main line, and returns its label.
    pub(super) fn cold(&mut self, path: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.label();
        self.cold_paths.push(Box::new(move |assembler| {
            assembler.bind(label);
            path(assembler);
        }));
        label
    }

    pub(super) fn table_bit(&mut self, guard: Guard) -> TableBit {
        *self.table_bits.entry(guard).or_insert_with(|| {
            if self.free_bit.mask == 0 {
                let offset = self.tables.len() as i32;
                self.tables.extend([0; END as usize + 1]);
                self.free_bit = TableBit { offset, mask: 1 };
            }
            let bit = self.free_bit;
            self.free_bit.mask <<= 1;
            for symbol in guard.symbols() {
                self.tables[bit.offset as usize + symbol as usize] |= bit.mask;
            }
            bit
        })
    }

    /// The table offset of a vector with `unit` in every lane.
    pub(super) fn splat(&mut self, unit: u32) -> i32 {
        let offset = self.tables.len() as i32;
        let lane = &unit.to_le_bytes()[..self.width as usize];
        self.tables.extend(lane.iter().cycle().take(16));
        offset
    }

    /// Loads into `eax` the unit that lies `offset` bytes from the position.
    pub(super) fn load_unit(&mut self, offset: i32) {
        if self.wide {
            emit!(self; movzx eax, WORD [rdi + rsi + offset]);
        } else {
            emit!(self; movzx eax, BYTE [rdi + rsi + offset]);
        }
    }

    pub(super) fn poll(&mut self) {
        emit!(self
            ; cmp BYTE [r12], 0
            ; jne =>self.interrupted
        );
    }

    /// Pushes a frame that `handler` will pop. The caller fills in its operands.
    pub(super) fn push_frame(&mut self, handler: Label) {
        self.fail = self.backtrack;
        emit!(self
            ; add r10, 16
            ; cmp r10, rbx
            ; jae =>self.exhausted
            ; lea rax, [=>handler]
            ; mov [r10 + 8], rax
        );
    }

    /// Pushes the choice of resuming at `target` with the current position.
    pub(super) fn push_choice(&mut self, target: Label) {
        let handler = self.cold(move |assembler| {
            emit!(assembler
                ; mov esi, [r10]
                ; sub r10, 16
            );
            assembler.poll();
            assembler.jump(target);
        });
        self.push_frame(handler);
        emit!(self; mov [r10], esi);
    }

    /// Pushes a frame that gives `register` its current value back.
    pub(super) fn push_restore(&mut self, register: Register) {
        self.push_frame(self.restore);
        emit!(self
            ; mov eax, [r9 + slot(register)]
            ; mov DWORD [r10], slot(register)
            ; mov [r10 + 4], eax
        );
    }

    /// Calls `function` after `arguments` has loaded them. Only `rax` and vectors are changed.
    pub(super) fn call(&mut self, function: *const (), arguments: impl FnOnce(&mut Self)) {
        emit!(self
            ; push rdi
            ; push rsi
            ; push rdx
            ; push rcx
            ; push r8
            ; push r9
            ; push r10
            ; push r11
        );
        arguments(self);
        emit!(self
            ; mov rax, QWORD function as i64
            ; call rax
            ; pop r11
            ; pop r10
            ; pop r9
            ; pop r8
            ; pop rcx
            ; pop rdx
            ; pop rsi
            ; pop rdi
        );
    }
}

/// The byte offset of a program register.
pub(super) fn slot(register: Register) -> i32 {
    register as i32 * 4
}
