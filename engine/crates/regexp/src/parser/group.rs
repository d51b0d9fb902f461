//! Everything in parentheses.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Parsed, Parser};
use crate::ast::{Look, NamedGroup, Node};
use crate::{Flags, SyntaxError};

const MAX_GROUPS: u32 = 32_767;

impl Parser<'_> {
    /// Counts the groups ahead of parsing, because escapes may refer to later ones.
    pub(super) fn survey_groups(&mut self) {
        let classes_nest = self.flags.has(Flags::UNICODE_SETS);
        let mut open_classes = 0_usize;
        while let Some(c) = self.peek() {
            self.position += 1;
            match c {
                '\\' => self.position += 1,
                '[' if open_classes == 0 || classes_nest => open_classes += 1,
                ']' => open_classes = open_classes.saturating_sub(1),
                '(' if open_classes == 0 => {
                    let named =
                        self.looking_at("?<") && !matches!(self.peek_at(2), Some('=' | '!'));
                    self.has_named_groups |= named;
                    self.total_groups += u32::from(named || !self.looking_at("?"));
                }
                _ => {}
            }
        }
        self.position = 0;
    }

    /// Parses what follows `(`.
    pub(super) fn group(&mut self) -> Parsed<Node> {
        let outer_flags = self.flags;
        let first_group = self.next_group;
        let look = self.look_opener();
        let captures = look.is_none() && self.group_opener()?;
        let body = self.disjunction()?;
        self.flags = outer_flags;
        if !self.eat(")") {
            return Err(SyntaxError::UnterminatedGroup);
        }
        Ok(match look {
            Some((behind, negated)) => Node::Look(Box::new(Look {
                body,
                behind,
                negated,
                groups: first_group..self.next_group,
            })),
            None if captures => Node::Capture(first_group, Box::new(body)),
            None => body,
        })
    }

    /// Whether a lookaround that starts here looks behind, and whether it is negated.
    fn look_opener(&mut self) -> Option<(bool, bool)> {
        let opener = ["?=", "?!", "?<=", "?<!"]
            .into_iter()
            .find(|opener| self.eat(opener))?;
        Some((opener.contains('<'), opener.contains('!')))
    }

    /// Consumes a name or modifiers, and tells whether the group captures.
    fn group_opener(&mut self) -> Parsed<bool> {
        if self.eat("?<") {
            let name = self.group_name()?;
            self.declare_name(name)?;
        } else if self.eat("?") {
            self.modifiers()?;
            return Ok(false);
        }
        if self.next_group > MAX_GROUPS {
            return Err(SyntaxError::TooManyCaptures);
        }
        self.next_group += 1;
        Ok(true)
    }

    fn modifiers(&mut self) -> Parsed<()> {
        let mut seen = Flags::default();
        let mut removing = false;
        while !self.eat(":") {
            if !removing && self.eat("-") {
                removing = true;
                continue;
            }
            let flag = match self.peek() {
                Some('i') => Flags::IGNORE_CASE,
                Some('m') => Flags::MULTILINE,
                Some('s') => Flags::DOT_ALL,
                _ => return Err(SyntaxError::InvalidGroup),
            };
            if seen.has(flag) {
                return Err(SyntaxError::RepeatedFlag);
            }
            self.position += 1;
            seen = seen.with(flag);
            self.flags = if removing {
                self.flags.without(flag)
            } else {
                self.flags.with(flag)
            };
        }
        if removing && seen == Flags::default() {
            return Err(SyntaxError::InvalidFlagGroup);
        }
        Ok(())
    }

    /// Parses what follows `<`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let code = if self.eat("\\u") {
                self.unicode_escape(true)
            } else {
                self.next_char(true)
            };
            let allowed = |&c: &char| match c {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(c),
                '\u{200C}' | '\u{200D}' => true,
                _ => CodePointSetData::new::<IdContinue>().contains(c),
            };
            let c = code.and_then(char::from_u32).filter(allowed);
            name.push(c.ok_or(SyntaxError::InvalidGroupName)?);
        }
        Ok(name)
    }

    fn declare_name(&mut self, name: String) -> Parsed<()> {
        let Some(&index) = self.name_indices.get(&name) else {
            self.name_indices.insert(name.clone(), self.names.len());
            let groups = vec![self.next_group];
            self.names.push(NamedGroup { name, groups });
            return Ok(());
        };
        // Earlier namesakes exclude the latest one, so whatever excludes it excludes them too.
        let groups = &mut self.names[index].groups;
        let latest = groups[groups.len() - 1];
        if !self.rival_groups.iter().any(|r| r.contains(&latest)) {
            return Err(SyntaxError::DuplicateGroupName);
        }
        groups.push(self.next_group);
        Ok(())
    }
}
