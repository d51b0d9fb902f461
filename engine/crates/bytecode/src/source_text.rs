//! A script's text, wherever it lives: in a string, the executable or a snapshot.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// Clones share the text.
#[derive(Clone)]
pub struct SourceText(Rc<dyn AsRef<str>>);

impl SourceText {
    /// Keeps the owner, and copies nothing.
    pub fn new(owner: impl AsRef<str> + 'static) -> Self {
        Self(Rc::new(owner))
    }
}

impl From<String> for SourceText {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for SourceText {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for SourceText {
    type Target = str;

    fn deref(&self) -> &str {
        (*self.0).as_ref()
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(output)
    }
}
