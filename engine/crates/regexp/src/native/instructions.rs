//! Translates the instructions, in order.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::assembler::{Assembler, Label, emit, slot};
use super::membership::Operand;
use super::runtime;
use crate::guard::{Guard, WIDE};
use crate::program::{Class, Inst, Pc, Register, Retreat, UNSET};

/// The ways into one instruction.
#[derive(Clone, Copy)]
struct Entry {
    label: Label,
    /// For a fork: past the load of the symbol, for those who have it in `edx` already.
    with_symbol: Label,
    is_target: bool,
    is_loop_head: bool,
}

impl<'a> Assembler<'a> {
    pub(super) fn instructions(&mut self) {
        let entries = self.entries();
        let mut pc = 0;
        while pc < entries.len() {
            self.bind(entries[pc].label);
            if entries[pc].is_loop_head {
                self.fail = self.backtrack;
            }
            pc += match self.program.insts[pc] {
                Inst::Unit(_) | Inst::Class(_) => {
                    let run = self.run_at(pc, 1, &entries);
                    self.test_run(run, 0, self.fail);
                    self.consume(run)
                }
                Inst::Fork(other) => self.fork(pc, other, &entries),
                _ => {
                    self.instruction(pc, &entries);
                    1
                }
            };
        }
    }

    fn entries(&mut self) -> Vec<Entry> {
        let insts = &self.program.insts;
        let mut entries: Vec<_> = (0..insts.len())
            .map(|_| Entry {
                label: self.label(),
                with_symbol: self.label(),
                is_target: false,
                is_loop_head: false,
            })
            .collect();
        for (pc, inst) in insts.iter().enumerate() {
            if let Some(target) = inst.target() {
                entries[target as usize].is_target = true;
                entries[target as usize].is_loop_head |= target as usize <= pc;
            }
        }
        entries
    }

    /// The straight line of one-unit instructions at `pc`. The first `taken` may be jumped to.
    fn run_at(&self, pc: usize, taken: usize, entries: &[Entry]) -> &'a [Inst] {
        let insts = &self.program.insts;
        let continues = |&at: &usize| {
            matches!(insts[at], Inst::Unit(_) | Inst::Class(_)) && !entries[at].is_target
        };
        &insts[pc..pc + taken + (pc + taken..).take_while(continues).count()]
    }

    /// Tests `run` without moving, given that its first `known` units have been tested.
    fn test_run(&mut self, run: &'a [Inst], known: usize, miss: Label) {
        if run.len() <= known {
            return;
        }
        emit!(self
            ; lea rax, [rsi + run.len() as i32 * self.width]
            ; cmp rax, r8
            ; ja =>miss
        );
        let mut index = known;
        while index < run.len() {
            let offset = index as i32 * self.width;
            if let Inst::Class(class) = run[index] {
                self.load_unit(offset);
                self.test_class(&self.program.classes[class], miss);
                index += 1;
                continue;
            }
            let units = run[index..].iter().map_while(|inst| match inst {
                Inst::Unit(unit) => Some(unit.to_le_bytes().into_iter().take(self.width as usize)),
                _ => None,
            });
            let bytes: Vec<_> = units.flatten().take(4).collect();
            index += self.compare_bytes(offset, &bytes) / self.width as usize;
            emit!(self; jne =>miss);
        }
    }

    /// Compares as many of `bytes` as one instruction can, and returns how many that is.
    fn compare_bytes(&mut self, offset: i32, bytes: &[u8]) -> usize {
        match *bytes {
            [a, b, c, d] => {
                emit!(self; cmp DWORD [rdi + rsi + offset], i32::from_le_bytes([a, b, c, d]));
                4
            }
            [a, b, ..] => {
                emit!(self
                    ; movzx eax, WORD [rdi + rsi + offset]
                    ; cmp eax, i32::from_le_bytes([a, b, 0, 0])
                );
                2
            }
            _ => {
                emit!(self; cmp BYTE [rdi + rsi + offset], bytes[0] as i8);
                1
            }
        }
    }

    fn consume(&mut self, run: &[Inst]) -> usize {
        if !run.is_empty() {
            emit!(self; add rsi, run.len() as i32 * self.width);
        }
        run.len()
    }

    /// Translates a fork and the run after it, and returns how many instructions that is. The run
    /// is tested before the choice is pushed, so most wrong alternatives never touch the stack.
    fn fork(&mut self, pc: usize, other: Pc, entries: &[Entry]) -> usize {
        let (insts, guards) = (&self.program.insts, &self.program.guards);
        let other = other as usize;
        let follows_fork = pc > 0 && matches!(insts[pc - 1], Inst::Fork(_));
        let possible = if follows_fork && !entries[pc].is_target {
            guards[pc].and(self.all_symbols())
        } else {
            self.load_symbol()
        };
        self.bind(entries[pc].with_symbol);
        let miss = match insts[other] {
            Inst::Fork(_) => entries[other].with_symbol,
            _ => entries[other].label,
        };
        let first = guards[pc + 1].and(possible);
        self.test_guard(Operand::Edx, first, possible, miss);
        let run = self.run_at(pc + 1, 0, entries);
        self.test_run(run, usize::from(!first.has(WIDE)), miss);
        if first.and(guards[other]) != Guard::NONE {
            let only_choice = self.label();
            self.test_guard(Operand::Edx, guards[other], first, only_choice);
            self.push_choice(entries[other].label);
            self.bind(only_choice);
        }
        1 + self.consume(run)
    }

    fn instruction(&mut self, pc: usize, entries: &[Entry]) {
        let (inst, classes) = (&self.program.insts[pc], &self.program.classes);
        let fail = self.fail;
        match *inst {
            Inst::Unit(_) | Inst::Class(_) | Inst::Fork(_) => unreachable!("translated in runs"),
            Inst::Step {
                class,
                backward,
                join_pairs,
            } => self.step(&classes[class], backward, join_pairs),
            Inst::Scan {
                class,
                min,
                max,
                retreat,
            } => {
                self.scan(&classes[class], min, max);
                if self.filter.leading_scan == Some(pc) {
                    emit!(self; mov r15, rsi);
                }
                if min > 0 {
                    emit!(self
                        ; cmp rsi, r13
                        ; jb =>fail
                    );
                }
                if retreat == Retreat::Greedy {
                    self.retreat(self.program.guards[pc + 1]);
                }
            }
            Inst::Backreference { .. } => self.backreference(inst),
            Inst::Peek {
                class,
                behind,
                negated: false,
            } => self.test_neighbour(&classes[class], behind, fail),
            Inst::Peek { class, behind, .. } => {
                let absent = self.label();
                self.test_neighbour(&classes[class], behind, absent);
                self.jump(fail);
                self.bind(absent);
            }
            Inst::Boundary { class, negated } => self.boundary(&classes[class], negated),
            Inst::AtStart => emit!(self
                ; test esi, esi
                ; jnz =>fail
            ),
            Inst::AtEnd => emit!(self
                ; cmp rsi, r8
                ; jne =>fail
            ),
            Inst::BetweenCodePoints => self.between_code_points(),
            Inst::Jump(target) => {
                if target as usize <= pc {
                    self.poll();
                }
                self.jump(entries[target as usize].label);
            }
            Inst::JumpIfBelow {
                counter,
                limit,
                target,
            } => emit!(self
                ; cmp DWORD [r9 + slot(counter)], limit as i32
                ; jb =>entries[target as usize].label
            ),
            Inst::Save { register, undo } => {
                if undo {
                    self.push_restore(register);
                }
                emit!(self; mov [r9 + slot(register)], esi);
            }
            Inst::Clear { first, count } => {
                (first..first + count).for_each(|register| self.assign(register, UNSET));
            }
            Inst::ResetCounter(counter) => self.assign(counter, 0),
            Inst::Increment(counter) => {
                self.push_restore(counter);
                emit!(self; inc DWORD [r9 + slot(counter)]);
            }
            Inst::RequireProgress(register) => emit!(self
                ; cmp esi, [r9 + slot(register)]
                ; je =>fail
            ),
            Inst::Look {
                mark,
                negated,
                after,
            } => self.look(pc, mark, negated.then_some(entries[after as usize].label)),
            Inst::LookEnd { mark, negated } => {
                emit!(self
                    ; movsxd r10, DWORD [r9 + slot(mark + 1)]
                    ; add r10, rbx
                );
                match negated {
                    true => self.jump(fail),
                    false => emit!(self; mov esi, [r9 + slot(mark)]),
                }
            }
            Inst::Fail => self.jump(fail),
            Inst::Match => debug_assert_eq!(pc + 1, entries.len(), "falls into the exit"),
        }
    }

    fn assign(&mut self, register: Register, value: u32) {
        self.push_restore(register);
        emit!(self; mov DWORD [r9 + slot(register)], value as i32);
    }

    /// A negative lookaround goes on at `on_mismatch` when its body fails.
    fn look(&mut self, pc: usize, mark: Register, on_mismatch: Option<Label>) {
        if let Some(after) = on_mismatch {
            let possible = self.load_symbol();
            self.test_guard(Operand::Edx, self.program.guards[pc + 1], possible, after);
        }
        emit!(self
            ; mov [r9 + slot(mark)], esi
            ; mov rax, r10
            ; sub rax, rbx
            ; mov [r9 + slot(mark + 1)], eax
        );
        if let Some(after) = on_mismatch {
            self.push_choice(after);
        }
    }

    fn boundary(&mut self, class: &'a Class, negated: bool) {
        emit!(self; mov edx, i32::from(negated));
        for behind in [true, false] {
            let absent = self.label();
            self.test_neighbour(class, behind, absent);
            emit!(self
                ; xor edx, 1
                ; =>absent
            );
        }
        emit!(self
            ; test edx, edx
            ; jz =>self.fail
        );
    }

    /// Jumps to `no_pair` unless the two units at `offset` are a surrogate pair, in `eax` if so.
    fn load_pair(&mut self, offset: i32, no_pair: Label) {
        emit!(self
            ; lea rdx, [rsi + offset]
            ; lea rcx, [rdx + 4]
            ; test rdx, rdx
            ; js =>no_pair
            ; cmp rcx, r8
            ; ja =>no_pair
            ; mov ecx, [rdi + rdx]
            ; xor ecx, 0xDC00_D800_u32 as i32
            ; test ecx, 0xFC00_FC00_u32 as i32
            ; jnz =>no_pair
            ; movzx eax, cx
            ; shl eax, 10
            ; shr ecx, 16
            ; lea eax, [rax + rcx + 0x1_0000]
        );
    }

    fn between_code_points(&mut self) {
        let whole = self.label();
        self.load_pair(-2, whole);
        self.jump(self.fail);
        self.bind(whole);
    }

    fn step(&mut self, class: &'a Class, backward: bool, join_pairs: bool) {
        let stride = if backward { -self.width } else { self.width };
        match backward {
            true => emit!(self; test esi, esi),
            false => emit!(self; cmp rsi, r8),
        }
        emit!(self; je =>self.fail);
        self.load_unit(stride.min(0));
        if join_pairs {
            let single = self.label();
            self.load_pair(stride.min(0) * 2, single);
            emit!(self
                ; add rsi, stride
                ; =>single
            );
        }
        emit!(self; add rsi, stride);
        self.test_class(class, self.fail);
    }

    fn backreference(&mut self, inst: &'a Inst) {
        let function = match self.wide {
            true => runtime::backreference::<u16> as *const (),
            false => runtime::backreference::<u8> as *const (),
        };
        self.call(function, |assembler| {
            emit!(assembler
                ; mov rdx, QWORD std::ptr::from_ref(inst) as i64
                ; mov rcx, r9
            );
        });
        emit!(self
            ; test rax, rax
            ; js =>self.fail
            ; mov rsi, rax
        );
    }
}
