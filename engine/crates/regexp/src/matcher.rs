//! The entry to a search, and the memory that searches share.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use crate::interpreter::{self, Frame, Search};
use crate::program::UNSET;
use crate::regex::Compiled;
use crate::subject::{Unit, splits_pair};
use crate::{Flags, MatchError, Regex, Subject};

/// The stack is 256 MiB of address space, of which only the part in use is ever touched.
const STACK_FRAMES: usize = 1 << 24;

/// Byte offsets into a subject must fit in 31 bits.
const MAX_SUBJECT_LENGTH: usize = (1 << 30) - 1;

/// When patterns become machine code, on targets that have the back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiering {
    /// Never.
    InterpretOnly,
    /// Once they have been used often, or on a long subject.
    WhenHot,
    /// At the first search.
    Immediately,
}

/// Runs searches, without allocating for each.
pub struct Matcher {
    /// When to use machine code.
    pub tiering: Tiering,
    registers: Vec<u32>,
    stack: Vec<Frame>,
}

/// The groups of a match, in code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures<'a>(&'a [u32]);

impl<'a> Captures<'a> {
    /// The inverse of [`Captures::bounds`], for keeping a match beyond the next search.
    #[inline]
    pub fn from_bounds(bounds: &'a [u32]) -> Captures<'a> {
        Captures(bounds)
    }

    /// Two words for each group.
    #[inline]
    pub fn bounds(self) -> &'a [u32] {
        self.0
    }

    /// The number of groups, counting the whole match.
    #[inline]
    pub fn count(self) -> usize {
        self.0.len() / 2
    }

    /// The whole match.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// A group, if it exists and took part in the match.
    #[inline]
    pub fn get(self, group: usize) -> Option<Range<usize>> {
        match *self.0.get(group * 2..group * 2 + 2)? {
            [start, end] if start != UNSET => Some(start as usize..end as usize),
            _ => None,
        }
    }
}

impl Matcher {
    /// Reserves nothing until the first search.
    pub fn new(tiering: Tiering) -> Matcher {
        Matcher {
            tiering,
            registers: Vec::new(),
            stack: Vec::new(),
        }
    }

    /// Finds the first match at or after `from`, or exactly at `from` if the pattern is sticky.
    /// The search gives up soon after `interrupt` is raised.
    ///
    /// # Panics
    ///
    /// If the subject has 2³⁰ code units or more.
    #[inline]
    pub fn find(
        &mut self,
        regex: &Regex,
        subject: Subject<'_>,
        from: usize,
        interrupt: &AtomicBool,
    ) -> Result<Option<Captures<'_>>, MatchError> {
        let found = match subject {
            Subject::Latin1(text) => self.find_in(regex, text, from, interrupt)?,
            Subject::Utf16(text) => self.find_in(regex, text, from, interrupt)?,
        };
        Ok(found.then(|| Captures(&self.registers[..regex.group_count() * 2])))
    }

    fn find_in<U: Unit>(
        &mut self,
        regex: &Regex,
        text: &[U],
        from: usize,
        interrupt: &AtomicBool,
    ) -> Result<bool, MatchError> {
        assert!(text.len() <= MAX_SUBJECT_LENGTH, "the subject is too long");
        let compiled = regex.compiled(U::WIDE);
        let flags = regex.flags();
        let from = from - usize::from(flags.is_unicode() && splits_pair(text, from));
        let filter = &compiled.filter;
        let Some(starts) = filter.candidates(text.len(), from, flags.has(Flags::STICKY)) else {
            return Ok(false);
        };
        // Tokenisers try many anchored patterns at each position, and most fail at once.
        if starts.start() == starts.end() && !filter.admits(text, *starts.start()) {
            return Ok(false);
        }
        if self.stack.is_empty() {
            self.stack = vec![[0; 4]; STACK_FRAMES];
        }
        if self.registers.len() < compiled.program.register_count {
            self.registers.resize(compiled.program.register_count, 0);
        }
        self.registers[2..regex.group_count() * 2].fill(UNSET);
        let search = Search {
            text,
            starts,
            registers: &mut self.registers,
            stack: &mut self.stack,
            interrupt,
        };
        let result = run(compiled, self.tiering, regex.group_count(), search);
        if result == Err(MatchError::StackExhausted) {
            // Every page has been touched; give them back.
            self.stack = Vec::new();
        }
        result
    }
}

#[inline]
#[cfg_attr(
    not(all(feature = "native", target_arch = "x86_64", unix)),
    expect(unused_variables)
)]
fn run<U: Unit>(
    compiled: &Compiled,
    tiering: Tiering,
    group_count: usize,
    search: Search<'_, U>,
) -> Result<bool, MatchError> {
    #[cfg(all(feature = "native", target_arch = "x86_64", unix))]
    if let Some(code) = crate::native::code_for(compiled, tiering, &search) {
        return code.run(search, group_count);
    }
    interpreter::run(&compiled.program, &compiled.filter, search)
}
