//! Lowers the tree to a program for subjects of one width.

use std::ops::Range;

use crate::analysis;
use crate::ast::{Assertion, GroupRef, Look, Node, Pattern, Repeat, UNBOUNDED};
use crate::charset::{CharSet, MAX_CODE_POINT};
use crate::program::{ClassId, Classes, Inst, Pc, Program, Register, Retreat};
use crate::unicode::CaseFolding;

/// Counted repetitions are written out while that takes no more instructions than this.
const UNROLL_BUDGET: u32 = 48;

/// A target that is filled in by [`Compiler::land`].
const PENDING: Pc = Pc::MAX;

pub(crate) fn compile(pattern: &Pattern, unicode: bool, wide: bool) -> Program {
    let mut compiler = Compiler {
        pattern,
        max_char: match (wide, unicode) {
            (false, _) => 0xFF,
            (true, false) => 0xFFFF,
            (true, true) => MAX_CODE_POINT,
        },
        insts: Vec::new(),
        classes: Classes::default(),
        register_count: pattern.group_count * 2,
    };
    compiler.require_whole_code_points();
    let context = Context {
        backward: false,
        certain: !pattern.has_backreferences,
    };
    compiler.node(&pattern.root, context);
    compiler.emit(Inst::Match);
    let mut program = Program {
        guards: analysis::guards(&compiler.insts, &compiler.classes),
        insts: compiler.insts,
        classes: compiler.classes,
        register_count: compiler.register_count as usize,
    };
    analysis::specialise_scans(&mut program);
    program
}

#[derive(Clone, Copy)]
struct Context {
    /// Inside a lookbehind.
    backward: bool,
    /// Every match passes here exactly once and nothing reads groups, so a stale bound is always
    /// overwritten and never needs restoring.
    certain: bool,
}

impl Context {
    fn uncertain(mut self) -> Context {
        self.certain = false;
        self
    }
}

struct Compiler<'a> {
    pattern: &'a Pattern,
    /// The largest character that the subject can hold.
    max_char: u32,
    insts: Vec<Inst>,
    classes: Classes,
    register_count: u32,
}

/// Roughly how many instructions `node` needs if everything in it is unrolled.
fn unrolled_size(node: &Node) -> u32 {
    let inner = match node {
        Node::Sequence(nodes) | Node::Alternation(nodes) => {
            nodes.iter().map(unrolled_size).fold(0, u32::saturating_add)
        }
        Node::Capture(_, body) => unrolled_size(body),
        Node::Look(look) => unrolled_size(&look.body),
        Node::Repeat(repeat) => unrolled_size(&repeat.body).saturating_mul(copies(repeat)),
        _ => 0,
    };
    inner.saturating_add(1)
}

fn copies(repeat: &Repeat) -> u32 {
    match repeat.max {
        UNBOUNDED => repeat.min.saturating_add(1),
        max => max,
    }
}

impl Compiler<'_> {
    fn here(&self) -> Pc {
        self.insts.len() as Pc
    }

    fn emit(&mut self, inst: Inst) -> Pc {
        self.insts.push(inst);
        self.here() - 1
    }

    /// Points the branch at `from` to the next instruction to be emitted.
    fn land(&mut self, from: Pc) {
        let here = self.here();
        let target = self.insts[from as usize].target_mut();
        *target.expect("only branches are landed") = here;
    }

    fn registers(&mut self, count: u32) -> Register {
        self.register_count += count;
        self.register_count - count
    }

    fn class(&mut self, set: &CharSet) -> ClassId {
        self.classes.intern(set.clip(0, self.max_char))
    }

    /// Whether testing single code units would give wrong answers for `set`.
    fn needs_pairs(&self, set: &CharSet) -> bool {
        self.max_char == MAX_CODE_POINT
            && (set.overlaps(0xD800, 0xDFFF) || set.overlaps(0x1_0000, MAX_CODE_POINT))
    }

    fn require_whole_code_points(&mut self) {
        if self.max_char == MAX_CODE_POINT {
            self.emit(Inst::BetweenCodePoints);
        }
    }

    fn node(&mut self, node: &Node, context: Context) {
        match node {
            &Node::Char(c) if c <= 0xFF && !context.backward => {
                self.emit(Inst::Unit(c as u16));
            }
            Node::Char(c) => self.character(&CharSet::single(*c), context),
            Node::Set(set) => self.character(set, context),
            Node::Assert(assertion) => self.assertion(*assertion),
            Node::Sequence(terms) if context.backward => {
                terms.iter().rev().for_each(|term| self.node(term, context));
            }
            Node::Sequence(terms) => terms.iter().for_each(|term| self.node(term, context)),
            Node::Alternation(choices) => self.alternation(choices, context.uncertain()),
            Node::Capture(group, body) => {
                let register = group * 2 + u32::from(context.backward);
                let undo = !context.certain;
                self.emit(Inst::Save { register, undo });
                self.node(body, context);
                let register = register ^ 1;
                self.emit(Inst::Save { register, undo });
            }
            Node::Backreference(group, folding) => self.backreference(group, *folding, context),
            Node::Look(look) => self.look(look),
            Node::Repeat(repeat) => self.repeat(repeat, context.uncertain()),
        }
    }

    fn character(&mut self, set: &CharSet, Context { backward, .. }: Context) {
        let set = set.clip(0, self.max_char);
        let join_pairs = self.needs_pairs(&set);
        let single = set.as_single().filter(|_| !backward);
        let inst = if let Some(c) = single.and_then(char::from_u32) {
            let units = c.encode_utf16(&mut [0; 2]).to_vec();
            return self.insts.extend(units.into_iter().map(Inst::Unit));
        } else if set.is_empty() {
            Inst::Fail
        } else if backward || join_pairs {
            Inst::Step {
                class: self.classes.intern(set),
                backward,
                join_pairs,
            }
        } else {
            Inst::Class(self.classes.intern(set))
        };
        self.emit(inst);
    }

    fn assertion(&mut self, assertion: Assertion) {
        let inst = match assertion {
            Assertion::InputStart => Inst::AtStart,
            Assertion::InputEnd => Inst::AtEnd,
            Assertion::LineStart | Assertion::LineEnd => Inst::Peek {
                class: self.class(&CharSet::line_terminators().complement().clip(0, 0xFFFF)),
                behind: assertion == Assertion::LineStart,
                negated: true,
            },
            Assertion::WordBoundary { negated, folding } => Inst::Boundary {
                class: self.class(&folding.close(CharSet::word())),
                negated,
            },
        };
        self.emit(inst);
    }

    fn alternation(&mut self, choices: &[Node], context: Context) {
        let (last, others) = choices.split_last().expect("there is always a choice");
        let mut exits = Vec::with_capacity(others.len());
        for choice in others {
            let fork = self.emit(Inst::Fork(PENDING));
            self.node(choice, context);
            exits.push(self.emit(Inst::Jump(PENDING)));
            self.land(fork);
        }
        self.node(last, context);
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn backreference(&mut self, target: &GroupRef, folding: CaseFolding, context: Context) {
        let groups = match target {
            GroupRef::Number(group) => std::slice::from_ref(group),
            GroupRef::Name(name) => {
                let named = self.pattern.names.iter().find(|named| named.name == *name);
                &named.expect("the parser checks names").groups[..]
            }
        };
        // At most one namesake is set, and the others match the empty string.
        for &group in groups {
            self.emit(Inst::Backreference {
                group,
                backward: context.backward,
                folding,
            });
        }
        self.require_whole_code_points();
    }

    fn clear(&mut self, groups: &Range<u32>) {
        if !groups.is_empty() {
            let (first, count) = (groups.start * 2, groups.len() as u32 * 2);
            self.emit(Inst::Clear { first, count });
        }
    }

    fn look(&mut self, look: &Look) {
        let (behind, negated) = (look.behind, look.negated);
        if let Some(set) = look.body.as_set().filter(|set| !self.needs_pairs(set)) {
            let class = self.class(&set);
            self.emit(Inst::Peek {
                class,
                behind,
                negated,
            });
            return;
        }
        // The end of the lookaround drops the frames that would restore its groups. These stay.
        self.clear(&look.groups);
        let mark = self.registers(2);
        let start = self.emit(Inst::Look {
            mark,
            negated,
            after: PENDING,
        });
        let context = Context {
            backward: behind,
            certain: false,
        };
        self.node(&look.body, context);
        self.emit(Inst::LookEnd { mark, negated });
        self.land(start);
    }

    fn repeat(&mut self, repeat: &Repeat, context: Context) {
        if !context.backward && self.scan(repeat) {
            return;
        }
        let is_plus = (repeat.min, repeat.max) == (1, UNBOUNDED);
        if is_plus && !repeat.body.can_be_empty() {
            let enter = self.emit(Inst::Jump(PENDING));
            let head = self.here();
            let exit = self.choose(repeat);
            self.land(enter);
            self.iteration(repeat, context);
            self.emit(Inst::Jump(head));
            self.land(exit);
        } else if copies(repeat) <= 1
            || unrolled_size(&repeat.body).saturating_mul(copies(repeat)) <= UNROLL_BUDGET
        {
            self.unrolled_loop(repeat, context);
        } else {
            self.counted_loop(repeat, context);
        }
    }

    /// Emits a repetition of one character as a [`Inst::Scan`], if it can be one.
    fn scan(&mut self, repeat: &Repeat) -> bool {
        let Repeat { min, max, .. } = *repeat;
        let Some(set) = repeat.body.as_set().filter(|_| min != max || min > 8) else {
            return false;
        };
        // A set with all surrogates and all pairs can be scanned by units, if nothing counts them.
        let has_pairs = self.needs_pairs(&set);
        let has_all_pairs = set.covers(0xD800, 0xDFFF) && set.covers(0x1_0000, MAX_CODE_POINT);
        if has_pairs && !(has_all_pairs && min <= 1 && max == UNBOUNDED) {
            return false;
        }
        let class = self.class(&set.clip(0, 0xFFFF));
        let scan = |min, max, retreat| Inst::Scan {
            class,
            min,
            max,
            retreat,
        };
        if repeat.greedy || min == max {
            self.emit(scan(min, max, Retreat::Greedy));
        } else if max == UNBOUNDED {
            if min > 0 {
                self.emit(scan(min, min, Retreat::Possessive));
            }
            let head = self.emit(scan(0, UNBOUNDED, Retreat::Lazy));
            let exit = self.choose(repeat);
            self.emit(Inst::Class(class));
            self.emit(Inst::Jump(head));
            self.land(exit);
        } else {
            return false;
        }
        if has_pairs {
            self.require_whole_code_points();
        }
        true
    }

    /// Chooses between the iteration that follows and leaving. Returns the branch that leaves.
    fn choose(&mut self, repeat: &Repeat) -> Pc {
        if repeat.greedy {
            self.emit(Inst::Fork(PENDING))
        } else {
            self.emit(Inst::Fork(self.here() + 2));
            self.emit(Inst::Jump(PENDING))
        }
    }

    fn iteration(&mut self, repeat: &Repeat, context: Context) {
        let overwrites_all = repeat.body.certain_groups() == repeat.groups.len();
        if repeat.max > 1 && (self.pattern.has_backreferences || !overwrites_all) {
            self.clear(&repeat.groups);
        }
        self.node(&repeat.body, context);
    }

    /// Remembers where an iteration began, if it could match the empty string.
    fn mark_progress(&mut self, repeat: &Repeat) -> Option<Register> {
        let register = repeat.body.can_be_empty().then(|| self.registers(1))?;
        self.emit(Inst::Save {
            register,
            undo: true,
        });
        Some(register)
    }

    fn unrolled_loop(&mut self, repeat: &Repeat, context: Context) {
        for _ in 0..repeat.min {
            self.iteration(repeat, context);
        }
        let head = self.here();
        let mut exits = Vec::new();
        for _ in repeat.min..copies(repeat) {
            exits.push(self.choose(repeat));
            let progress = self.mark_progress(repeat);
            self.iteration(repeat, context);
            self.insts.extend(progress.map(Inst::RequireProgress));
        }
        if repeat.max == UNBOUNDED {
            self.emit(Inst::Jump(head));
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn counted_loop(&mut self, repeat: &Repeat, context: Context) {
        let counter = self.registers(1);
        let if_below = |limit, target| Inst::JumpIfBelow {
            counter,
            limit,
            target,
        };
        self.emit(Inst::ResetCounter(counter));
        let head = self.emit(if_below(repeat.min, PENDING));
        self.emit(if_below(repeat.max, self.here() + 2));
        let exhausted = self.emit(Inst::Jump(PENDING));
        let exit = self.choose(repeat);
        self.land(head);
        let progress = self.mark_progress(repeat);
        self.iteration(repeat, context);
        if let Some(register) = progress {
            self.emit(if_below(repeat.min, self.here() + 2));
            self.emit(Inst::RequireProgress(register));
        }
        self.emit(Inst::Increment(counter));
        self.emit(Inst::Jump(head));
        self.land(exhausted);
        self.land(exit);
    }
}
