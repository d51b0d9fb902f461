//! The graph as text, for `--print-graph`.

use std::fmt;

use super::{BlockId, End, Graph, NodeId, Op, Repr};

impl Graph {
    fn operand(&self, node: NodeId) -> String {
        match (self.as_number(node), self.as_bool(node), self.bits(node)) {
            (Some(number), ..) => number.to_string(),
            (_, Some(boolean), _) => boolean.to_string(),
            (.., Some(bits)) => format!("{bits:#x}"),
            _ => format!("v{}", node.0),
        }
    }

    fn write_node(&self, out: &mut impl fmt::Write, id: NodeId) -> fmt::Result {
        let node = &self[id];
        write!(out, "  ")?;
        if node.repr != Repr::Nothing {
            write!(out, "v{}: {:?} = ", id.0, node.repr)?;
        }
        match node.op {
            Op::Load(access) => write!(out, "Load {:?} +{}", access.width, access.offset)?,
            Op::Store(access) => write!(out, "Store {:?} +{}", access.width, access.offset)?,
            Op::Call(_) => write!(out, "Call")?,
            Op::MegamorphicLoad(..) => write!(out, "MegamorphicLoad")?,
            Op::Allocate(_) => write!(out, "Allocate")?,
            op => write!(out, "{op:?}")?,
        }
        for &input in &node.inputs {
            write!(out, " {}", self.operand(input))?;
        }
        match node.exit {
            Some(exit) => writeln!(out, "  or exit: {}", self[exit].reason.words().0),
            None => writeln!(out),
        }
    }

    pub(crate) fn write(&self, out: &mut impl fmt::Write, order: &[BlockId]) -> fmt::Result {
        for &id in order {
            let block = &self[id];
            let note = if block.is_loop {
                " (loop)"
            } else if block.is_cold {
                " (cold)"
            } else {
                ""
            };
            writeln!(out, "b{}{note}:", id.0)?;
            for &node in block.phis.iter().chain(&block.nodes) {
                self.write_node(out, node)?;
            }
            match &block.end {
                End::Jump(target) => writeln!(out, "  Jump b{}", target.0)?,
                End::Branch(condition, yes, no) => writeln!(
                    out,
                    "  Branch {} b{} b{}",
                    self.operand(*condition),
                    yes.0,
                    no.0
                )?,
                End::Switch(value, targets) => {
                    let targets: Vec<_> = targets
                        .iter()
                        .map(|target| format!("b{}", target.0))
                        .collect();
                    writeln!(
                        out,
                        "  Switch {} {}",
                        self.operand(*value),
                        targets.join(" ")
                    )?;
                }
                End::Return(value) => writeln!(out, "  Return {}", self.operand(*value))?,
                End::Unwind => writeln!(out, "  Unwind")?,
                End::Exit(exit) => writeln!(out, "  Exit: {}", self[*exit].reason.words().0)?,
            }
        }
        Ok(())
    }
}
