//! Which registers, and whether the accumulator, may still be read at each point of a function.

use crate::{AccumulatorUse, Constant, FunctionTemplate, Instruction, Listing, Register};

/// The analysis gives up past this many word operations, so that no function takes quadratic time.
const WORK_LIMIT: usize = 1 << 26;

/// The live values at one point. Bit 0 is the accumulator, and the registers follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Live<'a>(&'a [u64]);

fn bit_of(register: Register) -> (usize, u64) {
    let bit = register.index() + 1;
    (bit / 64, 1 << (bit % 64))
}

impl Live<'_> {
    pub fn accumulator(self) -> bool {
        self.0[0] & 1 != 0
    }

    pub fn contains(self, register: Register) -> bool {
        let (word, mask) = bit_of(register);
        self.0.get(word).is_some_and(|word| word & mask != 0)
    }

    /// The live registers, ascending.
    pub fn registers(self) -> impl Iterator<Item = Register> {
        (0..self.0.len() as u32 * 64 - 1)
            .map(Register)
            .filter(move |&register| self.contains(register))
    }
}

/// A walk from the last step of a listing to the first: for each, call [`Self::after`] and then
/// [`Self::before`]. Between the two calls the step may be removed.
pub struct LivenessWalk {
    /// For each target of a jump or an exception, where its set starts in `rows`.
    row_of: Vec<u32>,
    rows: Vec<u64>,
    current: Vec<u64>,
    loop_changed: bool,
    is_header: Vec<bool>,
}

const NO_ROW: u32 = u32::MAX;

impl LivenessWalk {
    /// Solves for the loops, which is all that a backward walk cannot know. `None` if the function
    /// is too large.
    pub fn new(listing: &Listing, constants: &[Constant], register_count: u32) -> Option<Self> {
        let words = register_count as usize / 64 + 1;
        let mut length = 0;
        let mut row_of = vec![NO_ROW; listing.steps.len()];
        for (row, _) in row_of
            .iter_mut()
            .zip(listing.targets())
            .filter(|(_, is_target)| *is_target)
        {
            *row = length as u32;
            length += words;
        }
        let mut is_header = vec![false; listing.steps.len()];
        let mut pass_cost = listing.steps.len() + 4 * length;
        let mut loop_changed = false;
        for step in &listing.steps {
            if let Instruction::JumpLoop { offset } = step.instruction {
                is_header[offset as usize] = true;
                loop_changed = true;
            }
            pass_cost += step.handler.map_or(0, |_| words);
        }
        let mut budget = WORK_LIMIT.checked_sub(pass_cost)?;
        let mut walk = Self {
            row_of,
            rows: vec![0; length],
            current: vec![0; words],
            loop_changed,
            is_header,
        };
        while std::mem::take(&mut walk.loop_changed) {
            budget = budget.checked_sub(pass_cost)?;
            for index in (0..listing.steps.len()).rev() {
                walk.after(listing, index);
                walk.before(listing, constants, index);
            }
        }
        Some(walk)
    }

    fn include(&mut self, target: usize) {
        let row = &self.rows[self.row_of[target] as usize..];
        self.current
            .iter_mut()
            .zip(row)
            .for_each(|(word, other)| *word |= other);
    }

    /// What is live once the step at `index` has run without throwing.
    pub fn after(&mut self, listing: &Listing, index: usize) -> Live<'_> {
        if index + 1 == listing.steps.len()
            || !listing.steps[index].instruction.opcode().falls_through()
        {
            self.current.fill(0);
        }
        listing.for_each_jump(index, |target| self.include(target));
        Live(&self.current)
    }

    /// What is live when the step at `index` starts.
    pub fn before(&mut self, listing: &Listing, constants: &[Constant], index: usize) -> Live<'_> {
        let instruction = listing.steps[index].instruction;
        let accumulator = match instruction.opcode().accumulator_use() {
            AccumulatorUse::Keep => self.current[0] & 1,
            AccumulatorUse::Write => 0,
            AccumulatorUse::Read | AccumulatorUse::ReadWrite => 1,
        };
        instruction.for_each_write(|register| {
            let (word, mask) = bit_of(register);
            self.current[word] &= !mask;
        });
        instruction.for_each_read(constants, |register| {
            let (word, mask) = bit_of(register);
            self.current[word] |= mask;
        });
        if let Some(handler) = listing.catcher(index) {
            self.include(handler);
        }
        self.current[0] = self.current[0] & !1 | accumulator;
        if self.row_of[index] != NO_ROW {
            let row = &mut self.rows[self.row_of[index] as usize..][..self.current.len()];
            self.loop_changed |= self.is_header[index] && *row != *self.current;
            row.copy_from_slice(&self.current);
        }
        Live(&self.current)
    }
}

/// The live values around every instruction of a valid function.
pub struct Liveness {
    offsets: Vec<u32>,
    words: usize,
    before: Vec<u64>,
    after: Vec<u64>,
}

impl Liveness {
    /// `None` if the function is too large.
    pub fn of(template: &FunctionTemplate) -> Option<Self> {
        let (listing, offsets) = Listing::decode(template)?;
        let mut walk = LivenessWalk::new(&listing, &template.constants, template.register_count)?;
        let words = walk.current.len();
        let length = Some(words * offsets.len()).filter(|&length| length < WORK_LIMIT / 8)?;
        let (mut before, mut after) = (vec![0; length], vec![0; length]);
        for index in (0..offsets.len()).rev() {
            let row = index * words..(index + 1) * words;
            after[row.clone()].copy_from_slice(walk.after(&listing, index).0);
            before[row].copy_from_slice(walk.before(&listing, &template.constants, index).0);
        }
        Some(Self {
            offsets,
            words,
            before,
            after,
        })
    }

    fn row(&self, offset: u32) -> std::ops::Range<usize> {
        let index = self.offsets.partition_point(|&start| start <= offset) - 1;
        index * self.words..(index + 1) * self.words
    }

    /// What is live when the instruction at `offset` starts, with what its handler needs.
    pub fn before(&self, offset: u32) -> Live<'_> {
        Live(&self.before[self.row(offset)])
    }

    /// What is live once the instruction at `offset` has run without throwing.
    pub fn after(&self, offset: u32) -> Live<'_> {
        Live(&self.after[self.row(offset)])
    }
}
