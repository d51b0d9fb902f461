//! Reports each pause of the collector, and the size of the heap.

use std::cell::Cell;
use std::time::Instant;

use crate::report;
use crate::v8::{GcType, HeapSize, Isolate};

thread_local! {
    /// When the current pause began, and the bytes in use then.
    static PAUSE: Cell<Option<(Instant, usize)>> = const { Cell::new(None) };
    static MAJOR_COUNT: Cell<u64> = const { Cell::new(0) };
    static MUTED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn watch() {
    Isolate::current().on_collection(began, ended);
}

/// What goes straight to the old space can grow for long without a collection.
pub(crate) fn report_size() {
    let HeapSize {
        used, committed, ..
    } = Isolate::current().heap_size();
    report::send(format_args!(
        r#"{{"size":{{"used":{used},"committed":{committed}}}}}"#
    ));
}

pub(crate) fn major_count() -> u64 {
    MAJOR_COUNT.get()
}

/// Collects the whole heap, without charging the program for it.
pub(crate) fn collect_unreported() {
    MUTED.set(true);
    Isolate::current().collect_everything();
    MUTED.set(false);
}

extern "C" fn began(isolate: Isolate, _: GcType, _flags: i32) {
    PAUSE.set(Some((Instant::now(), isolate.heap_size().used)));
}

extern "C" fn ended(isolate: Isolate, gc_type: GcType, _flags: i32) {
    let Some((start, before)) = PAUSE.take().filter(|_| !MUTED.get()) else {
        return;
    };
    let duration = start.elapsed().as_secs_f64() * 1e3;
    let kind = match gc_type {
        GcType::MARK_SWEEP_COMPACT => {
            MAJOR_COUNT.set(MAJOR_COUNT.get() + 1);
            "Major"
        }
        GcType::INCREMENTAL_MARKING => "Step",
        _ => "Minor",
    };
    let heap = isolate.heap_size();
    report::send(format_args!(
        r#"{{"collection":{{"kind":"{kind}","duration":{duration:.3},"before":{before},"after":{},"committed":{}}}}}"#,
        heap.used, heap.committed,
    ));
}
