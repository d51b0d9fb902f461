//! Each package's part of the time.

use std::collections::BTreeMap;

use super::Selection;
use crate::profile::*;

/// Whose code a sample was spent for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner<'a> {
    User,
    Package(&'a str),
    /// Only the runtime was on the stack.
    Runtime,
}

impl<'a> Owner<'a> {
    pub fn label(self) -> &'a str {
        match self {
            Self::User => "(your code)",
            Self::Package(name) => name,
            Self::Runtime => "(runtime)",
        }
    }
}

impl Selection {
    /// Largest first. Time in the runtime or in generated code goes to whoever called it.
    pub fn packages<'a>(&self, profile: &'a Profile) -> Vec<(Owner<'a>, Weight)> {
        let of_scripts: Table<ScriptId, Option<Owner>> = (profile.scripts.values())
            .map(|script| match script.origin {
                Origin::Own => (!script.is_generated()).then_some(Owner::User),
                Origin::Dependency => script.package().map(Owner::Package),
                Origin::Runtime => None,
            })
            .collect();
        let mut of_stacks: Table<StackId, Owner> = Table::default();
        for stack in self.stacks.values() {
            let script = profile.functions[profile.frames[stack.frame].function].script;
            let inherited = stack
                .parent
                .map_or(Owner::Runtime, |parent| of_stacks[parent]);
            of_stacks.push(
                script
                    .and_then(|script| of_scripts[script])
                    .unwrap_or(inherited),
            );
        }
        let mut weights: BTreeMap<Owner, Weight> = BTreeMap::new();
        for (stack, weight) in self.weighted_stacks() {
            *weights.entry(of_stacks[stack]).or_default() += weight;
        }
        let mut rows = Vec::from_iter(weights);
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        rows
    }
}
