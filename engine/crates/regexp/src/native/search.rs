//! The function around the program: entry, the loop over starts, and the exits.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::assembler::{Assembler, Label, emit};
use super::membership::Operand;
use super::{Arguments, EXHAUSTED, INTERRUPTED, MATCHED, NO_MATCH};
use crate::guard::{Guard, WIDE};
use crate::start::Probe;

/// A probe with no more units than this can be applied to 16 bytes at a time.
const MAX_VECTOR_UNITS: u32 = 5;

macro_rules! argument {
    ($field:ident) => {
        offset_of!(Arguments, $field) as i32
    };
}

impl Assembler<'_> {
    pub(super) fn function(&mut self) {
        let (search, no_match) = (self.label(), self.label());
        let next_start = self.fail;
        // Five pushes and two more words keep the native stack aligned for calls.
        emit!(self
            ; push rbx
            ; push r12
            ; push r13
            ; push r14
            ; push r15
            ; sub rsp, 16
            ; mov rax, [rdi + argument!(last_start)]
            ; mov [rsp], rax
            ; mov rsi, [rdi + argument!(first_start)]
            ; mov r8, [rdi + argument!(length)]
            ; mov r9, [rdi + argument!(registers)]
            ; mov r10, [rdi + argument!(stack)]
            ; mov r11, [rdi + argument!(tables)]
            ; mov rbx, [rdi + argument!(stack_end)]
            ; mov r12, [rdi + argument!(interrupt)]
            ; mov rdi, [rdi + argument!(text)]
            ; lea rax, [=>next_start]
            ; mov [r10 + 8], rax
            ; =>search
            ; cmp rsi, [rsp]
            ; ja =>no_match
        );
        let filter = self.filter;
        if !filter.probes.is_empty() {
            let skip = self.cold(move |assembler| assembler.skip_starts(search, no_match));
            for probe in &filter.probes {
                self.probe(probe, skip);
            }
        }
        emit!(self
            ; mov r14, rsi
            ; mov r15, rsi
        );
        self.instructions();
        self.exits(no_match);
        self.bind(next_start);
        self.poll();
        emit!(self
            ; lea rsi, [r15 + self.width]
            ; jmp =>search
            ; =>self.restore
            ; mov eax, [r10]
            ; mov ecx, [r10 + 4]
            ; mov [r9 + rax], ecx
            ; sub r10, 16
            ; jmp QWORD [r10 + 8]
            ; =>self.backtrack
            ; jmp QWORD [r10 + 8]
        );
    }

    fn exits(&mut self, no_match: Label) {
        let leave = self.label();
        emit!(self
            ; =>self.matched
            ; mov [r9], r14d
            ; mov [r9 + 4], esi
            ; mov eax, MATCHED
            ; =>leave
            ; add rsp, 16
            ; pop r15
            ; pop r14
            ; pop r13
            ; pop r12
            ; pop rbx
            ; ret
        );
        for (label, status) in [
            (no_match, NO_MATCH),
            (self.interrupted, INTERRUPTED),
            (self.exhausted, EXHAUSTED),
        ] {
            emit!(self
                ; =>label
                ; mov eax, status
                ; jmp =>leave
            );
        }
    }

    fn probe(&mut self, probe: &Probe, miss: Label) {
        self.load_unit(probe.offset as i32 * self.width);
        let passed = self.label();
        if self.wide {
            let wide = if probe.guard.has(WIDE) { passed } else { miss };
            emit!(self
                ; cmp eax, WIDE as i32
                ; jae =>wide
            );
        }
        self.test_guard(Operand::Eax, probe.guard, Guard::ANY.latin1(), miss);
        self.bind(passed);
    }

    /// Moves from a start that failed a probe to the next one that is worth probing in full.
    fn skip_starts(&mut self, search: Label, no_match: Label) {
        let probes = &self.filter.probes;
        let is_sparse = |p: &&Probe| !p.guard.has(WIDE) && p.guard.count() <= MAX_VECTOR_UNITS;
        let sparse: Vec<_> = probes.iter().filter(is_sparse).take(2).collect();
        let again = self.label();
        if sparse.is_empty() {
            emit!(self
                ; =>again
                ; add rsi, self.width
                ; cmp rsi, [rsp]
                ; ja =>no_match
            );
            for probe in probes {
                self.probe(probe, again);
            }
            return self.jump(search);
        }
        // Every lane is a candidate, so every lane's probes lie inside the subject.
        emit!(self
            ; add rsi, self.width
            ; =>again
            ; lea rax, [rsi + (16 - self.width)]
            ; cmp rax, [rsp]
            ; ja =>search
        );
        for (index, probe) in sparse.into_iter().enumerate() {
            let units: Vec<_> = probe.guard.symbols().collect();
            self.compare_lanes(probe.offset as i32 * self.width, &units);
            match index {
                0 => emit!(self; movdqa xmm3, xmm1),
                _ => emit!(self; pand xmm1, xmm3),
            }
        }
        self.advance_to_lane(again);
        self.jump(search);
    }
}
