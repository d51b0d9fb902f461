//! The built-ins that optimised code does itself, or knows to be harmless.

use tickscope_vm::ic::Seen;
use tickscope_vm::{CellKind, FunctionInfo, Relation};

use super::array_methods::PUT;
use super::elements::FAST_KINDS;
use super::{Builder, Built};
use crate::graph::{
    Access, CheckedOp, Comparison, Effects, FloatOp, IntOp, NodeId, Op, Reason, Types,
};
use crate::runtime::helpers;

impl Builder<'_> {
    pub(super) fn call_native(
        &mut self,
        callee: NodeId,
        info: FunctionInfo,
        this: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built {
        // Only the engine names native functions, so a script cannot pose as one.
        let name = info.display_name().to_string();
        let is_own = info.realm() == self.info().realm() && self.may_guess();
        if is_own && let Some(result) = self.intrinsic(info, &name, this, arguments, count)? {
            return Ok(result);
        }
        let (effects, types) = self
            .harmless(&name, this, arguments)?
            .map_or((Effects::ALL, Types::VALUE), |types| (Effects::NONE, types));
        self.call_entry_with(callee, this, arguments, None, effects, types)
    }

    /// The types of the result, if the call can run no JavaScript and write nothing that is loaded.
    fn harmless(&mut self, name: &str, this: NodeId, arguments: &[NodeId]) -> Built<Option<Types>> {
        let (owner, method) = name.rsplit_once('.').unwrap_or_default();
        let (receiver, accepted, result) = match (owner, method) {
            (
                "Map.prototype" | "Set.prototype" | "WeakMap.prototype" | "WeakSet.prototype",
                "has" | "delete",
            ) => return Ok(Some(Types::BOOLEAN)),
            (
                "Map.prototype" | "Set.prototype" | "WeakMap.prototype" | "WeakSet.prototype",
                "get" | "set" | "add",
            ) => return Ok(Some(Types::VALUE)),
            ("get Map.prototype" | "get Set.prototype", "size") => return Ok(Some(Types::NUMBER)),
            _ if self.failures() > 0 => return Ok(None),
            ("Math", _) if method != "sumPrecise" => (Types::ANY, Types::NUMBER, Types::NUMBER),
            (
                "String.prototype",
                "slice" | "substring" | "substr" | "charAt" | "toLowerCase" | "toUpperCase"
                | "trim",
            ) => (
                Types::STRING,
                Types::NUMBER | Types::UNDEFINED,
                Types::STRING,
            ),
            ("String.prototype", "charCodeAt" | "indexOf" | "lastIndexOf") => (
                Types::STRING,
                Types::STRING | Types::NUMBER | Types::UNDEFINED,
                Types::NUMBER,
            ),
            _ => return Ok(None),
        };
        self.guard_types(this, receiver, Reason::NotString)?;
        for &argument in arguments {
            self.guard_types(argument, accepted, Reason::Unusual)?;
        }
        Ok(Some(result))
    }

    fn intrinsic(
        &mut self,
        native: FunctionInfo,
        name: &str,
        this: NodeId,
        arguments: &[NodeId],
        count: u32,
    ) -> Built<Option<NodeId>> {
        if let Some(method) = name.strip_prefix("Math.") {
            return self.math(method, arguments);
        }
        let undefined = self.undefined();
        let first = arguments.first().copied().unwrap_or(undefined);
        Ok(Some(match (name, arguments) {
            ("Function.prototype.call", _) => {
                self.call(this, first, arguments.get(1..).unwrap_or(&[]), count)?
            }
            ("Function.prototype.apply", &[receiver, list]) => match self.known_elements(list) {
                Some(arguments) => self.call(this, receiver, &arguments, count)?,
                None => return Ok(None),
            },
            ("Number.isNaN" | "Number.isFinite" | "Number.isInteger", _) => {
                let value = self.real(first);
                let is_number = self.pure(Op::Is(Types::NUMBER), &[value]);
                self.choose(
                    is_number,
                    |builder| builder.test_number(&name["Number.".len()..], value),
                    |builder| Ok(builder.graph.boolean(false)),
                )?
            }
            ("Boolean", [_]) => {
                let value = self.real(first);
                self.truthy(value)
            }
            ("Number", [_]) if self.is(first, Types::NUMBER) => first,
            ("String", [_]) if self.is(first, Types::NUMBER | Types::STRING) => {
                self.convert_to_string(first)?
            }
            (_, &[array, index, value]) if name == PUT.name => {
                let index = self.int32(index)?;
                self.store_any_element(array, index, value, FAST_KINDS, Seen::empty())?;
                undefined
            }
            (
                "String.prototype.charAt"
                | "String.prototype.charCodeAt"
                | "String.prototype.codePointAt",
                [_],
            ) if self.failures() <= 1 => {
                self.character(&name["String.prototype.".len()..], this, first)?
            }
            _ if self.failures() > 0 => return Ok(None),
            ("Object.prototype.hasOwnProperty", [_]) => self.has_own(this, first)?,
            ("Object.hasOwn", &[object, key]) => self.has_own(object, key)?,
            ("Array.prototype.at", [_]) => self.element_at(this, first)?,
            ("isNaN" | "isFinite", [_]) => self.test_number(name, first)?,
            ("Array", _) => self.construct_array(arguments)?,
            ("String.prototype.slice", [_] | [_, _]) => {
                self.part_of_string(helpers::SLICE, this, first, arguments.get(1).copied())?
            }
            ("String.prototype.substring", [_] | [_, _]) => {
                self.part_of_string(helpers::SUBSTRING, this, first, arguments.get(1).copied())?
            }
            ("String.fromCharCode", [_]) => {
                let (code, mask) = (self.truncate(first, Types::NUMBER)?, self.graph.int(0xffff));
                let unit = self.pure(Op::Int(IntOp::And), &[code, mask]);
                self.string_from_code(unit)?
            }
            ("Array.isArray", [_]) => self.is_array(first)?,
            ("Array.prototype.push", [_]) => self.push(this, first)?,
            ("Array.prototype.pop", []) => self.pop(this)?,
            _ if let Some(method) = name.strip_prefix("Array.prototype.") => {
                return self.array_method(native, method, this, arguments, count);
            }
            _ if let Some(method) = name.strip_prefix("DataView.prototype.") => {
                return self.data_view_method(method, this, arguments);
            }
            _ => return Ok(None),
        }))
    }

    /// `isNaN`, `isFinite` or `isInteger` of a number.
    fn test_number(&mut self, test: &str, value: NodeId) -> Built {
        const EQUAL: Op = Op::CompareFloat(Comparison::Equal);
        if self.is(value, Types::SMI) {
            return Ok(self.graph.boolean(test != "isNaN"));
        }
        let (number, zero) = (self.float64(value, Types::NUMBER)?, self.graph.float(0.0));
        let subtracted = match test {
            "isNaN" => {
                let is_ordered = self.pure(EQUAL, &[number, number]);
                return Ok(self.not(is_ordered));
            }
            "isFinite" => number,
            _ => self.pure(Op::Float(FloatOp::Trunc), &[number]),
        };
        // An infinity less itself is NaN.
        let difference = self.pure(Op::Float(FloatOp::Sub), &[number, subtracted]);
        Ok(self.pure(EQUAL, &[difference, zero]))
    }

    fn math(&mut self, method: &str, arguments: &[NodeId]) -> Built<Option<NodeId>> {
        let are_integers = arguments
            .iter()
            .all(|&argument| self.is(argument, Types::SMI));
        let op = match (method, arguments) {
            ("min" | "max", &[ref first @ .., last]) if (2..8).contains(&first.len()) => {
                let Some(first) = self.math(method, first)? else {
                    return Ok(None);
                };
                return self.math(method, &[first, last]);
            }
            ("imul", &[left, right]) => {
                let integers = [
                    self.truncate(left, Types::NUMBER)?,
                    self.truncate(right, Types::NUMBER)?,
                ];
                return Ok(Some(self.pure(Op::Int(IntOp::Mul), &integers)));
            }
            ("clz32", &[value]) => {
                let integer = self.truncate(value, Types::NUMBER)?;
                return Ok(Some(self.pure(Op::Int(IntOp::LeadingZeros), &[integer])));
            }
            ("floor" | "ceil" | "trunc" | "round", &[value]) if are_integers => {
                return Ok(Some(value));
            }
            // Call sites keep no hints, so these guess integers first.
            ("min" | "max", &[left, right]) if are_integers || self.may_be_integers(arguments) => {
                let integers = [self.int32(left)?, self.int32(right)?];
                return Ok(Some(self.pure(
                    Op::Int(if method == "min" {
                        IntOp::Min
                    } else {
                        IntOp::Max
                    }),
                    &integers,
                )));
            }
            ("abs", &[value]) if self.may_be_integers(arguments) => {
                let (integer, zero) = (self.int32(value)?, self.graph.int(0));
                let negated = self.checked(
                    Op::Checked(CheckedOp::Sub),
                    &[zero, integer],
                    Reason::Overflow,
                    None,
                );
                return Ok(Some(self.pure(Op::Int(IntOp::Max), &[integer, negated])));
            }
            ("min", [_, _]) => FloatOp::Min,
            ("max", [_, _]) => FloatOp::Max,
            ("pow", [_, _]) => FloatOp::Pow,
            ("abs", [_]) => FloatOp::Abs,
            ("sqrt", [_]) => FloatOp::Sqrt,
            ("fround", [_]) => FloatOp::ToSingle,
            ("floor", [_]) => FloatOp::Floor,
            ("ceil", [_]) => FloatOp::Ceil,
            ("trunc", [_]) => FloatOp::Trunc,
            ("round", [_]) => FloatOp::Round,
            _ => return Ok(None),
        };
        let floats = arguments
            .iter()
            .map(|&argument| self.float64(argument, Types::NUMBER))
            .collect::<Built<Vec<_>>>()?;
        let types = if matches!(op, FloatOp::Sqrt | FloatOp::ToSingle) {
            Types::DOUBLE
        } else {
            Types::NUMBER
        };
        let result = self.node(Op::Float(op), &floats, types);
        if matches!(
            op,
            FloatOp::Floor | FloatOp::Ceil | FloatOp::Trunc | FloatOp::Round
        ) && self.failures() == 0
        {
            return Ok(Some(self.checked(
                Op::ToInt32,
                &[result],
                Reason::LostPrecision,
                Some(result),
            )));
        }
        Ok(Some(result))
    }

    fn may_be_integers(&self, values: &[NodeId]) -> bool {
        self.failures() == 0
            && values
                .iter()
                .all(|&value| self.graph[value].repr != crate::graph::Repr::Float64)
    }

    fn has_own(&mut self, object: NodeId, key: NodeId) -> Built {
        let answer = self.helper(helpers::HAS_OWN, &[object, key])?;
        self.guard_present(answer, Reason::Unusual, Some(object))?;
        Ok(answer)
    }

    fn is_array(&mut self, value: NodeId) -> Built {
        let is_object = self.pure(Op::Is(Types::OBJECT), &[value]);
        let of_object = |builder: &mut Self| {
            let kind = builder.load_int(value, Access::KIND);
            let is_proxy = builder.equals_int(kind, CellKind::Proxy as i32);
            let is_ordinary = builder.not(is_proxy);
            builder.guard(is_ordinary, Reason::Unusual, Some(value))?;
            Ok(builder.equals_int(kind, CellKind::Array as i32))
        };
        // A revoked proxy of a function throws.
        self.guard_types(value, !Types::FUNCTION, Reason::Unusual)?;
        self.choose(is_object, of_object, |builder| {
            Ok(builder.graph.boolean(false))
        })
    }

    /// Gives the length of a plain array with fast elements.
    pub(super) fn guard_fast_array(&mut self, array: NodeId) -> Built {
        self.guard_shape(array, &[self.info().realm().array_shape()])?;
        let is_fast = self.has_kind(array, FAST_KINDS);
        self.guard(is_fast, Reason::WrongElementsKind, Some(array))?;
        Ok(self.load_int(array, Access::LENGTH))
    }

    fn element_at(&mut self, array: NodeId, index: NodeId) -> Built {
        let array = self.real(array);
        let (length, index) = (self.guard_fast_array(array)?, self.int32(index)?);
        let sign_bit = self.graph.int(31);
        let if_negative = self.pure(Op::Int(IntOp::ShiftRight), &[index, sign_bit]);
        let origin = self.pure(Op::Int(IntOp::And), &[length, if_negative]);
        let index = self.pure(Op::Int(IntOp::Add), &[origin, index]);
        let is_within = self.below(index, length);
        self.choose(
            is_within,
            |builder| builder.present_element(array, index),
            |builder| Ok(builder.undefined()),
        )
    }

    fn push(&mut self, array: NodeId, value: NodeId) -> Built {
        let length = self.guard_fast_array(array)?;
        self.store_any_element(array, length, value, FAST_KINDS, Seen::empty())?;
        let one = self.graph.int(1);
        Ok(self.pure(Op::Int(IntOp::Add), &[length, one]))
    }

    fn pop(&mut self, array: NodeId) -> Built {
        let array = self.real(array);
        let (length, one) = (self.guard_fast_array(array)?, self.graph.int(1));
        let has_last = self.pure(
            Op::CompareInt(Comparison::Ordered(Relation::GreaterOrEqual)),
            &[length, one],
        );
        let take_last = |builder: &mut Self| {
            let (last, elements) = (
                builder.pure(Op::Int(IntOp::Sub), &[length, one]),
                builder.load_cell(array, Access::ELEMENTS),
            );
            let value = builder.load_indexed(elements, last, Access::ELEMENT, Types::VALUE);
            builder.guard_present(value, Reason::Hole, Some(last))?;
            let hole = builder.graph.word(0);
            builder.store_indexed(elements, last, Access::ELEMENT, hole);
            builder.store(array, Access::LENGTH, last);
            Ok(value)
        };
        self.choose(has_last, take_last, |builder| Ok(builder.undefined()))
    }
}
