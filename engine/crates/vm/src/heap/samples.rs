//! Picks allocations to stand for all. Only a refill looks here, so the fast path pays nothing.

use tickscope_events::Address;

use super::{Heap, Ptr};

pub(crate) struct AllocationSample {
    pub(crate) cell: Ptr,
    /// What has been allocated since the last sample.
    pub(crate) bytes: usize,
    pub(crate) stack: Vec<Address>,
}

pub(super) struct Samples {
    taken: Vec<AllocationSample>,
    bytes: usize,
    due: usize,
    random: u32,
}

impl Heap {
    pub(crate) fn start_sampling(&mut self) {
        self.samples = Some(Samples {
            taken: Vec::new(),
            bytes: 0,
            due: 0,
            random: 1,
        });
    }

    pub(crate) fn stop_sampling(&mut self) {
        self.samples = None;
    }

    /// `cell` is the first of the bytes.
    pub(super) fn sample(&mut self, bytes: usize, cell: usize) {
        const MEAN_INTERVAL: usize = 128 << 10;
        // The cell that brings on a pause is still in use during it, so it would pass for a
        // survivor, with all the bytes that it stands for.
        let is_untypical = self.wants_pause() && bytes < MEAN_INTERVAL;
        let Some(samples) = &mut self.samples else {
            return;
        };
        samples.bytes += bytes;
        if samples.bytes < samples.due || is_untypical {
            return;
        }
        // Uneven intervals keep the samples from falling in step with a periodic program.
        samples.random = samples
            .random
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        samples.due = (samples.random >> 8) as usize % (2 * MEAN_INTERVAL);
        samples.taken.push(AllocationSample {
            // SAFETY: the cell is being allocated, and samples are taken over before any collection.
            cell: unsafe { Ptr::at(cell) },
            bytes: std::mem::take(&mut samples.bytes),
            stack: crate::observe::current_stack(&self.shared),
        });
    }

    pub(crate) fn take_samples(&mut self) -> Vec<AllocationSample> {
        self.samples
            .as_mut()
            .map(|samples| std::mem::take(&mut samples.taken))
            .unwrap_or_default()
    }
}
