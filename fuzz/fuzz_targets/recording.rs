//! A `.ticks` file, through the tick processor to findings.
#![no_main]

use tickscope_profiler::recording;
use tickscope_tick_processor::resolve::TickProcessor;

/// The recording's magic and version, then the start of a zstd frame with a window of 128 KiB.
const HEADER: &[u8] = b"\x89TICKS\r\n\x01\0\0\0\x28\xb5\x2f\xfd\0\x38";

/// A recording that holds `records` in one uncompressed block. Changes to compressed bytes would
/// hardly ever get past zstd.
fn wrap(records: &[u8]) -> Vec<u8> {
    const IS_LAST: usize = 1;
    let block = (records.len() << 3 | IS_LAST).to_le_bytes();
    [HEADER, &block[..3], records].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = match recording::is_recording(input) {
        true => input.to_vec(),
        false => wrap(input),
    };
    let mut processor = TickProcessor::new();
    if recording::read(&file[..], |record| processor.process(record)).is_ok() {
        tickscope_fuzz::exercise(&processor.finish(), input);
    }
});
