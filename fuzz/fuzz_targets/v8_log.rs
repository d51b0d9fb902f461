//! V8's log, through the tick processor to findings.
#![no_main]

use tickscope_profiler::v8_log;
use tickscope_tick_processor::resolve::TickProcessor;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut processor = TickProcessor::new();
    if v8_log::read(input, |record| processor.process(record)).is_ok() {
        tickscope_fuzz::exercise(&processor.finish(), input);
    }
});
