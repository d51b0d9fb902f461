//! Damage to a snapshot file. It must be refused unless it is exactly as it was saved, and must
//! then give a working VM. Cache entries have the same envelope.
//!
//! Only this build's snapshots open, so the input is a list of edits to one that is made here.
//! Each is a kind, three bytes of place, and a value.
#![no_main]

use std::rc::Rc;
use std::sync::LazyLock;

use tickscope_engine_fuzz::NoParser;
use tickscope_vm::snapshot::{Blob, BuildId, Snapshot};
use tickscope_vm::{Options, Value, Vm};

const BUILD: BuildId = BuildId(1);
const KEPT: Value = Value::smi(42);

static SAVED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut vm = Vm::new(Options::default(), Rc::new(NoParser), &[]).expect("there is memory");
    vm.define_global("kept", KEPT);
    vm.into_snapshot()
        .expect("a new VM can be saved")
        .seal(BUILD)
});

fn edit(file: &mut Vec<u8>, [kind, place @ .., value]: [u8; 5]) {
    let place = u32::from_le_bytes([place[0], place[1], place[2], 0]) as usize % (file.len() + 1);
    let end = file.len().min(place + usize::from(value));
    match kind % 6 {
        0 => file.truncate(place),
        1 => file.insert(place, value),
        2 => drop(file.drain(place..end)),
        3 => file[place..end].fill(0),
        4 => file[place..end].reverse(),
        _ => file
            .get_mut(place)
            .into_iter()
            .for_each(|byte| *byte ^= value),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert!(Snapshot::open(&Blob::new(input.to_vec()), BUILD).is_err());

    let mut file = SAVED.clone();
    for &each in input.as_chunks().0 {
        edit(&mut file, each);
    }
    let is_whole = file == *SAVED;
    let opened = Snapshot::open(&Blob::new(file), BUILD);
    assert_eq!(opened.is_ok(), is_whole);
    if let Ok(snapshot) = opened {
        let mut vm = Vm::from_snapshot(Options::default(), Rc::new(NoParser), &[], &snapshot)
            .expect("it is whole");
        vm.collect_garbage();
        assert!(
            vm.global()
                .get(&mut vm, "kept")
                .is_ok_and(|value| value == KEPT)
        );
    }
});
