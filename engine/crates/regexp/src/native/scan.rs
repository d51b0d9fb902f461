//! Loops over one character class.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::assembler::{Assembler, Label, emit};
use super::membership::Operand;
use crate::ast::UNBOUNDED;
use crate::guard::Guard;
use crate::program::Class;

/// A class that excludes no more units than this is scanned 16 bytes at a time.
const MAX_STOP_UNITS: usize = 4;

impl<'a> Assembler<'a> {
    /// No subject is long enough to tell a larger count from this one.
    fn bytes(&self, units: u32) -> i32 {
        units.min((1 << 30) - 1) as i32 * self.width
    }

    /// Consumes up to `max` units of `class`, leaving in `r13` where `min` of them end.
    pub(super) fn scan(&mut self, class: &'a Class, min: u32, max: u32) {
        let (next_unit, done) = (self.label(), self.label());
        let (min, max_bytes) = (self.bytes(min), self.bytes(max));
        emit!(self; lea r13, [rsi + min]);
        if max == UNBOUNDED {
            emit!(self; mov rdx, r8);
            self.scan_vectors(class, done);
        } else {
            emit!(self
                ; lea rdx, [rsi + max_bytes]
                ; cmp rdx, r8
                ; cmova rdx, r8
            );
        }
        emit!(self
            ; cmp rsi, rdx
            ; jae =>done
            ; =>next_unit
        );
        self.load_unit(0);
        self.test_class(class, done);
        emit!(self
            ; add rsi, self.width
            ; cmp rsi, rdx
            ; jb =>next_unit
            ; =>done
        );
    }

    /// Jumps to `done` at the first unit outside `class`, or falls through near the end.
    fn scan_vectors(&mut self, class: &Class, done: Label) {
        let last_unit = if self.wide { 0xFFFF } else { 0xFF };
        let outside = class.set.complement().clip(0, last_unit);
        let stops: Vec<_> = outside.iter().take(MAX_STOP_UNITS + 1).collect();
        if stops.is_empty() {
            emit!(self; mov rsi, r8);
        } else if stops.len() <= MAX_STOP_UNITS {
            let (again, tail) = (self.label(), self.label());
            emit!(self
                ; =>again
                ; lea rax, [rsi + 16]
                ; cmp rax, r8
                ; ja =>tail
            );
            self.compare_lanes(0, &stops);
            self.advance_to_lane(again);
            self.jump(done);
            self.bind(tail);
        }
    }

    /// Steps back from the end of a scan to where `follow` holds, and offers to step back further.
    pub(super) fn retreat(&mut self, follow: Guard) {
        let (retry, onward) = (self.label(), self.label());
        let fail = self.fail;
        let step_back = self.cold(move |assembler| {
            emit!(assembler
                ; cmp rsi, r13
                ; jbe =>fail
                ; sub rsi, assembler.width
                ; jmp =>retry
            );
        });
        let handler = self.cold(move |assembler| {
            emit!(assembler
                ; mov esi, [r10]
                ; mov r13d, [r10 + 4]
                ; sub r10, 16
            );
            assembler.poll();
            assembler.jump(step_back);
        });
        self.bind(retry);
        if follow != Guard::ANY {
            let possible = self.load_symbol();
            self.test_guard(Operand::Edx, follow, possible, step_back);
        }
        emit!(self
            ; cmp rsi, r13
            ; jbe =>onward
        );
        self.push_frame(handler);
        emit!(self
            ; mov [r10], esi
            ; mov [r10 + 4], r13d
            ; =>onward
        );
    }
}
