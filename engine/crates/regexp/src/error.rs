//! What can go wrong. Syntax errors are worded as Node words them, so that they can be searched for.

use thiserror::Error;

/// Why a pattern or its flags were refused.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum SyntaxError {
    #[error("Invalid flags")]
    InvalidFlags,
    #[error("Unterminated group")]
    UnterminatedGroup,
    #[error("Unmatched ')'")]
    UnmatchedParenthesis,
    #[error("Invalid group")]
    InvalidGroup,
    #[error("Invalid flag group")]
    InvalidFlagGroup,
    #[error("Repeated flag in flag group")]
    RepeatedFlag,
    #[error("Nothing to repeat")]
    NothingToRepeat,
    #[error("Lone quantifier brackets")]
    LoneQuantifierBrackets,
    #[error("Incomplete quantifier")]
    IncompleteQuantifier,
    #[error("numbers out of order in {{}} quantifier")]
    QuantifierOutOfOrder,
    #[error("\\ at end of pattern")]
    EscapeAtEnd,
    #[error("Invalid escape")]
    InvalidEscape,
    #[error("Invalid decimal escape")]
    InvalidDecimalEscape,
    #[error("Invalid Unicode escape")]
    InvalidUnicodeEscape,
    #[error("Invalid property name")]
    InvalidPropertyName,
    #[error("Invalid capture group name")]
    InvalidGroupName,
    #[error("Duplicate capture group name")]
    DuplicateGroupName,
    #[error("Invalid named reference")]
    InvalidNamedReference,
    #[error("Invalid named capture referenced")]
    UnknownGroupName,
    #[error("Unterminated character class")]
    UnterminatedClass,
    #[error("Invalid character class")]
    InvalidClass,
    #[error("Range out of order in character class")]
    RangeOutOfOrder,
    #[error("Invalid set operation in character class")]
    InvalidSetOperation,
    #[error("Invalid character in character class")]
    InvalidClassCharacter,
    #[error("Negated character class may contain strings")]
    NegatedStrings,
    #[error("Too many captures")]
    TooManyCaptures,
    #[error("Regular expression too deeply nested")]
    TooDeep,
}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum MatchError {
    /// The interrupt flag was raised.
    #[error("the search was interrupted")]
    Interrupted,
    /// The search had too many choices to remember.
    #[error("the backtrack stack is exhausted")]
    StackExhausted,
}
