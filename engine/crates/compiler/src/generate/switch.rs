//! `switch`, through jump tables where the cases are integers.

use tickscope_bytecode::Instruction::TestStrictEqualString;
use tickscope_syntax::ast::{BinaryOp, Case, ExprKind, Switch};

use super::Generator;
use super::control::Control;
use super::variable::Operand;
use crate::builder::{Label, When};

/// Fewer cases than this are compared one by one.
const MIN_TABLE_CASES: usize = 3;
/// Cases further apart than this go in separate tables.
const MAX_GAP: u32 = 16;

/// The cases in ascending order, each value with its first clause, if all are integers.
fn integer_cases(cases: &[Case], labels: &[Label]) -> Option<Vec<(i32, Label)>> {
    let tested = cases
        .iter()
        .zip(labels)
        .filter_map(|(case, &label)| Some((case.test?.kind, label)));
    let integer = |(test, label)| match test {
        ExprKind::Integer(value) => Some((value, label)),
        _ => None,
    };
    let mut values = tested.map(integer).collect::<Option<Vec<_>>>()?;
    values.sort_by_key(|&(value, _)| value);
    values.dedup_by_key(|&mut (value, _)| value);
    Some(values)
}

impl Generator<'_> {
    pub(super) fn switch(&mut self, statement: &Switch) {
        let cases = &self.ast[statement.cases];
        let subject = self.operand(statement.subject);
        self.enter_scope(statement.scope);
        let labels: Vec<_> = cases.iter().map(|_| self.code.label()).collect();
        match integer_cases(cases, &labels) {
            Some(values)
                if values.len() >= MIN_TABLE_CASES
                    && self.code.has_room_for_tables(values.len()) =>
            {
                let subject = self.register(subject);
                self.code.load(subject);
                for cluster in values.chunk_by(|left, right| left.0.abs_diff(right.0) <= MAX_GAP) {
                    self.code.switch(cluster);
                }
            }
            _ => cases
                .iter()
                .zip(&labels)
                .for_each(|(case, &label)| self.compare_case(subject, case, label)),
        }
        let end = self.code.label();
        let default = cases.iter().position(|case| case.test.is_none());
        self.code.jump(default.map_or(end, |index| labels[index]));
        self.with_control(Control::Break(end), |this| {
            for (case, &label) in cases.iter().zip(&labels) {
                this.code.bind(label);
                this.statements(case.body);
            }
        });
        self.code.bind(end);
    }

    fn compare_case(&mut self, subject: Operand, case: &Case, label: Label) {
        let Some(test) = case.test else { return };
        if let ExprKind::String(name) = test.kind {
            let (subject, right) = (self.register(subject), self.name(name));
            self.code.load(subject);
            self.emit_at(test.position, TestStrictEqualString { right });
        } else {
            self.operate_on_operand(BinaryOp::StrictEqual, subject, test, test.position);
        }
        self.code.jump_if(When::Truthy, label);
    }
}
