//! Everything in square brackets.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Parsed, Parser};
use crate::ast::Node;
use crate::charset::CharSet;
use crate::unicode::CaseFolding;
use crate::{Flags, SyntaxError};

/// The value of a class, which under `v` may hold strings too.
#[derive(Default)]
pub(super) struct ClassSet {
    /// Closed under case.
    characters: CharSet,
    /// Canonicalised, and never exactly one character long.
    strings: BTreeSet<Vec<u32>>,
    /// Decided by syntax, so it can hold even when `strings` is empty.
    may_contain_strings: bool,
}

impl From<CharSet> for ClassSet {
    fn from(characters: CharSet) -> ClassSet {
        ClassSet {
            characters,
            ..ClassSet::default()
        }
    }
}

impl ClassSet {
    pub(super) fn with_strings(
        characters: CharSet,
        strings: Vec<Vec<u32>>,
        folding: CaseFolding,
    ) -> ClassSet {
        let fold = |string: &Vec<u32>| string.iter().map(|&c| folding.canonicalize(c)).collect();
        ClassSet {
            characters: folding.close(characters),
            strings: strings.iter().map(fold).collect(),
            may_contain_strings: !strings.is_empty(),
        }
    }

    fn union(members: Vec<Member>, folding: CaseFolding) -> ClassSet {
        let mut union = ClassSet::default();
        let (mut unfolded, mut folded) = (Vec::new(), Vec::new());
        for member in members {
            match member {
                Member::Char(c) => unfolded.push((c, c)),
                Member::Range(first, last) => unfolded.push((first, last)),
                Member::Set(set) => {
                    folded.extend_from_slice(set.characters.ranges());
                    union.strings.extend(set.strings);
                    union.may_contain_strings |= set.may_contain_strings;
                }
            }
        }
        folded.extend_from_slice(folding.close(CharSet::from_ranges(unfolded)).ranges());
        union.characters = CharSet::from_ranges(folded);
        union
    }

    fn intersect(&mut self, other: &ClassSet) {
        self.characters = self.characters.intersection(&other.characters);
        self.strings.retain(|string| other.strings.contains(string));
        self.may_contain_strings &= other.may_contain_strings;
    }

    fn subtract(&mut self, other: &ClassSet) {
        self.characters = self.characters.difference(&other.characters);
        self.strings.retain(|text| !other.strings.contains(text));
    }
}

enum Member {
    Char(u32),
    Range(u32, u32),
    Set(ClassSet),
}

impl Member {
    fn range(first: &Member, last: &Member) -> Parsed<Member> {
        match (first, last) {
            (&Member::Char(first), &Member::Char(last)) if first <= last => {
                Ok(Member::Range(first, last))
            }
            (Member::Char(_), Member::Char(_)) => Err(SyntaxError::RangeOutOfOrder),
            _ => Err(SyntaxError::InvalidClass),
        }
    }
}

impl Parser<'_> {
    /// Parses what follows `[`.
    pub(super) fn class(&mut self) -> Parsed<Node> {
        let set = self.class_set()?;
        Ok(self.class_node(set))
    }

    /// Members are tried longest first.
    pub(super) fn class_node(&self, mut set: ClassSet) -> Node {
        let has_empty = set.strings.remove(&Vec::new());
        let mut strings = Vec::from_iter(set.strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let mut choices: Vec<_> = strings
            .iter()
            .map(|string| Node::sequence(string.iter().map(|&c| self.literal(c)).collect()))
            .collect();
        choices.push(Node::Set(set.characters));
        if has_empty {
            choices.push(Node::Sequence(Vec::new()));
        }
        Node::alternation(choices)
    }

    fn class_set(&mut self) -> Parsed<ClassSet> {
        let negated = self.eat("^");
        let set = if self.flags.has(Flags::UNICODE_SETS) {
            self.set_expression()?
        } else {
            self.class_ranges()?
        };
        match (negated, set.may_contain_strings) {
            (false, _) => Ok(set),
            (true, false) => Ok(set.characters.complement().into()),
            (true, true) => Err(SyntaxError::NegatedStrings),
        }
    }

    fn class_ranges(&mut self) -> Parsed<ClassSet> {
        let mut members = Vec::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.looking_at("-]") || !self.eat("-") {
                members.push(first);
                continue;
            }
            let last = self.class_atom()?;
            match Member::range(&first, &last) {
                Err(SyntaxError::InvalidClass) if !self.is_unicode() => {
                    members.extend([first, Member::Char('-'.into()), last]);
                }
                range => members.push(range?),
            }
        }
        Ok(ClassSet::union(members, self.folding()))
    }

    fn class_atom(&mut self) -> Parsed<Member> {
        if !self.eat("\\") {
            let c = self.next_char(self.is_unicode());
            return c.map(Member::Char).ok_or(SyntaxError::UnterminatedClass);
        }
        match self.class_escape()? {
            Some(set) => Ok(Member::Set(set)),
            None => self.character_escape(true).map(Member::Char),
        }
    }

    fn set_expression(&mut self) -> Parsed<ClassSet> {
        let mut members = Vec::new();
        while !self.eat("]") {
            let first = self.set_operand()?;
            if self.looking_at("&&") || self.looking_at("--") {
                if !members.is_empty() {
                    return Err(SyntaxError::InvalidSetOperation);
                }
                return self.set_operation(first);
            }
            members.push(if self.eat("-") {
                Member::range(&first, &Member::Char(self.set_character()?))?
            } else {
                first
            });
        }
        Ok(ClassSet::union(members, self.folding()))
    }

    /// Parses a chain of `&&` or of `--`, which do not mix.
    fn set_operation(&mut self, first: Member) -> Parsed<ClassSet> {
        let intersects = self.looking_at("&&");
        let mut result = ClassSet::union(vec![first], self.folding());
        while !self.eat("]") {
            if !self.eat(if intersects { "&&" } else { "--" }) {
                return Err(SyntaxError::InvalidSetOperation);
            }
            if intersects && self.looking_at("&") {
                return Err(SyntaxError::InvalidClassCharacter);
            }
            let operand = ClassSet::union(vec![self.set_operand()?], self.folding());
            if intersects {
                result.intersect(&operand);
            } else {
                result.subtract(&operand);
            }
        }
        Ok(result)
    }

    fn set_operand(&mut self) -> Parsed<Member> {
        if self.eat("[") {
            return self.nested(Self::class_set).map(Member::Set);
        }
        if self.eat("\\q{") {
            return self.string_disjunction().map(Member::Set);
        }
        if self.eat("\\") {
            if let Some(set) = self.class_escape()? {
                return Ok(Member::Set(set));
            }
            self.position -= 1;
        }
        self.set_character().map(Member::Char)
    }

    fn string_disjunction(&mut self) -> Parsed<ClassSet> {
        let (mut characters, mut strings) = (Vec::new(), Vec::new());
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some('|' | '}')) {
                string.push(self.set_character()?);
            }
            match string[..] {
                [c] => characters.push((c, c)),
                _ => strings.push(string),
            }
            if self.eat("}") {
                let characters = CharSet::from_ranges(characters);
                return Ok(ClassSet::with_strings(characters, strings, self.folding()));
            }
            self.position += 1;
        }
    }

    fn set_character(&mut self) -> Parsed<u32> {
        if self.eat("\\") {
            let Some(c) = self.peek().filter(|&c| "&-!#%,:;<=>@`~".contains(c)) else {
                return self.character_escape(true);
            };
            self.position += 1;
            return Ok(c.into());
        }
        match self.peek() {
            Some(c) if "()[]{}/-|".contains(c) => Err(SyntaxError::InvalidClassCharacter),
            Some(c) if "&!#$%*+,.:;<=>?@^`~".contains(c) && self.peek_at(1) == Some(c) => {
                Err(SyntaxError::InvalidSetOperation)
            }
            _ => self.next_char(true).ok_or(SyntaxError::UnterminatedClass),
        }
    }
}
