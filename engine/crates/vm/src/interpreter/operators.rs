//! Operators and comparisons, which leave hints of what they met.

use std::cmp::Ordering;

use tickscope_bytecode::Register;

use super::machine::Machine;
use crate::ic::Hint;
use crate::{CellKind, JsResult, JsString, Key, Operator, Relation, UnaryOperator, Value};

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn on_integers(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Option<()> {
        self.produce(Value::smi(
            operator.on_integers(left.as_smi()?, right.as_smi()?)?,
        ));
        Some(())
    }

    #[inline(always)]
    pub(super) fn on_numbers(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Option<()> {
        let result = operator.on_numbers(left.as_number()?, right.as_number()?);
        if !(left.is_smi() && right.is_smi()) {
            self.note(Hint::NUMBER);
        }
        if left.is_smi() && right.is_smi() && !result.is_smi()
            || operator.is_bitwise() && !result.is_smi()
        {
            self.note(Hint::OVERFLOW);
        }
        self.produce(result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn on_values(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> JsResult<()> {
        if matches!(operator, Operator::Mod | Operator::Exp)
            && self.on_numbers(operator, left, right).is_some()
        {
            return Ok(());
        }
        self.note(Hint::of_operands(left, right));
        let result = match left.as_string().zip(right.as_string()) {
            Some((left, right)) if operator == Operator::Add => left.concat(self.vm, right)?.into(),
            _ => operator.apply(self.vm, left, right)?,
        };
        if operator.is_bitwise() && !result.is_smi() {
            self.note(Hint::OVERFLOW);
        }
        self.produce(result);
        Ok(())
    }

    /// The operand of a unary operator is in `target`, or else in the accumulator.
    #[inline(always)]
    fn operand(&self, target: Option<Register>) -> Value {
        target.map_or(self.acc, |register| self.get(register))
    }

    #[inline(always)]
    fn update(&mut self, target: Option<Register>, result: Value) {
        match target {
            Some(register) => {
                self.set(register, result);
                self.acc = result;
            }
            None => self.produce(result),
        }
    }

    #[inline(always)]
    pub(super) fn on_integer(
        &mut self,
        operator: UnaryOperator,
        target: Option<Register>,
    ) -> Option<()> {
        self.update(
            target,
            Value::smi(operator.on_integer(self.operand(target).as_smi()?)?),
        );
        Some(())
    }

    #[inline(always)]
    pub(super) fn on_number(
        &mut self,
        operator: UnaryOperator,
        target: Option<Register>,
    ) -> Option<()> {
        let value = self.operand(target);
        let result = operator.on_number(value.as_number()?);
        self.note(if value.is_smi() {
            Hint::OVERFLOW
        } else {
            Hint::NUMBER
        });
        self.update(target, result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn on_value(
        &mut self,
        operator: UnaryOperator,
        target: Option<Register>,
    ) -> JsResult<()> {
        if self.on_number(operator, target).is_none() {
            let value = self.operand(target);
            self.note(Hint::of_operands(value, Value::UNDEFINED));
            let result = operator.apply(self.vm, value)?;
            self.update(target, result);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn keep_string(&mut self) -> Option<()> {
        self.acc.as_string().map(drop)
    }

    #[inline(always)]
    pub(super) fn convert_to_string(&mut self) -> JsResult<()> {
        self.acc = self.acc.to_js_string(self.vm)?.into();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn keep_key(&mut self) -> Option<()> {
        (!self.acc.is_object()).then_some(())
    }

    #[inline(always)]
    pub(super) fn convert_to_key(&mut self) -> JsResult<()> {
        let key: Key = self.acc.to_key(self.vm)?;
        self.acc = key.to_value(self.vm);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn type_of(&mut self) -> JsResult<()> {
        self.acc = self.acc.type_of(self.vm).into();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn test_type(&mut self, name: u8) {
        self.decide(self.acc.type_name() as u8 == name);
    }

    #[inline(always)]
    pub(super) fn equal_integers(&mut self, left: Value, right: Value) -> Option<()> {
        self.decide(left.as_smi()? == right.as_smi()?);
        Some(())
    }

    /// `===`, unless it takes a look at the contents of strings or BigInts.
    #[inline(always)]
    pub(super) fn equal_by_identity(&mut self, left: Value, right: Value) -> Option<()> {
        if let Some((left, right)) = left.as_number().zip(right.as_number()) {
            self.note(Hint::NUMBER);
            self.decide(left == right);
            return Some(());
        }
        if let Some((left, right)) = left.as_cell().zip(right.as_cell())
            && left != right
            && left.kind() <= CellKind::String
            && left.extent() == right.extent()
            && left.flags() & right.flags() & JsString::INTERNED == 0
        {
            return None;
        }
        self.note(Hint::OTHER);
        self.decide(left == right);
        Some(())
    }

    #[inline(always)]
    pub(super) fn strictly_equal(&mut self, left: Value, right: Value) -> JsResult<()> {
        self.note(Hint::STRING);
        let result = left.strictly_equals(self.vm, right);
        self.decide(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn loosely_equal(&mut self, left: Value, right: Value) -> JsResult<()> {
        let result = match left.as_number().zip(right.as_number()) {
            Some((left, right)) => {
                self.note(Hint::NUMBER);
                left == right
            }
            None => {
                let parses = |text: Value, other: Value| {
                    text.is_string() && other.as_cell().is_none() && !other.is_nullish()
                };
                let mut hint = Hint::of_operands(left, right);
                hint.set(Hint::PARSED, parses(left, right) || parses(right, left));
                self.note(hint);
                left == right || left.loosely_equals(self.vm, right)?
            }
        };
        self.decide(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn equal_to_interned(&mut self, interned: Value) -> Option<()> {
        if let Some(string) = self.acc.as_string()
            && !string.is_interned()
            && interned.as_string()?.len() == string.len()
        {
            return None;
        }
        self.decide(self.acc == interned);
        Some(())
    }

    #[inline(always)]
    pub(super) fn equal_to_string(&mut self, string: Value) -> JsResult<()> {
        let result = self.acc.strictly_equals(self.vm, string);
        self.decide(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn order_integers(
        &mut self,
        relation: Relation,
        left: Value,
        right: Value,
    ) -> Option<()> {
        self.decide(relation.holds(left.as_smi()?, right.as_smi()?));
        Some(())
    }

    #[inline(always)]
    pub(super) fn order_numbers(
        &mut self,
        relation: Relation,
        left: Value,
        right: Value,
    ) -> Option<()> {
        let result = relation.holds(left.as_number()?, right.as_number()?);
        self.note(Hint::NUMBER);
        self.decide(result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn order_values(
        &mut self,
        relation: Relation,
        left: Value,
        right: Value,
    ) -> JsResult<()> {
        self.note(Hint::of_operands(left, right));
        let ordering = left.compare(self.vm, right)?;
        self.decide(ordering.is_some_and(|ordering| relation.holds(ordering, Ordering::Equal)));
        Ok(())
    }
}
