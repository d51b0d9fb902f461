//! Removing phis that choose nothing, and unboxing the rest where their inputs allow.

use super::Replacements;
use crate::graph::{BlockId, Graph, NodeId, Op, Repr, Types};

pub(super) fn simplify(graph: &mut Graph, order: &[BlockId]) {
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in order {
            let mut phis = std::mem::take(&mut graph[block].phis);
            phis.retain(|&phi| {
                let mut others = graph[phi]
                    .inputs
                    .iter()
                    .map(|&input| replacements.resolve(input))
                    .filter(|&input| input != phi);
                let only = others
                    .next()
                    .filter(|&first| others.all(|other| other == first));
                only.inspect(|&only| replacements.set(phi, only));
                changed |= only.is_some();
                only.is_none()
            });
            graph[block].phis = phis;
        }
    }
    replacements.apply(graph);
}

/// A phi's types are the union of its inputs', and they decide how it is held.
pub(super) fn choose_representations(graph: &mut Graph, order: &[BlockId]) {
    let phis: Vec<NodeId> = order
        .iter()
        .flat_map(|&block| graph[block].phis.iter().copied())
        .collect();
    for &phi in &phis {
        graph[phi].types = Types::empty();
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &phi in &phis {
            let types = graph[phi]
                .inputs
                .iter()
                .fold(Types::empty(), |types, &input| types | graph[input].types);
            changed |= std::mem::replace(&mut graph[phi].types, types) != types;
        }
    }
    for &phi in &phis {
        let types = graph[phi].types;
        // Unboxing numbers that arrive boxed gains nothing.
        let has_float = graph[phi]
            .inputs
            .iter()
            .any(|&input| graph[input].repr == Repr::Float64 || graph[input].op == Op::Phi);
        graph[phi].repr = match types {
            Types::SMI => Repr::Int32,
            Types::BOOLEAN => Repr::Bool,
            _ if Types::NUMBER.contains(types) && has_float => Repr::Float64,
            _ => Repr::Tagged,
        };
    }
}
