//! Ticks a line.

use super::Selection;
use crate::profile::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineRow {
    pub line: u32,
    /// Samples that ended on the line.
    pub self_weight: Weight,
    /// Samples on the line or in what it called, each counted once.
    pub total: Weight,
}

impl Selection {
    /// The lines of a script that have any weight, in order. A frame whose line is unknown counts
    /// on its function's first line.
    pub fn lines(&self, profile: &Profile, script: ScriptId) -> Vec<LineRow> {
        let line_of = |stack| {
            let frame = self.leaf(profile, stack);
            let function = &profile.functions[frame.function];
            frame
                .line
                .or(function.line)
                .filter(|_| function.script == Some(script))
        };
        let totals = self.totals_by(line_of).into_iter();
        let mut rows: Vec<_> = totals
            .map(|(line, total)| LineRow {
                line,
                self_weight: 0.0,
                total,
            })
            .collect();
        rows.sort_by_key(|row| row.line);
        for (stack, weight) in self.weighted_stacks() {
            let found = line_of(stack)
                .and_then(|line| rows.binary_search_by_key(&line, |row| row.line).ok());
            if let Some(index) = found {
                rows[index].self_weight += weight;
            }
        }
        rows
    }
}
