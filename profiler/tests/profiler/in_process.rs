//! A stand-in for an engine in this process, sampled through perf events.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGPROF;
use tickscope_events::*;
use tickscope_profiler::native::{Counter, InProcess};
use tickscope_profiler::{Destination, Recorder};

const SCRIPT_FRAME: Address = Address(0x10);

/// A loop that makes no calls, so that its samples are its own in any build.
#[inline(never)]
fn interpret() -> u64 {
    let (mut count, mut hash) = (0, 0);
    while count < 20_000 {
        (count, hash) = (count + 1, (hash ^ count) % 1_000_003 * 31);
    }
    hash
}

#[test]
fn a_native_function_tops_the_engines_frames_and_other_threads_are_sampled() {
    let folder = tempfile::tempdir().unwrap();
    let destination = Destination::named(&folder.path().join("run.ticks")).unwrap();
    let (tap, records) = mpsc::channel();
    let tap = Box::new(move |record| tap.send(record).unwrap());
    let recorder = Recorder::start(destination, Vec::new(), Some(tap)).unwrap();
    let signalled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGPROF, signalled.clone()).unwrap();

    let interval = Duration::from_millis(1);
    let native = InProcess::start(Counter::CpuClock, interval, recorder.feed(), SIGPROF).unwrap();
    let (events, mut ticks) = native.feed().thread(Thread::default());
    let mut count = 0;
    while count < 50 {
        black_box(interpret());
        if signalled.swap(false, Ordering::SeqCst) {
            ticks.tick(VmState::JavaScript, &[SCRIPT_FRAME], false);
            count += 1;
        }
    }
    let compiler = thread::Builder::new().name("compiler".to_owned());
    let work = || (0..2000).map(|_| black_box(interpret)()).max();
    compiler.spawn(work).unwrap().join().unwrap();
    drop((events, ticks));
    native.finish();
    assert!(recorder.finish(Some(0)).unwrap());

    let (mut function, mut within, mut threads) = (0..0, 0, Vec::new());
    for Record { thread, event, .. } in records {
        match event {
            Event::Thread(described) => threads.push(described.name),
            _ if thread != ThreadId(1) => {}
            Event::NativeSymbol(symbol) if symbol.frames[0].name.ends_with("::interpret") => {
                function = symbol.start.0..symbol.start.0 + u64::from(symbol.size);
            }
            Event::Tick(tick) => {
                assert_eq!(tick.frames[1..], [SCRIPT_FRAME]);
                within += u32::from(function.contains(&tick.frames[0].0));
            }
            _ => {}
        }
    }
    assert!(within >= 35, "{within}");
    assert!(threads.iter().any(|name| name == "compiler"), "{threads:?}");
}
