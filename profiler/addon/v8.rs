//! The parts of V8's C++ interface that Node-API lacks, under their Itanium names.
//!
//! If a release changes a signature, its name changes too, and the add-on fails to load. Layouts
//! follow `v8-statistics.h` and `v8-profiler.h` of Node 20 to 26; the preload samples the heap on
//! no other version.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::slice;

use crate::napi::Value;

/// The isolate of this thread.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Isolate(*mut c_void);

/// An isolate as another thread may hold it.
#[derive(Clone, Copy)]
pub(crate) struct SharedIsolate(Isolate);

// SAFETY: its one method is made to be called from other threads.
unsafe impl Send for SharedIsolate {}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct GcType(i32);

impl GcType {
    pub(crate) const MARK_SWEEP_COMPACT: Self = Self(4);
    pub(crate) const INCREMENTAL_MARKING: Self = Self(8);
    /// Those two, and both minor collectors.
    const PAUSES: Self = Self(15);
}

type GcCallback = extern "C" fn(Isolate, GcType, i32);

/// `v8::HeapStatistics`, with room for it to grow.
#[derive(Default)]
#[repr(C)]
pub(crate) struct HeapSize {
    pub(crate) committed: usize,
    between: [usize; 3],
    pub(crate) used: usize,
    rest: [usize; 32],
}

pub(crate) fn set_flags(flags: &CStr) {
    // SAFETY: the text is terminated, and Node leaves V8's flags writable.
    unsafe { set_flags_from_string(flags.as_ptr()) }
}

/// Some address in V8's code.
#[cfg(gnu_elf)]
pub(crate) fn code_address() -> usize {
    set_flags_from_string as *const () as usize
}

unsafe extern "C" {
    #[link_name = "_ZN2v82V818SetFlagsFromStringEPKc"]
    fn set_flags_from_string(flags: *const c_char);
    #[link_name = "_ZN2v87Isolate10GetCurrentEv"]
    fn current_isolate() -> Isolate;
    #[link_name = "_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_"]
    fn add_gc_prologue(isolate: Isolate, callback: GcCallback, filter: GcType);
    #[link_name = "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_"]
    fn add_gc_epilogue(isolate: Isolate, callback: GcCallback, filter: GcType);
    #[link_name = "_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE"]
    fn heap_statistics(isolate: Isolate, statistics: &mut HeapSize);
    #[link_name = "_ZN2v87Isolate26MemoryPressureNotificationENS_19MemoryPressureLevelE"]
    fn memory_pressure(isolate: Isolate, level: i32);
    #[link_name = "_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_"]
    fn request_interrupt(
        isolate: Isolate,
        callback: extern "C" fn(Isolate, *mut c_void),
        data: *mut c_void,
    );
    #[link_name = "_ZN2v87Isolate15GetHeapProfilerEv"]
    fn heap_profiler(isolate: Isolate) -> *mut c_void;
    #[link_name = "_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE"]
    fn start_sampling(profiler: *mut c_void, interval: u64, depth: i32, flags: i32) -> bool;
    #[link_name = "_ZN2v812HeapProfiler20GetAllocationProfileEv"]
    fn allocation_profile(profiler: *mut c_void) -> *mut RawProfile;
}

impl Isolate {
    /// The add-on runs only when V8 calls it, so there always is one.
    pub(crate) fn current() -> Self {
        // SAFETY: it reads a thread-local variable.
        unsafe { current_isolate() }
    }

    pub(crate) fn share(self) -> SharedIsolate {
        SharedIsolate(self)
    }

    pub(crate) fn on_collection(self, began: GcCallback, ended: GcCallback) {
        // SAFETY: the isolate is live, and the add-on is never unloaded.
        unsafe {
            add_gc_prologue(self, began, GcType::PAUSES);
            add_gc_epilogue(self, ended, GcType::PAUSES);
        }
    }

    pub(crate) fn heap_size(self) -> HeapSize {
        let mut size = HeapSize::default();
        // SAFETY: the struct is larger than the one that V8 fills.
        unsafe { heap_statistics(self, &mut size) };
        size
    }

    pub(crate) fn collect_everything(self) {
        const NONE: i32 = 0;
        const CRITICAL: i32 = 2;
        // SAFETY: the isolate is live. On its own thread, critical pressure collects at once.
        unsafe {
            memory_pressure(self, CRITICAL);
            memory_pressure(self, NONE);
        }
    }

    pub(crate) fn start_sampling_heap(self, bytes_per_sample: u64, depth: i32) {
        // SAFETY: the isolate is live, and owns its profiler.
        unsafe { start_sampling(heap_profiler(self), bytes_per_sample, depth, 0) };
    }

    /// Needs a handle scope that outlives the result. `None` if the program stopped the profiler.
    pub(crate) fn allocation_profile(self) -> Option<AllocationProfile> {
        // SAFETY: the isolate is live, and owns its profiler.
        let raw = unsafe { allocation_profile(heap_profiler(self)) };
        if raw.is_null() {
            return None;
        }
        let mut nodes = HashMap::new();
        // SAFETY: the profile is live, and owns every node that its root leads to.
        unsafe {
            let mut unvisited = vec![(((*raw).vtable.root)(raw), None)];
            while let Some((node, parent)) = unvisited.pop() {
                let id = (*node).id;
                nodes.insert(id, (node, parent));
                let children = (*node).children.as_slice();
                unvisited.extend(children.iter().map(|&child| (child, Some(id))));
            }
        }
        Some(AllocationProfile { raw, nodes })
    }
}

impl SharedIsolate {
    /// Has the isolate's thread run `callback` at its next safe point.
    ///
    /// # Safety
    ///
    /// The isolate must not have been disposed of.
    pub(crate) unsafe fn interrupt(self, callback: fn()) {
        extern "C" fn run(_: Isolate, data: *mut c_void) {
            // SAFETY: `interrupt` made the data from a `fn()`.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(data)() }
        }
        // SAFETY: the caller vouches for the isolate.
        unsafe { request_interrupt(self.0, run, callback as _) };
    }
}

/// `std::vector`, which libstdc++ and libc++ lay out alike.
#[repr(C)]
struct Vector<T> {
    begin: *const T,
    end: *const T,
    capacity: *const T,
}

impl<T> Vector<T> {
    fn len(&self) -> usize {
        (self.end.addr() - self.begin.addr()) / size_of::<T>()
    }

    fn as_slice(&self) -> &[T] {
        if self.begin.is_null() {
            return &[];
        }
        // SAFETY: a vector's elements lie between these two pointers.
        unsafe { slice::from_raw_parts(self.begin, self.len()) }
    }
}

#[repr(C)]
struct RawProfile {
    vtable: &'static ProfileMethods,
}

#[repr(C)]
struct ProfileMethods {
    root: unsafe extern "C" fn(*mut RawProfile) -> *const Node,
    samples: unsafe extern "C" fn(*mut RawProfile) -> *const Vector<u64>,
    destroy: unsafe extern "C" fn(*mut RawProfile),
    delete: unsafe extern "C" fn(*mut RawProfile),
}

/// The start of `v8::AllocationProfile::Node`.
#[repr(C)]
pub(crate) struct Node {
    pub(crate) name: Value,
    pub(crate) script_name: Value,
    script_id: i32,
    start_position: i32,
    pub(crate) line: i32,
    pub(crate) column: i32,
    id: u32,
    children: Vector<*const Node>,
}

/// `v8::AllocationProfile::Sample`.
pub(crate) struct Sample {
    pub(crate) node_id: u32,
    size: u64,
    count: u32,
    pub(crate) id: u64,
}

impl Sample {
    /// The bytes that the sample stands for.
    pub(crate) fn bytes(&self) -> u64 {
        self.size * u64::from(self.count)
    }
}

pub(crate) struct AllocationProfile {
    raw: *mut RawProfile,
    /// Each node with the id of its parent.
    nodes: HashMap<u32, (*const Node, Option<u32>)>,
}

impl AllocationProfile {
    /// Later versions of V8 add a word to each sample. Read at the wrong width, samples name nodes
    /// that do not exist.
    pub(crate) fn samples(&self) -> Vec<Sample> {
        let samples = self.samples_of_width(4);
        samples
            .or_else(|| self.samples_of_width(5))
            .unwrap_or_default()
    }

    fn samples_of_width(&self, words: usize) -> Option<Vec<Sample>> {
        // SAFETY: the profile is live, and owns the vector.
        let vector = unsafe { &*((*self.raw).vtable.samples)(self.raw) };
        let samples = (0..vector.len() / words).map(move |index| {
            // SAFETY: the sample lies within the vector. Fields are read at their own size, which
            // keeps clear of the padding.
            unsafe {
                let sample = vector.begin.add(index * words);
                Sample {
                    node_id: *sample.cast(),
                    size: *sample.add(1),
                    count: *sample.add(2).cast(),
                    id: *sample.add(3),
                }
            }
        });
        let is_sound = |sample: &Sample| self.nodes.contains_key(&sample.node_id);
        samples
            .map(|sample| Some(sample).filter(is_sound))
            .collect::<Option<_>>()
            .filter(|_| vector.len() % words == 0)
    }

    /// A node that a sample leads to, and the id of its parent.
    pub(crate) fn node(&self, id: u32) -> (&Node, Option<u32>) {
        let (node, parent) = self.nodes[&id];
        // SAFETY: the profile owns the node.
        (unsafe { &*node }, parent)
    }
}

impl Drop for AllocationProfile {
    fn drop(&mut self) {
        // SAFETY: V8 hands the profile over to its caller.
        unsafe { ((*self.raw).vtable.delete)(self.raw) }
    }
}
