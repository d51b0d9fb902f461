//! Runs a program directly.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::MatchError;
use crate::guard::symbol_at;
use crate::program::{Class, Inst, Program, Register, Retreat, UNSET};
use crate::start::StartFilter;
use crate::subject::{Unit, code_point_at, code_point_before, same_text, splits_pair};
use crate::unicode::CaseFolding;

/// One entry of the backtrack stack. Here it is a tag and three operands; machine code lays it out
/// in its own way.
pub(crate) type Frame = [u32; 4];

/// `[RESTORE, register, value, _]`
const RESTORE: u32 = 0;
/// `[RESUME, pc, position, _]`
const RESUME: u32 = 1;
/// `[RETREAT, pc, position, floor]`: resume at any position below `position`, down to `floor`.
const RETREAT: u32 = 2;

/// One search. On success, the registers hold the groups.
pub(crate) struct Search<'a, U> {
    pub(crate) text: &'a [U],
    pub(crate) starts: RangeInclusive<usize>,
    /// Those of groups are [`UNSET`] to begin with.
    pub(crate) registers: &'a mut [u32],
    pub(crate) stack: &'a mut [Frame],
    pub(crate) interrupt: &'a AtomicBool,
}

/// Matches the text between `bounds` again at `position`, and returns the position beyond it.
pub(crate) fn match_again<U: Unit>(
    text: &[U],
    position: usize,
    bounds: [u32; 2],
    backward: bool,
    folding: CaseFolding,
) -> Option<usize> {
    if bounds.contains(&UNSET) {
        return Some(position);
    }
    let group = text.get(bounds[0] as usize..bounds[1] as usize)?;
    let (start, beyond) = if backward {
        let start = position.checked_sub(group.len())?;
        (start, start)
    } else {
        (position, position + group.len())
    };
    same_text(group, text.get(start..start + group.len())?, folding).then_some(beyond)
}

pub(crate) fn run<U: Unit>(
    program: &Program,
    filter: &StartFilter,
    search: Search<'_, U>,
) -> Result<bool, MatchError> {
    let mut machine = Machine {
        program,
        search,
        height: 0,
        leading_scan: filter.leading_scan.unwrap_or(usize::MAX),
        tried_up_to: 0,
    };
    let (mut from, last) = machine.search.starts.clone().into_inner();
    while let Some(start) = filter.next(machine.search.text, from, last) {
        machine.poll()?;
        machine.tried_up_to = start;
        if let Some(end) = machine.attempt(start)? {
            machine.search.registers[..2].copy_from_slice(&[start as u32, end as u32]);
            return Ok(true);
        }
        from = machine.tried_up_to + 1;
    }
    Ok(false)
}

struct Machine<'a, U> {
    program: &'a Program,
    search: Search<'a, U>,
    height: usize,
    leading_scan: usize,
    /// The last start that is hopeless if the current attempt fails.
    tried_up_to: usize,
}

impl<U: Unit> Machine<'_, U> {
    #[inline(always)]
    fn poll(&self) -> Result<(), MatchError> {
        match self.search.interrupt.load(Ordering::Relaxed) {
            true => Err(MatchError::Interrupted),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame) -> Result<(), MatchError> {
        let slot = self.search.stack.get_mut(self.height);
        *slot.ok_or(MatchError::StackExhausted)? = frame;
        self.height += 1;
        Ok(())
    }

    #[inline(always)]
    fn register(&mut self, register: Register) -> &mut u32 {
        &mut self.search.registers[register as usize]
    }

    #[inline(always)]
    fn assign(&mut self, register: Register, value: u32) -> Result<(), MatchError> {
        let old = std::mem::replace(self.register(register), value);
        self.push([RESTORE, register, old, 0])
    }

    /// Out-of-range positions, including -1, hold no member.
    #[inline(always)]
    fn member_at(&self, class: &Class, position: usize) -> bool {
        let unit = self.search.text.get(position);
        unit.is_some_and(|&unit| class.contains(unit.into()))
    }

    /// The highest position in `floor..=position` at which `pc` has a chance.
    #[inline(always)]
    fn retreat(
        &mut self,
        pc: usize,
        mut position: usize,
        floor: usize,
    ) -> Result<Option<usize>, MatchError> {
        let guard = &self.program.guards[pc];
        while !guard.has(symbol_at(self.search.text, position)) {
            if position == floor {
                return Ok(None);
            }
            position -= 1;
        }
        if position > floor {
            self.push([RETREAT, pc as u32, position as u32, floor as u32])?;
        }
        Ok(Some(position))
    }

    /// The instruction and position of the latest choice that is left.
    #[inline(always)]
    fn backtrack(&mut self) -> Result<Option<(usize, usize)>, MatchError> {
        while self.height > 0 {
            self.height -= 1;
            let [tag, a, b, floor] = self.search.stack[self.height];
            if tag == RESTORE {
                *self.register(a) = b;
                continue;
            }
            self.poll()?;
            let (pc, position) = (a as usize, b as usize);
            if tag == RESUME {
                return Ok(Some((pc, position)));
            }
            if let Some(position) = self.retreat(pc, position - 1, floor as usize)? {
                return Ok(Some((pc, position)));
            }
        }
        Ok(None)
    }

    /// The end of the match that starts at `position`. Failure leaves the stack empty.
    fn attempt(&mut self, mut position: usize) -> Result<Option<usize>, MatchError> {
        let Program {
            insts,
            classes,
            guards,
            ..
        } = self.program;
        let text = self.search.text;
        let mut pc = 0;
        loop {
            let inst = &insts[pc];
            pc += 1;
            // Where the instruction leaves the position, unless it fails.
            let outcome = match *inst {
                Inst::Unit(unit) => text
                    .get(position)
                    .is_some_and(|&found| found.into() == u32::from(unit))
                    .then_some(position + 1),
                Inst::Class(class) => self
                    .member_at(&classes[class], position)
                    .then_some(position + 1),
                Inst::Step {
                    class,
                    backward: false,
                    join_pairs,
                } => code_point_at(text, position, join_pairs)
                    .filter(|&(c, _)| classes[class].contains(c))
                    .map(|(_, width)| position + width),
                Inst::Step {
                    class, join_pairs, ..
                } => code_point_before(text, position, join_pairs)
                    .filter(|&(c, _)| classes[class].contains(c))
                    .map(|(_, width)| position - width),
                Inst::Scan {
                    class,
                    min,
                    max,
                    retreat,
                } => {
                    let class = &classes[class];
                    let window = &text[position..text.len().min(position + max as usize)];
                    let stop = window.iter().position(|&unit| !class.contains(unit.into()));
                    let end = position + stop.unwrap_or(window.len());
                    if pc - 1 == self.leading_scan {
                        self.tried_up_to = end;
                    }
                    let floor = position + min as usize;
                    if end >= floor && retreat == Retreat::Greedy {
                        self.retreat(pc, end, floor)?
                    } else {
                        (end >= floor).then_some(end)
                    }
                }
                Inst::Backreference {
                    group,
                    backward,
                    folding,
                } => {
                    let bounds = [*self.register(group * 2), *self.register(group * 2 + 1)];
                    match_again(text, position, bounds, backward, folding)
                }
                Inst::Peek {
                    class,
                    behind,
                    negated,
                } => {
                    let side = position.wrapping_sub(usize::from(behind));
                    (self.member_at(&classes[class], side) != negated).then_some(position)
                }
                Inst::Boundary { class, negated } => {
                    let before = self.member_at(&classes[class], position.wrapping_sub(1));
                    let after = self.member_at(&classes[class], position);
                    ((before != after) != negated).then_some(position)
                }
                Inst::AtStart => (position == 0).then_some(position),
                Inst::AtEnd => (position == text.len()).then_some(position),
                Inst::BetweenCodePoints => (!splits_pair(text, position)).then_some(position),
                Inst::Fork(other) => {
                    let symbol = symbol_at(text, position);
                    if !guards[pc].has(symbol) {
                        pc = other as usize;
                    } else if guards[other as usize].has(symbol) {
                        self.push([RESUME, other, position as u32, 0])?;
                    }
                    continue;
                }
                Inst::Jump(target) => {
                    self.poll()?;
                    pc = target as usize;
                    continue;
                }
                Inst::JumpIfBelow {
                    counter,
                    limit,
                    target,
                } => {
                    if *self.register(counter) < limit {
                        pc = target as usize;
                    }
                    continue;
                }
                Inst::Save { register, undo } => {
                    match undo {
                        true => self.assign(register, position as u32)?,
                        false => *self.register(register) = position as u32,
                    }
                    continue;
                }
                Inst::Clear { first, count } => {
                    (first..first + count).try_for_each(|register| self.assign(register, UNSET))?;
                    continue;
                }
                Inst::ResetCounter(counter) => {
                    self.assign(counter, 0)?;
                    continue;
                }
                Inst::Increment(counter) => {
                    let count = *self.register(counter) + 1;
                    self.assign(counter, count)?;
                    continue;
                }
                Inst::RequireProgress(register) => {
                    (*self.register(register) != position as u32).then_some(position)
                }
                Inst::Look {
                    mark,
                    negated,
                    after,
                } => {
                    if negated && !guards[pc].has(symbol_at(text, position)) {
                        pc = after as usize;
                        continue;
                    }
                    *self.register(mark) = position as u32;
                    *self.register(mark + 1) = self.height as u32;
                    if negated {
                        self.push([RESUME, after, position as u32, 0])?;
                    }
                    continue;
                }
                Inst::LookEnd { mark, negated } => {
                    self.height = *self.register(mark + 1) as usize;
                    (!negated).then_some(*self.register(mark) as usize)
                }
                Inst::Fail => None,
                Inst::Match => return Ok(Some(position)),
            };
            match outcome {
                Some(next) => position = next,
                None => match self.backtrack()? {
                    Some(choice) => (pc, position) = choice,
                    None => return Ok(None),
                },
            }
        }
    }
}
