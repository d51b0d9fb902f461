use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickscope_events::*;
use tickscope_profiler::recording::{self, Error, Writer};

fn tick(n: u64) -> Record {
    Record {
        thread: ThreadId(1),
        time: Time(n * 1_000_000),
        event: Event::Tick(Tick {
            frames: vec![Address(n.wrapping_mul(0x9e37_79b9_7f4a_7c15)), Address(7)],
            ..Tick::default()
        }),
    }
}

fn read(bytes: &[u8]) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    recording::read(bytes, |record| records.push(record))?;
    Ok(records)
}

/// A hundred ticks, flushed after each ten.
fn written() -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    for n in 0..100 {
        writer.write(&tick(n)).unwrap();
        if n % 10 == 9 {
            writer.flush().unwrap();
        }
    }
    writer.finish().unwrap()
}

/// A file of version 1 with these records, built without the writer.
fn by_hand(records: &[&[u8]]) -> Vec<u8> {
    let mut stream = zstd::Encoder::new(b"\x89TICKS\r\n\x01\0\0\0".to_vec(), 1).unwrap();
    for record in records {
        let length = record.len() as u32;
        stream.write_all(&length.to_le_bytes()).unwrap();
        stream.write_all(record).unwrap();
    }
    stream.finish().unwrap()
}

#[test]
fn records_come_back_as_written() {
    assert!(recording::is_recording(&written()));
    let expected: Vec<_> = (0..100).map(tick).collect();
    assert_eq!(read(&written()).unwrap(), expected);
}

#[test]
fn a_file_cut_anywhere_keeps_what_was_flushed_and_says_so() {
    let bytes = written();
    let mut kept = 0;
    for length in 12..bytes.len() {
        let mut records = read(&bytes[..length]).unwrap();
        let note = records.pop().unwrap().event;
        assert!(matches!(note, Event::Note(text) if text.contains("cut off")));
        assert!(records.len() >= kept);
        kept = records.len();
        assert_eq!(records, (0..kept as u64).map(tick).collect::<Vec<_>>());
    }
    assert_eq!(kept, 100);
}

#[test]
fn older_records_lack_fields_and_newer_ones_are_skipped() {
    let older_tick: &[u8] = &[1, 5, 6, 1, 1, 42];
    let newer_tick: &[u8] = &[1, 5, 6, 1, 1, 42, 0, 0, 0, 9, 9, 9];
    let newer_event: &[u8] = &[1, 5, 120, 1, 2, 3];
    let records = read(&by_hand(&[older_tick, newer_event, newer_tick])).unwrap();
    let events: Vec<_> = records.into_iter().map(|record| record.event).collect();
    let tick = Event::Tick(Tick {
        state: VmState::Gc,
        frames: vec![Address(42)],
        ..Tick::default()
    });
    let lost = Event::Lost(Lost {
        unknown: 1,
        ..Lost::default()
    });
    assert_eq!(events, [tick.clone(), tick, lost]);
}

#[test]
fn other_files_are_refused() {
    assert!(matches!(read(b""), Err(Error::NotARecording)));
    assert!(matches!(read(b"just some text"), Err(Error::NotARecording)));
    let mut newer = written();
    newer[8] = 2;
    assert!(matches!(read(&newer), Err(Error::TooNew(2))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_never_passes_for_a_different_whole_recording(index: prop::sample::Index, bit in 0..8u8) {
        let mut bytes = written();
        let index = index.index(bytes.len());
        bytes[index] ^= 1 << bit;
        if let Ok(records) = read(&bytes) {
            let noted = records.iter().any(|record| matches!(record.event, Event::Note(_)));
            prop_assert!(noted || records == read(&written()).unwrap());
        }
    }
}
