//! V8's tree of calls, as `.cpuprofile`, `.heapprofile` and Chrome traces hold it: a list of nodes
//! linked by id, or nodes nested in each other.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess};

use super::ImportError;
use super::error::too_deep_cause;
use super::json::values::{Array, Elements, Fields, Object, Text, skip};
use super::limits::MAX_DEPTH;
use super::target::{Target, check_weight};
use crate::frame_label::{Located, parse_thread_root};
use crate::profile::*;

/// A function as the inspector protocol describes it. Lines and columns count from 0.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: Text,
    url: Text,
    line_number: Option<f64>,
    column_number: Option<f64>,
}

impl CallFrame {
    fn function(&self, target: &mut Target) -> FunctionId {
        let from_one = |number: Option<f64>| number.map(|number| (number + 1.0) as u32);
        let located = Located {
            name: &self.function_name.0,
            path: &self.url.0,
            line: from_one(self.line_number),
            column: from_one(self.column_number),
        };
        target.function(located, FunctionKind::Builtin)
    }
}

/// How many of a node's samples fell on a line, which counts from 1.
#[derive(Clone, Copy, Deserialize)]
struct LineTicks {
    line: i64,
    ticks: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a node")]
pub(super) struct ListedNode {
    id: i64,
    #[serde(default)]
    call_frame: CallFrame,
    hit_count: Option<f64>,
    parent: Option<i64>,
    children: Option<Vec<i64>>,
    position_ticks: Option<Vec<LineTicks>>,
}

#[derive(Default)]
struct Row {
    id: Option<i64>,
    /// `None` if the file ended before naming it.
    function: Option<FunctionId>,
    parent: Option<usize>,
    /// Samples, or bytes.
    own_weight: Weight,
    lines: Range<usize>,
}

/// Nodes as they are read, in any order.
#[derive(Default)]
pub(super) struct CallNodes {
    rows: Vec<Row>,
    /// The ids of a parent and its child.
    links: Vec<(i64, i64)>,
    lines: Vec<LineTicks>,
    pub(super) has_sizes: bool,
}

impl CallNodes {
    pub(super) fn push(&mut self, node: ListedNode, target: &mut Target) {
        let children = node.children.into_iter().flatten();
        self.links.extend(children.map(|child| (node.id, child)));
        self.links.extend(node.parent.map(|id| (id, node.id)));
        let first_line = self.lines.len();
        self.lines.extend(node.position_ticks.into_iter().flatten());
        self.rows.push(Row {
            id: Some(node.id),
            function: Some(node.call_frame.function(target)),
            parent: None,
            own_weight: node.hit_count.unwrap_or(0.0),
            lines: first_line..self.lines.len(),
        });
    }

    /// Adds a node of a trace's `stackFrames`.
    pub(super) fn push_function(&mut self, id: i64, parent: Option<i64>, function: FunctionId) {
        self.links.extend(parent.map(|parent| (parent, id)));
        self.rows.push(Row {
            id: Some(id),
            function: Some(function),
            ..Row::default()
        });
    }

    /// Checks that the nodes form a tree, and makes the stack of each.
    pub(super) fn resolve(mut self, target: &mut Target) -> Result<CallStacks, ImportError> {
        let (by_id, orphans) = self.link()?;
        let mut places: Vec<Option<Place>> = vec![None; self.rows.len()];
        let mut unplaced = Vec::new();
        for start in 0..self.rows.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| places[index].is_none()) {
                if unplaced.len() == self.rows.len() {
                    let cause = "it is among its own callers; the nodes form a cycle";
                    return Err(ImportError::invalid(self.place(index), cause));
                }
                unplaced.push(index);
                next = self.rows[index].parent;
            }
            let mut parent = next.and_then(|index| places[index]);
            while let Some(index) = unplaced.pop() {
                if parent.is_none() && orphans[index] {
                    parent = Some(Place {
                        stack: Some(target.lone_stack(Function::CUT_STACK)),
                        ..Place::default()
                    });
                }
                let place = Place::new(self.rows[index].function, parent, target);
                if place.depth as usize > MAX_DEPTH {
                    return Err(ImportError::too_deep(self.place(index)));
                }
                parent = Some(place);
                places[index] = parent;
            }
        }
        let nodes = self.rows.into_iter().zip(places.into_iter().flatten());
        let mut lines = Vec::with_capacity(self.lines.len());
        let nodes = nodes.map(|(row, place)| {
            let first = lines.len();
            for &LineTicks { line, ticks } in &self.lines[row.lines] {
                let line = u32::try_from(line).unwrap_or(0);
                let ticks = u32::try_from(ticks).unwrap_or(u32::MAX);
                lines.extend((ticks > 0).then(|| (place.on_line(line, target).stack, ticks)));
            }
            PlacedNode {
                place,
                own_weight: row.own_weight,
                lines: first..lines.len(),
            }
        });
        let nodes: Vec<_> = nodes.collect();
        Ok(CallStacks {
            by_id,
            turns: vec![Turn::default(); nodes.len()],
            nodes,
            lines,
        })
    }

    fn place(&self, index: usize) -> String {
        match self.rows[index].id {
            Some(id) => format!("node {id}"),
            None => format!("node number {}", index + 1),
        }
    }

    /// Sets each row's parent. Returns the rows by id, and which rows name a missing parent.
    fn link(&mut self) -> Result<(FxHashMap<i64, usize>, Vec<bool>), ImportError> {
        let mut by_id = FxHashMap::default();
        by_id.reserve(self.rows.len());
        for (index, row) in self.rows.iter().enumerate() {
            check_weight(row.own_weight)
                .map_err(|cause| ImportError::invalid(self.place(index), cause))?;
            let Some(id) = row.id else { continue };
            let first: usize = *by_id.entry(id).or_insert(index);
            if self.rows[first].function != row.function {
                let cause = "two different nodes have this id";
                return Err(ImportError::invalid(self.place(index), cause));
            }
        }
        let mut orphans = vec![false; self.rows.len()];
        for (parent_id, child_id) in std::mem::take(&mut self.links) {
            let Some(&child) = by_id.get(&child_id) else {
                continue;
            };
            let Some(&parent) = by_id.get(&parent_id) else {
                // Some writers give the root a parent of 0 or -1.
                orphans[child] = parent_id > 0;
                continue;
            };
            let earlier = *self.rows[child].parent.get_or_insert(parent);
            if earlier != parent {
                let cause = format!(
                    "both {} and node {parent_id} call it; the nodes form a cycle or a graph, not \
                     a tree",
                    self.place(earlier)
                );
                return Err(ImportError::invalid(self.place(child), cause));
            }
        }
        Ok((by_id, orphans))
    }
}

/// Where a node stands in the profile.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// `None` for the root, which is no function.
    pub(super) stack: Option<StackId>,
    /// The root frame that names the node's thread, in a file that tickscope wrote.
    pub(super) thread_root: Option<FunctionId>,
    depth: u32,
}

impl Place {
    fn new(function: Option<FunctionId>, parent: Option<Self>, target: &mut Target) -> Self {
        let mut place = parent.unwrap_or_default();
        let Some(function) = function else {
            return place;
        };
        let name = &*target.builder.profile.functions[function].name;
        if parent.is_none() && matches!(name, "(root)" | "[root]") {
            return place;
        }
        if place.stack.is_none() && parse_thread_root(name).is_some() {
            place.thread_root = Some(function);
            return place;
        }
        let frame = target.builder.frame(Frame::of(function));
        place.stack = Some(target.builder.stack(place.stack, frame));
        place.depth += 1;
        place
    }

    /// The same place, with its function on a line. Line 0 is unknown.
    pub(super) fn on_line(self, line: u32, target: &mut Target) -> Self {
        let builder = &mut target.builder;
        let stack = self.stack.filter(|_| line > 0).map(|stack| {
            let frame = builder.frame(Frame {
                line: Some(line),
                ..*builder.profile.leaf(stack)
            });
            builder.stack(builder.profile.stacks[stack].parent, frame)
        });
        Self {
            stack: stack.or(self.stack),
            ..self
        }
    }
}

struct PlacedNode {
    place: Place,
    own_weight: Weight,
    /// Its rows of [`CallStacks::lines`] that have not had their turn.
    lines: Range<usize>,
}

/// Where a node's next samples go. It is all that most samples read, so it is kept small.
#[derive(Clone, Copy, Default)]
struct Turn {
    place: Place,
    samples_left: u32,
}

/// The stacks of a tree's nodes.
pub(super) struct CallStacks {
    by_id: FxHashMap<i64, usize>,
    nodes: Vec<PlacedNode>,
    turns: Vec<Turn>,
    /// The stack of a node on one line, and how many samples it gets.
    lines: Vec<(Option<StackId>, u32)>,
}

impl CallStacks {
    /// Each node with the samples or bytes that it claims as its own.
    pub(super) fn own_weights(&self) -> impl Iterator<Item = (Place, Weight)> {
        self.nodes.iter().map(|node| (node.place, node.own_weight))
    }

    /// Replaces ids with places in the list of nodes, or with one past its end. In a loop of their
    /// own, the lookups wait for memory together.
    pub(super) fn number_nodes(&self, ids: Vec<i64>) -> Vec<usize> {
        let number = |id| self.by_id.get(&id).copied().unwrap_or(self.nodes.len());
        ids.into_iter().map(number).collect()
    }

    /// The place of one more sample in a numbered node. A file says how many of a node's samples
    /// fell on each line but not which, so they are dealt out in turn.
    #[inline(always)]
    pub(super) fn take_sample(&mut self, number: usize) -> Option<Place> {
        let turn = self.turns.get_mut(number)?;
        if turn.samples_left == 0 {
            let PlacedNode { place, lines, .. } = &mut self.nodes[number];
            let line = lines.next().map(|row| self.lines[row]);
            turn.place = *place;
            (turn.place.stack, turn.samples_left) = line.unwrap_or((place.stack, u32::MAX));
        }
        turn.samples_left -= 1;
        Some(turn.place)
    }
}

/// Reads a `nodes` array.
pub(super) struct NodeList<'a> {
    pub(super) nodes: &'a mut CallNodes,
    pub(super) target: &'a mut Target,
}

impl Elements for NodeList<'_> {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        let node = seq.next_element()?;
        Ok(node.map(|node| self.nodes.push(node, self.target)))
    }
}

/// Reads a node that holds its children, as `head` does.
pub(super) struct TreeNode<'a> {
    nodes: &'a mut CallNodes,
    target: &'a mut Target,
    index: usize,
    parent: Option<usize>,
    depth: usize,
    call_frame: Option<Box<CallFrame>>,
}

impl<'a> TreeNode<'a> {
    pub(super) fn root(nodes: &'a mut CallNodes, target: &'a mut Target) -> Self {
        Self {
            index: nodes.rows.len(),
            nodes,
            target,
            parent: None,
            depth: 0,
            call_frame: None,
        }
    }

    /// Reads any field but `children`. Kept apart so that each level of nesting needs little stack.
    #[inline(never)]
    fn own_field<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
    ) -> Result<(), A::Error> {
        let row = &mut self.nodes.rows[self.index];
        let frame = &mut self.call_frame;
        // In the oldest files the function's fields are the node's own, and count from 1.
        let from_zero = |number: Option<f64>| number.map(|number| number - 1.0);
        match key {
            "id" => row.id = map.next_value()?,
            "hitCount" => row.own_weight = map.next_value()?,
            "selfSize" => (row.own_weight, self.nodes.has_sizes) = (map.next_value()?, true),
            "callFrame" => *frame = map.next_value()?,
            "functionName" => frame.get_or_insert_default().function_name = map.next_value()?,
            "url" => frame.get_or_insert_default().url = map.next_value()?,
            "lineNumber" => {
                frame.get_or_insert_default().line_number = from_zero(map.next_value()?)
            }
            "columnNumber" => {
                frame.get_or_insert_default().column_number = from_zero(map.next_value()?);
            }
            _ => skip(map)?,
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for TreeNode<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, json: D) -> Result<(), D::Error> {
        const STACK_RESERVE: usize = 128 << 10;
        const STACK_SEGMENT: usize = 4 << 20;
        if self.depth > MAX_DEPTH {
            return Err(D::Error::custom(too_deep_cause()));
        }
        self.nodes.rows.push(Row {
            parent: self.parent,
            ..Row::default()
        });
        // serde calls back for each level, so the stack continues on the heap as it fills.
        let outcome = stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || {
            Object(&mut self).deserialize(json)
        });
        let function = self.call_frame.map(|frame| frame.function(self.target));
        self.nodes.rows[self.index].function = function;
        outcome
    }
}

impl Fields for TreeNode<'_> {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        match key {
            "children" => map.next_value_seed(Array(self)),
            _ => self.own_field(key, map),
        }
    }
}

impl Elements for TreeNode<'_> {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        seq.next_element_seed(TreeNode {
            parent: Some(self.index),
            depth: self.depth + 1,
            ..TreeNode::root(self.nodes, self.target)
        })
    }
}
