//! Finds out where a match can start, so that a search skips everywhere else.

use std::ops::RangeInclusive;

use crate::ast::{Pattern, UNBOUNDED};
use crate::guard::{Guard, WIDE, symbol_at};
use crate::program::{Inst, Program};
use crate::subject::Unit;

/// How many leading units are studied.
const MAX_DEPTH: usize = 8;
/// How many of them are tested before an attempt.
const MAX_PROBES: usize = 3;

/// The unit at `offset` from the start of any match is in `guard`.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub(crate) offset: usize,
    pub(crate) guard: Guard,
}

pub(crate) struct StartFilter {
    /// Matches start only at position 0.
    anchored: bool,
    /// No match is shorter, so probes need no bounds checks.
    min_length: usize,
    /// No match starts further than this from the end.
    reach_from_end: usize,
    /// The most selective first.
    pub(crate) probes: Vec<Probe>,
    /// The units of the first probe, if they are few enough for `memchr`.
    needles: Option<[u8; 3]>,
    /// An unbounded scan that opens the pattern. If an attempt fails, then so would one that starts
    /// anywhere in the scanned run, since it reaches no new position.
    pub(crate) leading_scan: Option<usize>,
}

impl StartFilter {
    pub(crate) fn new(pattern: &Pattern, program: &Program) -> StartFilter {
        let mut prefix = prefix_guards(program);
        if let Some(first) = prefix.first_mut() {
            *first = first.and(program.guards[0]);
        }
        let mut probes: Vec<_> = (0..)
            .zip(&prefix)
            .map(|(offset, &guard)| Probe { offset, guard })
            .filter(|probe| probe.guard.count() < 240)
            .collect();
        probes.sort_by_cached_key(|probe| probe.guard.symbols().map(frequency).sum::<u32>());
        probes.truncate(MAX_PROBES);
        StartFilter {
            anchored: is_anchored(program),
            min_length: prefix.len(),
            reach_from_end: match pattern.root.is_anchored_at_end() {
                // A character may be a surrogate pair.
                true => pattern.root.max_length().saturating_mul(2) as usize,
                false => usize::MAX,
            },
            needles: probes.first().and_then(|probe| needles(probe.guard)),
            probes,
            leading_scan: leading_scan(program).filter(|_| !pattern.has_backreferences),
        }
    }

    /// The positions that are worth trying, which may be none.
    #[inline]
    pub(crate) fn candidates(
        &self,
        length: usize,
        from: usize,
        sticky: bool,
    ) -> Option<RangeInclusive<usize>> {
        let first = from.max(length.saturating_sub(self.reach_from_end));
        let mut last = length.checked_sub(self.min_length)?;
        if self.anchored {
            last = 0;
        } else if sticky {
            last = last.min(from);
        }
        (first <= last).then_some(first..=last)
    }

    #[inline]
    pub(crate) fn admits<U: Unit>(&self, text: &[U], start: usize) -> bool {
        let passes = |probe: &Probe| probe.guard.has(symbol_at(text, start + probe.offset));
        self.probes.iter().all(passes)
    }

    /// The first of the candidates `start..=last` that passes every probe.
    #[inline]
    pub(crate) fn next<U: Unit>(&self, text: &[U], mut start: usize, last: usize) -> Option<usize> {
        while start <= last {
            if self.admits(text, start) {
                return Some(start);
            }
            start += 1;
            if let Some(needles) = self.needles {
                let offset = self.probes[0].offset;
                start += U::find_any(&text[start + offset..last + offset + 1], needles)?;
            }
        }
        None
    }
}

/// A rough weight of how common a symbol is in prose and source code.
fn frequency(symbol: u32) -> u32 {
    match u8::try_from(symbol) {
        Ok(b' ') => 60,
        Ok(b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r') => 30,
        Ok(b'a'..=b'z') | Err(_) => 12,
        Ok(b'\n' | b'.' | b',' | b'0'..=b'9') => 6,
        Ok(b'!'..=b'~') => 3,
        Ok(_) => 1,
    }
}

fn needles(guard: Guard) -> Option<[u8; 3]> {
    if guard.has(WIDE) || guard.count() > 3 {
        return None;
    }
    let mut units = guard.symbols().map(|symbol| symbol as u8);
    let first = units.next()?;
    Some([
        first,
        units.next().unwrap_or(first),
        units.next().unwrap_or(first),
    ])
}

/// Calls `visit` on each instruction that is reached from `pending` without consuming anything,
/// going no further where it returns false.
fn walk(program: &Program, mut pending: Vec<usize>, mut visit: impl FnMut(usize, Inst) -> bool) {
    let mut seen = vec![false; program.insts.len()];
    while let Some(pc) = pending.pop() {
        let inst = program.insts[pc];
        if std::mem::replace(&mut seen[pc], true) || !visit(pc, inst) {
            continue;
        }
        pending.extend(inst.target().map(|target| target as usize));
        let falls_through = match inst {
            Inst::Scan { min, .. } => min == 0,
            Inst::Unit(_) | Inst::Class(_) | Inst::Step { .. } => false,
            Inst::Jump(_) | Inst::Look { .. } | Inst::Fail | Inst::Match => false,
            _ => true,
        };
        if falls_through {
            pending.push(pc + 1);
        }
    }
}

fn is_anchored(program: &Program) -> bool {
    let mut anchored = true;
    walk(program, vec![0], |_, inst| {
        anchored &= !matches!(
            inst,
            Inst::Unit(_)
                | Inst::Class(_)
                | Inst::Step { .. }
                | Inst::Scan { .. }
                | Inst::Backreference { .. }
                | Inst::Match
        );
        !matches!(inst, Inst::AtStart)
    });
    anchored
}

/// What each of the first units of a match can be, for as many units as every match has.
fn prefix_guards(program: &Program) -> Vec<Guard> {
    let mut prefix = Vec::new();
    let mut frontier = vec![0];
    while prefix.len() < MAX_DEPTH {
        let (mut guard, mut next, mut may_end) = (Guard::NONE, Vec::new(), false);
        walk(program, frontier, |pc, inst| {
            match inst {
                Inst::Unit(_) | Inst::Class(_) => {
                    guard = guard.or(program.guards[pc]);
                    next.push(pc + 1);
                }
                Inst::Scan { class, max, .. } => {
                    guard = guard.or(program.classes[class].guard);
                    next.push(pc + 1);
                    next.extend((max > 1).then_some(pc));
                }
                // Coming round again stands for the second half of a pair.
                Inst::Step { .. } => {
                    guard = guard.or(program.guards[pc]);
                    next.extend([pc, pc + 1]);
                }
                Inst::Backreference { .. } | Inst::Match => may_end = true,
                _ => {}
            }
            true
        });
        if may_end {
            break;
        }
        prefix.push(guard);
        frontier = next;
    }
    prefix
}

fn leading_scan(program: &Program) -> Option<usize> {
    let insts = &program.insts;
    let is_preamble = |inst: &Inst| matches!(inst, Inst::Save { .. } | Inst::BetweenCodePoints);
    let pc = insts.iter().position(|inst| !is_preamble(inst))?;
    let mut targets = insts.iter().filter_map(|inst| inst.target());
    let runs_once = targets.all(|target| target as usize > pc);
    (runs_once && matches!(insts[pc], Inst::Scan { max: UNBOUNDED, .. })).then_some(pc)
}
