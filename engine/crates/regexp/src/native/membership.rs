//! Tests of whether a character is in a set. They change only `rax` and `rcx`.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::assembler::{Assembler, Label, emit};
use super::runtime;
use crate::guard::{END, Guard, WIDE};
use crate::program::Class;

/// Beyond this many ranges, a binary search in Rust is quicker than a chain of comparisons.
const MAX_INLINE_RANGES: usize = 10;

/// The register that holds what is being tested.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Eax = 0,
    Edx = 2,
}

impl From<Operand> for u8 {
    fn from(register: Operand) -> u8 {
        register as u8
    }
}

fn as_range(guard: Guard) -> Option<(u32, u32)> {
    let first = guard.symbols().next()?;
    let last = first + guard.count() - 1;
    (first..=last)
        .all(|s| guard.has(s))
        .then_some((first, last))
}

impl<'a> Assembler<'a> {
    /// Loads the symbol at the position into `edx`, and returns what it can be.
    pub(super) fn load_symbol(&mut self) -> Guard {
        let done = self.label();
        emit!(self
            ; mov edx, END as i32
            ; cmp rsi, r8
            ; jae =>done
        );
        if self.wide {
            emit!(self
                ; movzx edx, WORD [rdi + rsi]
                ; mov eax, WIDE as i32
                ; cmp edx, eax
                ; cmova edx, eax
            );
        } else {
            emit!(self; movzx edx, BYTE [rdi + rsi]);
        }
        self.bind(done);
        self.all_symbols()
    }

    pub(super) fn all_symbols(&self) -> Guard {
        match self.wide {
            true => Guard::ANY,
            false => Guard::ANY.without(Guard::of_symbol(WIDE)),
        }
    }

    /// Jumps to `target` if whether the operand is in the range equals `inside`.
    fn branch_on_range(&mut self, value: Operand, range: (u32, u32), inside: bool, target: Label) {
        let (first, span) = (range.0 as i32, (range.1 - range.0) as i32);
        if span == 0 {
            emit!(self; cmp Rd(value), first);
        } else {
            emit!(self
                ; lea ecx, [Rq(value) - first]
                ; cmp ecx, span
            );
        }
        match (span, inside) {
            (0, true) => emit!(self; je =>target),
            (0, false) => emit!(self; jne =>target),
            (_, true) => emit!(self; jbe =>target),
            (_, false) => emit!(self; ja =>target),
        }
    }

    /// Jumps to `miss` unless the operand, which is one of the `possible` symbols, is in `guard`.
    pub(super) fn test_guard(
        &mut self,
        value: Operand,
        guard: Guard,
        possible: Guard,
        miss: Label,
    ) {
        let (passing, failing) = (possible.and(guard), possible.without(guard));
        if failing == Guard::NONE {
            return;
        }
        if passing == Guard::NONE {
            self.jump(miss);
        } else if let Some(range) = as_range(passing) {
            self.branch_on_range(value, range, false, miss);
        } else if let Some(range) = as_range(failing) {
            self.branch_on_range(value, range, true, miss);
        } else {
            let bit = self.table_bit(passing);
            emit!(self
                ; test BYTE [r11 + Rq(value) + bit.offset], bit.mask as i8
                ; jz =>miss
            );
        }
    }

    /// Jumps to `miss` unless the character in `eax` is in `class`.
    pub(super) fn test_class(&mut self, class: &'a Class, miss: Label) {
        let hit = self.label();
        if self.wide {
            let wide = match class.guard.has(WIDE) {
                true => self.cold(move |assembler| assembler.test_wide(class, hit, miss)),
                false => miss,
            };
            emit!(self
                ; cmp eax, WIDE as i32
                ; jae =>wide
            );
        }
        self.test_guard(Operand::Eax, class.guard, Guard::ANY.latin1(), miss);
        self.bind(hit);
    }

    fn test_wide(&mut self, class: &'a Class, hit: Label, miss: Label) {
        let ranges = class.set.ranges();
        let ranges = &ranges[ranges.partition_point(|range| range.1 < WIDE)..];
        if ranges.len() <= MAX_INLINE_RANGES {
            for &range in ranges {
                self.branch_on_range(Operand::Eax, range, true, hit);
            }
        } else {
            self.call(runtime::class_contains as *const (), |assembler| {
                emit!(assembler
                    ; mov rdi, QWORD std::ptr::from_ref(class) as i64
                    ; mov esi, eax
                );
            });
            emit!(self
                ; test al, al
                ; jnz =>hit
            );
        }
        self.jump(miss);
    }

    /// Jumps to `miss` unless there is a unit of `class` after, or `behind`, the position.
    pub(super) fn test_neighbour(&mut self, class: &'a Class, behind: bool, miss: Label) {
        if behind {
            emit!(self
                ; test esi, esi
                ; jz =>miss
            );
        } else {
            emit!(self
                ; cmp rsi, r8
                ; jae =>miss
            );
        }
        self.load_unit(if behind { -self.width } else { 0 });
        self.test_class(class, miss);
    }

    /// Loads 16 bytes from `offset` past the position, and sets the lanes of `xmm1` that hold one
    /// of `units`.
    pub(super) fn compare_lanes(&mut self, offset: i32, units: &[u32]) {
        emit!(self
            ; movdqu xmm0, [rdi + rsi + offset]
            ; pxor xmm1, xmm1
        );
        for &unit in units {
            let splat = self.splat(unit);
            emit!(self; movdqu xmm2, [r11 + splat]);
            if self.wide {
                emit!(self; pcmpeqw xmm2, xmm0);
            } else {
                emit!(self; pcmpeqb xmm2, xmm0);
            }
            emit!(self; por xmm1, xmm2);
        }
    }

    /// Moves to the first lane that is set in `xmm1` and falls through, or else moves past them all
    /// and jumps to `again`.
    pub(super) fn advance_to_lane(&mut self, again: Label) {
        emit!(self
            ; pmovmskb ecx, xmm1
            ; add rsi, 16
            ; test ecx, ecx
            ; jz =>again
            ; bsf ecx, ecx
            ; lea rsi, [rsi + rcx - 16]
        );
    }
}
