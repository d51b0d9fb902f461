//! Makes the profile while the program runs, so that it is ready when the program ends.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tickscope_events::{Event, Record};
use tickscope_profiler::Tap;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::resolve::TickProcessor;

/// Waking the processor for each record would cost more than processing it.
const BATCH_RECORDS: usize = 1024;
/// Whatever waits when the program ends is processed while the user waits.
const BATCH_SPAN: Duration = Duration::from_millis(20);
const QUEUED_BATCHES: usize = 64;

/// The processor has a thread of its own, so that nothing it does can cost the recording.
pub(super) fn start() -> (Tap, JoinHandle<Profile>) {
    let (batches, queue) = mpsc::sync_channel::<Vec<Record>>(QUEUED_BATCHES);
    let profile = thread::spawn(move || {
        tickscope_profiler::defer_to_program();
        let mut processor = TickProcessor::new();
        for record in queue.into_iter().flatten() {
            processor.process(record);
        }
        processor.finish_and_leak()
    });
    let mut batch: Vec<Record> = Vec::new();
    let tap = move |record: Record| {
        let is_last = matches!(record.event, Event::RunEnded(_));
        let is_due =
            (batch.first()).is_some_and(|first| record.time.since(first.time) > BATCH_SPAN);
        batch.push(record);
        if is_last || is_due || batch.len() == BATCH_RECORDS {
            let _ = batches.send(std::mem::take(&mut batch));
        }
    };
    (Box::new(tap), profile)
}
