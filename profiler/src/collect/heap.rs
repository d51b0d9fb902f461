//! Turns readings of V8's sampling heap profiler into allocations.
//!
//! A sample that is born and collected between two readings is never seen, but leaves a gap in
//! the ids. Its like are the samples that one reading saw and the next found dead, so the missing
//! ones are shared out among those.

use std::mem;

use rustc_hash::FxHashSet;
use tickscope_events::{
    Allocation, AllocationId, AllocationStack, AllocationsFreed, Event, LineColumn, Location,
    NamedFrame,
};

use super::message::HeapReading;

/// Set in the id of an allocation that stands in for unseen ones.
const STAND_IN: u64 = 1 << 63;

#[derive(Default)]
pub(super) struct HeapSamples {
    newest_id: u64,
    unseen: u64,
    /// The samples of the latest reading that had any.
    young: Vec<Allocation>,
}

impl HeapSamples {
    /// `url` gives a script's URL as it is to be recorded.
    pub(super) fn read(
        &mut self,
        reading: &HeapReading,
        url: impl Fn(&str) -> String,
        mut emit: impl FnMut(Event),
    ) {
        let mut freed: Vec<_> = reading.freed.iter().copied().map(AllocationId).collect();
        let ids = reading.samples.iter().map(|&(id, ..)| id);
        let newest_id = ids.fold(self.newest_id, u64::max);
        self.unseen += (newest_id - self.newest_id).saturating_sub(reading.samples.len() as u64);
        self.newest_id = newest_id;
        for stand_in in self.stand_ins(&freed) {
            freed.push(stand_in.id);
            emit(Event::Allocation(stand_in));
        }
        if !reading.samples.is_empty() {
            self.young.clear();
        }
        for &(id, frame, bytes) in &reading.samples {
            let allocation = Allocation {
                id: AllocationId(id),
                bytes,
                stack: AllocationStack::Functions(stack(reading, frame, &url)),
                type_name: String::new(),
            };
            self.young.push(allocation.clone());
            emit(Event::Allocation(allocation));
        }
        if !freed.is_empty() {
            emit(Event::AllocationsFreed(AllocationsFreed { ids: freed }));
        }
    }

    fn stand_ins(&mut self, freed: &[AllocationId]) -> Vec<Allocation> {
        let freed: FxHashSet<_> = freed.iter().collect();
        let died_young = self.young.extract_if(.., |young| freed.contains(&young.id));
        let mut stand_ins: Vec<_> = died_young.collect();
        if stand_ins.is_empty() || self.unseen == 0 {
            return Vec::new();
        }
        let share = mem::take(&mut self.unseen) as f64 / stand_ins.len() as f64;
        for stand_in in &mut stand_ins {
            stand_in.id.0 |= STAND_IN;
            stand_in.bytes = (stand_in.bytes as f64 * share) as u64;
        }
        stand_ins
    }
}

/// Innermost first, without the tree's root.
fn stack(reading: &HeapReading, mut index: usize, url: impl Fn(&str) -> String) -> Vec<NamedFrame> {
    let mut stack = Vec::new();
    while let Some(&(Some(caller), ref name, ref script, line, column)) = reading.frames.get(index)
        && caller < index
    {
        stack.push(NamedFrame {
            name: name.clone(),
            location: (line > 0).then(|| Location {
                url: url(script),
                at: LineColumn { line, column },
            }),
        });
        index = caller;
    }
    stack
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unseen_samples_go_to_those_that_died_young() {
        let mut heap = HeapSamples::default();
        let mut allocated = Vec::new();
        let frames =
            r#""frames":[[null,"(root)","",0,0],[0,"churn","a.js",1,1],[0,"keep","a.js",2,1]]"#;
        for change in [
            r#""samples":[[1,1,10],[2,2,10]],"freed":[]"#,
            r#""samples":[[9,2,10]],"freed":[1]"#,
        ] {
            let reading = serde_json::from_str(&format!("{{{frames},{change}}}")).unwrap();
            heap.read(&reading, str::to_owned, |event| {
                if let Event::Allocation(allocation) = event
                    && let AllocationStack::Functions(stack) = allocation.stack
                {
                    allocated.push(format!("{} {}", stack[0].name, allocation.bytes));
                }
            });
        }
        assert_eq!(allocated, ["churn 10", "keep 10", "churn 60", "keep 10"]);
    }
}
