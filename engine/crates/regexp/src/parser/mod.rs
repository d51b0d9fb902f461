//! The pattern grammar, with the relaxations of Annex B when neither `u` nor `v` is set.

mod class;
mod escape;
mod group;

use std::collections::HashMap;
use std::ops::Range;

use crate::ast::{Assertion, NamedGroup, Node, Pattern, Repeat, UNBOUNDED};
use crate::charset::CharSet;
use crate::subject::code_point_at;
use crate::unicode::CaseFolding;
use crate::{Flags, SyntaxError};

/// Bounds the recursion of the parser and of every pass over the tree.
const MAX_DEPTH: usize = 400;

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'a> {
    source: &'a [u16],
    position: usize,
    /// The flags in force here, after modifiers.
    flags: Flags,
    depth: usize,
    /// Capturing groups in the whole pattern, which decides what `\2` means.
    total_groups: u32,
    /// Whether `\k` starts a reference.
    has_named_groups: bool,
    next_group: u32,
    names: Vec<NamedGroup>,
    name_indices: HashMap<String, usize>,
    referenced_names: Vec<String>,
    has_backreferences: bool,
    /// For each open disjunction, the groups in the alternatives before the current one.
    rival_groups: Vec<Range<u32>>,
}

pub(crate) fn parse(source: &[u16], flags: Flags) -> Parsed<Pattern> {
    let mut parser = Parser {
        source,
        position: 0,
        flags,
        depth: 0,
        total_groups: 0,
        has_named_groups: flags.is_unicode(),
        next_group: 1,
        names: Vec::new(),
        name_indices: HashMap::new(),
        referenced_names: Vec::new(),
        has_backreferences: false,
        rival_groups: Vec::new(),
    };
    parser.survey_groups();
    let root = parser.disjunction()?;
    if parser.peek().is_some() {
        return Err(SyntaxError::UnmatchedParenthesis);
    }
    let mut referenced = parser.referenced_names.iter();
    if referenced.any(|name| !parser.name_indices.contains_key(name)) {
        return Err(SyntaxError::UnknownGroupName);
    }
    Ok(Pattern {
        root,
        group_count: parser.next_group,
        names: parser.names,
        has_backreferences: parser.has_backreferences,
    })
}

impl Parser<'_> {
    /// A code unit to compare with syntax. Surrogates, which are never syntax, read as U+FFFD.
    fn peek_at(&self, offset: usize) -> Option<char> {
        let unit = *self.source.get(self.position + offset)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    fn looking_at(&self, text: &str) -> bool {
        text.char_indices().all(|(i, c)| self.peek_at(i) == Some(c))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.looking_at(text);
        if found {
            self.position += text.len();
        }
        found
    }

    /// Consumes a code point if `join_pairs`, otherwise a code unit.
    fn next_char(&mut self, join_pairs: bool) -> Option<u32> {
        let (c, width) = code_point_at(self.source, self.position, join_pairs)?;
        self.position += width;
        Some(c)
    }

    /// Runs `parse`, and rewinds if it finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn is_unicode(&self) -> bool {
        self.flags.is_unicode()
    }

    fn folding(&self) -> CaseFolding {
        match (self.flags.has(Flags::IGNORE_CASE), self.is_unicode()) {
            (false, _) => CaseFolding::Exact,
            (true, false) => CaseFolding::Upper,
            (true, true) => CaseFolding::Simple,
        }
    }

    fn literal(&self, c: u32) -> Node {
        match self.folding() {
            CaseFolding::Exact => Node::Char(c),
            folding => Node::Set(folding.close(CharSet::single(c))),
        }
    }

    fn disjunction(&mut self) -> Parsed<Node> {
        let first_group = self.next_group;
        let mut choices = Vec::new();
        loop {
            self.rival_groups.push(first_group..self.next_group);
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                terms.push(self.term()?);
            }
            self.rival_groups.pop();
            choices.push(Node::sequence(terms));
            if !self.eat("|") {
                return Ok(Node::alternation(choices));
            }
        }
    }

    fn term(&mut self) -> Parsed<Node> {
        if let Some(assertion) = self.assertion() {
            return Ok(Node::Assert(assertion));
        }
        let first_group = self.next_group;
        let is_lookahead = self.looking_at("(?=") || self.looking_at("(?!");
        let is_lookbehind = self.looking_at("(?<=") || self.looking_at("(?<!");
        let body = if self.eat("(") {
            self.nested(Self::group)?
        } else {
            self.atom()?
        };
        if is_lookbehind || (is_lookahead && self.is_unicode()) {
            return Ok(body);
        }
        self.quantified(body, first_group..self.next_group)
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.has(Flags::MULTILINE);
        let (assertion, width) = match (self.peek()?, self.peek_at(1)) {
            ('^', _) if multiline => (Assertion::LineStart, 1),
            ('^', _) => (Assertion::InputStart, 1),
            ('$', _) if multiline => (Assertion::LineEnd, 1),
            ('$', _) => (Assertion::InputEnd, 1),
            ('\\', Some(letter @ ('b' | 'B'))) => {
                let (negated, folding) = (letter == 'B', self.folding());
                (Assertion::WordBoundary { negated, folding }, 2)
            }
            _ => return None,
        };
        self.position += width;
        Some(assertion)
    }

    fn atom(&mut self) -> Parsed<Node> {
        if self.bounds().is_some() {
            return Err(SyntaxError::NothingToRepeat);
        }
        let c = self.next_char(self.is_unicode());
        let c = c.expect("a term is not empty");
        match char::from_u32(c) {
            Some('.') if self.flags.has(Flags::DOT_ALL) => Ok(Node::Set(CharSet::all())),
            Some('.') => Ok(Node::Set(CharSet::line_terminators().complement())),
            Some('[') => self.class(),
            Some('\\') => self.atom_escape(),
            Some('{' | '}' | ']') if self.is_unicode() => Err(SyntaxError::LoneQuantifierBrackets),
            _ => Ok(self.literal(c)),
        }
    }

    fn quantified(&mut self, body: Node, groups: Range<u32>) -> Parsed<Node> {
        let Some((min, max)) = self.bounds() else {
            if self.is_unicode() && self.looking_at("{") {
                return Err(SyntaxError::IncompleteQuantifier);
            }
            return Ok(body);
        };
        if min > max {
            return Err(SyntaxError::QuantifierOutOfOrder);
        }
        Ok(Node::Repeat(Box::new(Repeat {
            body,
            min,
            max,
            greedy: !self.eat("?"),
            groups,
        })))
    }

    fn bounds(&mut self) -> Option<(u32, u32)> {
        self.attempt(|parser| {
            let opener = parser.peek()?;
            parser.position += 1;
            match opener {
                '*' => Some((0, UNBOUNDED)),
                '+' => Some((1, UNBOUNDED)),
                '?' => Some((0, 1)),
                '{' => {
                    let min = parser.number(10)?;
                    let max = if parser.eat(",") {
                        parser.number(10).unwrap_or(UNBOUNDED)
                    } else {
                        min
                    };
                    parser.eat("}").then_some((min, max))
                }
                _ => None,
            }
        })
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = self.peek()?.to_digit(radix)?;
        self.position += 1;
        Some(digit)
    }

    /// One or more digits. The value saturates, far beyond the length of any subject.
    fn number(&mut self, radix: u32) -> Option<u32> {
        let mut value = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            value = value.saturating_mul(radix).saturating_add(digit);
        }
        Some(value)
    }
}
