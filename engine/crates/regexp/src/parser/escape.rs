//! Everything after a backslash.

use super::class::ClassSet;
use super::{Parsed, Parser};
use crate::ast::{GroupRef, Node};
use crate::charset::{CharSet, MAX_CODE_POINT};
use crate::subject::{is_lead, is_trail, join_surrogates};
use crate::unicode::{character_property, string_property};
use crate::{Flags, SyntaxError};

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Parsed<Node> {
        if let Some(group) = self.group_reference()? {
            self.has_backreferences = true;
            return Ok(Node::Backreference(group, self.folding()));
        }
        if let Some(set) = self.class_escape()? {
            return Ok(self.class_node(set));
        }
        let c = self.character_escape(false)?;
        Ok(self.literal(c))
    }

    fn group_reference(&mut self) -> Parsed<Option<GroupRef>> {
        if self.has_named_groups && self.eat("k") {
            if !self.eat("<") {
                return Err(SyntaxError::InvalidNamedReference);
            }
            let name = self.group_name()?;
            self.referenced_names.push(name.clone());
            return Ok(Some(GroupRef::Name(name)));
        }
        if self.looking_at("0") {
            return Ok(None);
        }
        let number = self.attempt(|p| p.number(10).filter(|&n| n <= p.total_groups));
        Ok(number.map(GroupRef::Number))
    }

    /// Parses `\d`, `\s`, `\w`, `\p{…}` or a complement. The result is closed under case.
    pub(super) fn class_escape(&mut self) -> Parsed<Option<ClassSet>> {
        let letter = self.peek().ok_or(SyntaxError::EscapeAtEnd)?;
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            'd' => CharSet::digits(),
            's' => CharSet::white_space(),
            'w' => self.folding().close(CharSet::word()),
            'p' if self.is_unicode() => {
                self.position += 1;
                return self.property(negated).map(Some);
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(if negated { set.complement() } else { set }.into()))
    }

    fn property(&mut self, negated: bool) -> Parsed<ClassSet> {
        if !self.eat("{") {
            return Err(SyntaxError::InvalidPropertyName);
        }
        let mut expression = String::new();
        while !self.eat("}") {
            expression.push(self.peek().ok_or(SyntaxError::InvalidPropertyName)?);
            self.position += 1;
        }
        let folding = self.folding();
        let unicode_sets = self.flags.has(Flags::UNICODE_SETS);
        if let Some(set) = character_property(&expression) {
            // `v` folds before it complements, and `u` after: /\P{Lu}/iu matches "A".
            return Ok(ClassSet::from(match (negated, unicode_sets) {
                (false, _) => folding.close(set),
                (true, true) => folding.close(set).complement(),
                (true, false) => folding.close(set.complement()),
            }));
        }
        let (characters, strings) = string_property(&expression)
            .filter(|_| unicode_sets && !negated)
            .ok_or(SyntaxError::InvalidPropertyName)?;
        Ok(ClassSet::with_strings(characters, strings, folding))
    }

    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let letter = self.peek().ok_or(SyntaxError::EscapeAtEnd)?;
        let start = self.position;
        self.position += 1;
        let unicode = self.is_unicode();
        let value = match letter {
            'b' if in_class => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0A),
            'v' => Some(0x0B),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'c' => self.control_letter(in_class && !unicode),
            '0' if !matches!(self.peek(), Some('0'..='9')) => Some(0),
            '0'..='7' if !unicode => Some(self.legacy_octal(u32::from(letter) - u32::from('0'))),
            'x' => self.hex_digits(2),
            'u' => self.unicode_escape(unicode),
            '-' if in_class => Some(letter.into()),
            _ => r"^$\.*+?()[]{}|/".contains(letter).then_some(letter.into()),
        };
        match (value, letter) {
            (Some(value), _) => Ok(value),
            (None, '0') if unicode => Err(SyntaxError::InvalidDecimalEscape),
            (None, 'u' | 'c') if unicode => Err(SyntaxError::InvalidUnicodeEscape),
            (None, _) if unicode => Err(SyntaxError::InvalidEscape),
            (None, 'k') if self.has_named_groups => Err(SyntaxError::InvalidEscape),
            (None, 'c') => {
                // The backslash stands for itself, and the `c` is read again.
                self.position = start;
                Ok('\\'.into())
            }
            (None, _) => Ok(self.source[start].into()),
        }
    }

    fn control_letter(&mut self, lenient: bool) -> Option<u32> {
        let c = self.peek().filter(|&c| {
            c.is_ascii_alphabetic() || (lenient && (c.is_ascii_digit() || c == '_'))
        })?;
        self.position += 1;
        Some(u32::from(c) % 32)
    }

    fn legacy_octal(&mut self, first: u32) -> u32 {
        let more_digits = if first < 4 { 2 } else { 1 };
        (0..more_digits)
            .map_while(|_| self.digit(8))
            .fold(first, |value, digit| value * 8 + digit)
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        self.attempt(|p| (0..count).try_fold(0, |value, _| Some(value * 16 + p.digit(16)?)))
    }

    /// Parses what follows `\u`.
    pub(super) fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("{") {
            let value = self.number(16).filter(|&c| c <= MAX_CODE_POINT)?;
            return self.eat("}").then_some(value);
        }
        let unit = self.hex_digits(4)?;
        if !unicode || !is_lead(unit) {
            return Some(unit);
        }
        let trail = self.attempt(|parser| {
            parser.eat("\\u").then_some(())?;
            parser.hex_digits(4).filter(|&unit| is_trail(unit))
        });
        Some(trail.map_or(unit, |trail| join_surrogates(unit, trail)))
    }
}
