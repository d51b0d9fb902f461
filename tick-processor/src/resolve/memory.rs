//! Collections, heap sizes and sampled allocations.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tickscope_events::{self as events, AllocationId, AllocationStack, CollectionKind};

use super::{Resolver, nanos};
use crate::profile::*;

/// One thread's sampled allocations that have not been freed.
#[derive(Default)]
pub(super) struct LiveAllocations {
    /// The row of [`Profile::allocations`], the bytes and the time.
    by_id: FxHashMap<AllocationId, (usize, u64, Nanos)>,
    rows: FxHashMap<StackId, usize>,
    /// For each row, how many of its samples each holder has been found to keep.
    holders: FxHashMap<usize, BTreeMap<Arc<str>, usize>>,
}

impl Resolver<'_> {
    pub(super) fn collection(&mut self, collection: &events::Collection) {
        let duration = nanos(collection.duration);
        let pause = GcPause {
            thread: self.thread.id,
            start: self.time.saturating_sub(duration),
            duration,
            kind: match collection.kind {
                CollectionKind::Minor => GcKind::Minor,
                CollectionKind::Major => GcKind::Major,
                CollectionKind::Step => GcKind::Incremental,
            },
        };
        self.profile().gc.get_or_insert_default().push(pause);
        for (time, used) in [
            (pause.start, collection.used_before),
            (self.time, collection.used_after),
        ] {
            if let Some(used) = used {
                self.push_heap_size(time, used);
            }
        }
    }

    pub(super) fn heap_size(&mut self, used: u64) {
        self.push_heap_size(self.time, used);
    }

    fn push_heap_size(&mut self, time: Nanos, used: u64) {
        let size = HeapSize {
            thread: self.thread.id,
            time,
            used,
        };
        self.profile().heap_sizes.get_or_insert_default().push(size);
    }

    pub(super) fn allocation(&mut self, allocation: events::Allocation) {
        let stack = match &allocation.stack {
            AllocationStack::Addresses(frames) => self.stack_of_callers(frames),
            AllocationStack::Functions(frames) => self.stack_of_names(frames),
        };
        let builder = &mut self.shared.builder;
        let stack = stack.unwrap_or_else(|| {
            let frame = builder.named_frame(Function::PROGRAM, FunctionKind::Other);
            builder.stack(None, frame)
        });
        let rows = builder.profile.allocations.get_or_insert_default();
        let live = &mut self.thread.allocations;
        let index = *live.rows.entry(stack).or_insert_with(|| {
            rows.push(Allocation {
                thread: self.thread.id,
                stack,
                allocated: 0,
                live: 0,
                survivors: Default::default(),
                holder: None,
            });
            rows.len() - 1
        });
        let row = &mut rows[index];
        row.allocated = row.allocated.saturating_add(allocation.bytes);
        row.live = row.live.saturating_add(allocation.bytes);
        let born = row.survivors.entry(self.time).or_default();
        *born = born.saturating_add(allocation.bytes);
        live.by_id
            .insert(allocation.id, (index, allocation.bytes, self.time));
    }

    pub(super) fn allocations_freed(&mut self, ids: &[AllocationId]) {
        let Some(rows) = &mut self.shared.builder.profile.allocations else {
            return;
        };
        for (index, bytes, time) in ids
            .iter()
            .filter_map(|id| self.thread.allocations.by_id.remove(id))
        {
            let row = &mut rows[index];
            row.live = row.live.saturating_sub(bytes);
            row.survivors
                .entry(time)
                .and_modify(|born| *born = born.saturating_sub(bytes));
        }
    }

    pub(super) fn allocation_retained(&mut self, retained: &events::AllocationRetained) {
        if let Some(&(index, ..)) = self.thread.allocations.by_id.get(&retained.id)
            && let Some(rows) = &mut self.shared.builder.profile.allocations
            && !retained.path.is_empty()
        {
            // The newest sample may be held only by the code that is still working on it.
            let holders = self.thread.allocations.holders.entry(index).or_default();
            let path = retained.path.join(", held by ");
            *holders.entry(path.into()).or_default() += 1;
            let commonest = holders.iter().max_by_key(|holder| holder.1);
            rows[index].holder = commonest.map(|holder| holder.0.clone());
        }
    }

    fn stack_of_names(&mut self, frames: &[events::NamedFrame]) -> Option<StackId> {
        let builder = &mut self.shared.builder;
        let frames = frames.iter().rev().map(|frame| {
            let function = match &frame.location {
                Some(events::Location { url, at }) => {
                    let top_level = frame.name.is_empty() && (at.line, at.column) == (1, 1);
                    let name = if top_level {
                        Function::TOP_LEVEL
                    } else {
                        &frame.name
                    };
                    Function {
                        script: Some(builder.script(url)),
                        line: Some(at.line),
                        column: Some(at.column),
                        ..Function::named(name, FunctionKind::JavaScript)
                    }
                }
                None => Function::named(&frame.name, FunctionKind::Builtin),
            };
            let function = builder.function(function);
            builder.frame(Frame::of(function))
        });
        let frames: Vec<_> = frames.collect();
        builder.stack_of(frames)
    }
}
