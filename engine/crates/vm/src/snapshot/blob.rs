//! Shared bytes, wherever they live: in the executable, a mapped file or a vector.

use std::ops::{Deref, Range};
use std::rc::Rc;

/// Clones and slices share the bytes.
#[derive(Clone)]
pub struct Blob {
    owner: Rc<dyn AsRef<[u8]>>,
    range: Range<usize>,
}

impl Blob {
    pub fn new(owner: impl AsRef<[u8]> + 'static) -> Self {
        Self {
            range: 0..owner.as_ref().len(),
            owner: Rc::new(owner),
        }
    }

    /// `None` if the range is not within it.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        let start = self.range.start;
        Some(Self {
            owner: self.owner.clone(),
            range: start + range.start..start + range.end,
        })
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}
