//! ECMAScript regular expressions.
//!
//! A [`Regex`] is a parsed pattern. The first search of a Latin-1 or a UTF-16 subject compiles it
//! to a backtracking program for that width, which is interpreted until it is hot and then
//! translated to machine code. A [`Matcher`] owns the memory that searches share.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use tickscope_regexp::{Matcher, Regex, Subject, Tiering};
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let regex = Regex::new(&pattern, "i".parse()?)?;
//! let mut matcher = Matcher::new(Tiering::WhenHot);
//! let subject = Subject::Latin1(b"width: 12PX");
//! let captures = matcher.find(&regex, subject, 0, &AtomicBool::new(false))?;
//! assert_eq!(captures.and_then(|captures| captures.get(1)), Some(7..9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod analysis;
mod ast;
mod charset;
mod compile;
mod error;
mod flags;
mod guard;
mod interpreter;
mod matcher;
#[cfg(all(feature = "native", target_arch = "x86_64", unix))]
mod native;
mod parser;
mod program;
mod regex;
mod start;
mod subject;
mod unicode;

pub use ast::NamedGroup;
pub use error::{MatchError, SyntaxError};
pub use flags::Flags;
pub use matcher::{Captures, Matcher, Tiering};
pub use regex::Regex;
pub use subject::Subject;
