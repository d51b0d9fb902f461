//! A parsed pattern and the code compiled from it.

use std::cell::OnceCell;

use crate::ast::{NamedGroup, Pattern};
use crate::program::Program;
use crate::start::StartFilter;
use crate::{Flags, SyntaxError, compile, parser};

/// A valid pattern with its flags.
pub struct Regex {
    pattern: Pattern,
    flags: Flags,
    /// For Latin-1 and for UTF-16 subjects.
    compiled: [OnceCell<Box<Compiled>>; 2],
}

pub(crate) struct Compiled {
    pub(crate) program: Program,
    pub(crate) filter: StartFilter,
    #[cfg(all(feature = "native", target_arch = "x86_64", unix))]
    pub(crate) native: crate::native::Tier,
}

impl Regex {
    /// Checks and parses `source`. Compilation waits for the first search.
    pub fn new(source: &[u16], flags: Flags) -> Result<Regex, SyntaxError> {
        Ok(Regex {
            pattern: parser::parse(source, flags)?,
            flags,
            compiled: Default::default(),
        })
    }

    /// The flags that it was created with.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as group 0.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.pattern.group_count as usize
    }

    /// The group names, in order of first appearance.
    #[inline]
    pub fn names(&self) -> &[NamedGroup] {
        &self.pattern.names
    }

    #[inline]
    pub(crate) fn compiled(&self, wide: bool) -> &Compiled {
        self.compiled[usize::from(wide)].get_or_init(|| {
            let program = compile::compile(&self.pattern, self.flags.is_unicode(), wide);
            Box::new(Compiled {
                filter: StartFilter::new(&self.pattern, &program),
                program,
                #[cfg(all(feature = "native", target_arch = "x86_64", unix))]
                native: Default::default(),
            })
        })
    }
}
