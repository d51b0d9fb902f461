//! Characters of strings, and the comparisons that need not look at a string's contents.

use tickscope_bytecode::TypeName;
use tickscope_vm::{JsString, Relation};

use super::operators::types_named;
use super::{Builder, Built};
use crate::graph::{Access, Class, Comparison, NodeId, Op, Reason, Types};
use crate::runtime::helpers;

/// What a string was made from. That comes before the string, so it can be used in its place.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    CodeUnit(NodeId),
    TypeOf(NodeId),
}

impl Builder<'_> {
    pub(super) fn char_code(&mut self, string: NodeId, index: NodeId) -> Built {
        if let Some(unit) = self
            .only_unit(string)
            .filter(|_| self.graph.as_int(index) == Some(0))
        {
            return Ok(unit);
        }
        self.guard_types(string, Types::STRING, Reason::NotString)?;
        let length = self.load_int(string, Access::EXTENT);
        self.guard_index(index, length)?;
        Ok(self.unit_at(string, index))
    }

    /// Builds `within` for the code unit at an index, or `outside` if the string has none there.
    pub(super) fn by_unit(
        &mut self,
        string: NodeId,
        index: NodeId,
        within: impl FnOnce(&mut Self, NodeId) -> Built,
        outside: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        self.guard_types(string, Types::STRING, Reason::NotString)?;
        let length = self.load_int(string, Access::EXTENT);
        let is_within = self.below(index, length);
        let read = |builder: &mut Self| {
            let unit = builder.unit_at(string, index);
            within(builder, unit)
        };
        self.choose(is_within, read, |builder| {
            builder.mark_cold();
            outside(builder)
        })
    }

    /// `charAt`, `charCodeAt` or `codePointAt`.
    pub(super) fn character(&mut self, method: &str, string: NodeId, index: NodeId) -> Built {
        let index = self.int32(index)?;
        let within = |builder: &mut Self, unit| match method {
            "charAt" => builder.string_from_code(unit),
            "charCodeAt" => Ok(unit),
            _ => builder.guard_code_point(unit),
        };
        if self.failures() == 0 {
            let unit = self.char_code(string, index)?;
            return within(self, unit);
        }
        // A scanner reads past the end once for each text, and needs its speed all the same.
        self.by_unit(string, index, within, |builder| {
            Ok(match method {
                "charAt" => builder.constant(builder.vm.empty_string()),
                "charCodeAt" => builder.graph.float(f64::NAN),
                _ => builder.undefined(),
            })
        })
    }

    /// Exits for a unit that may be half of a code point.
    fn guard_code_point(&mut self, unit: NodeId) -> Built {
        let surrogates = self.graph.int(0xd800);
        let is_whole = self.below(unit, surrogates);
        self.guard(is_whole, Reason::Unusual, None).map(|()| unit)
    }

    /// The index must be within the string.
    fn unit_at(&mut self, string: NodeId, index: NodeId) -> NodeId {
        let characters = self.pure(Op::Characters, &[string]);
        self.pure(Op::CharCode, &[string, characters, index])
    }

    pub(super) fn string_from_code(&mut self, code: NodeId) -> Built {
        let table = self.vm.roots.single_characters();
        let (count, table) = (self.graph.int(table.len() as i32), self.constant(table));
        let is_cached = self.below(code, count);
        let cached = |builder: &mut Self| {
            Ok(builder.node(
                Op::Load(Access::field(1, Class::FIXED)),
                &[table, code],
                Types::STRING,
            ))
        };
        let string = self.choose(is_cached, cached, |builder| {
            builder.mark_cold();
            builder.removable_helper(helpers::STRING_FROM_CODE, &[code])
        })?;
        self.origins.insert(string, Origin::CodeUnit(code));
        Ok(string)
    }

    pub(super) fn type_of(&mut self, value: NodeId) -> Built {
        let value = self.real(value);
        let name = self.removable_helper(helpers::TYPE_OF, &[value])?;
        self.origins.insert(name, Origin::TypeOf(value));
        Ok(name)
    }

    /// The code unit of a string that is known to have just one.
    fn only_unit(&mut self, string: NodeId) -> Option<NodeId> {
        if let Some(&Origin::CodeUnit(unit)) = self.origins.get(&string) {
            return Some(unit);
        }
        let constant = self.as_constant::<JsString>(string)?;
        (constant.len() == 1).then(|| self.graph.int(constant.units(self.vm).at(0).into()))
    }

    /// Whether two strings are equal, if their origins tell.
    pub(super) fn equality_by_origin(&mut self, [left, right]: [NodeId; 2]) -> Option<NodeId> {
        if let Some(units) = self.only_unit(left).zip(self.only_unit(right)) {
            return Some(self.pure(Op::CompareInt(Comparison::Equal), &[units.0, units.1]));
        }
        let (value, text) =
            [(left, right), (right, left)]
                .into_iter()
                .find_map(|(name, text)| match self.origins.get(&name)? {
                    &Origin::TypeOf(value) => Some((value, self.as_constant::<JsString>(text)?)),
                    Origin::CodeUnit(_) => None,
                })?;
        let name = TypeName::from_text(&text.to_string())?;
        Some(self.pure(Op::Is(types_named(name as u8)), &[value]))
    }

    /// Compared with a single character, a string is likely to be one too.
    pub(super) fn relate_strings(&mut self, relation: Relation, strings: [NodeId; 2]) -> Built {
        for string in strings {
            self.guard_types(string, Types::STRING, Reason::NotString)?;
        }
        let by_contents = |builder: &mut Self| {
            let relation = builder.graph.word(relation as u64);
            builder.helper(helpers::RELATE_STRINGS, &[relation, strings[0], strings[1]])
        };
        let units = strings.map(|string| self.only_unit(string));
        let is_single = match units {
            [None, None] => return by_contents(self),
            [Some(_), Some(_)] => self.graph.boolean(true),
            [left, _] => {
                let length = self.load_int(strings[usize::from(left.is_some())], Access::EXTENT);
                self.equals_int(length, 1)
            }
        };
        let by_units = |builder: &mut Self| {
            let first = builder.graph.int(0);
            let units = [0, 1]
                .map(|side| units[side].unwrap_or_else(|| builder.unit_at(strings[side], first)));
            Ok(builder.pure(Op::CompareInt(Comparison::Ordered(relation)), &units))
        };
        self.choose(is_single, by_units, by_contents)
    }

    /// `slice` or `substring`, with one or two integers.
    pub(super) fn part_of_string(
        &mut self,
        helper: crate::runtime::Helper,
        string: NodeId,
        start: NodeId,
        end: Option<NodeId>,
    ) -> Built {
        self.guard_types(string, Types::STRING, Reason::NotString)?;
        let end = end.unwrap_or_else(|| self.load_int(string, Access::EXTENT));
        let (start, end) = (self.int32(start)?, self.int32(end)?);
        self.helper(helper, &[string, start, end])
    }
}
