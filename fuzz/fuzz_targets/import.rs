//! Other tools' profiles, of every format.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(profile) = tickscope_tick_processor::import::read("fuzz", input) {
        tickscope_fuzz::exercise(&profile, input);
    }
});
