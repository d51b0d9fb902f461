//! Reads V8's sampling heap profiler many times a second, and reports what came and went.
//!
//! The profiler forgets a sample when its object dies. The inspector would collect all garbage
//! before each reading; from an interrupt, the young objects are still there to be seen.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::collections;
use crate::napi::Env;
use crate::report::{self, Quoted};
use crate::v8::{AllocationProfile, Isolate, SharedIsolate};

const BYTES_PER_SAMPLE: u64 = 256 << 10;
const MAX_DEPTH: i32 = 128;
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// Pausing this many times as long as a reading took keeps readings to 5% of the time.
const PAUSE_FACTOR: u32 = 20;

struct Watcher {
    env: Env,
    schedule: Arc<Mutex<Schedule>>,
    /// The samples of the last reading, and whether each has survived a major collection.
    alive: HashMap<u64, bool>,
    /// The highest sample id reported so far.
    newest: u64,
    major_count: u64,
}

struct Schedule {
    /// Taken before the isolate goes away.
    isolate: Option<SharedIsolate>,
    /// `None` while an interrupt is pending.
    due: Option<Instant>,
}

thread_local! {
    static WATCHER: RefCell<Option<Watcher>> = const { RefCell::new(None) };
}

pub(crate) fn start(env: Env) {
    let isolate = Isolate::current();
    isolate.start_sampling_heap(BYTES_PER_SAMPLE, MAX_DEPTH);
    let schedule = Arc::new(Mutex::new(Schedule {
        isolate: Some(isolate.share()),
        due: Some(Instant::now()),
    }));
    WATCHER.set(Some(Watcher {
        env,
        schedule: schedule.clone(),
        alive: HashMap::new(),
        newest: 0,
        major_count: 0,
    }));
    env.on_teardown(|| drop(WATCHER.take()));
    let _ = thread::Builder::new()
        .name("tickscope-heap".to_owned())
        .spawn(move || request_readings(&schedule));
}

/// Takes the last reading, after a full collection has cleared the garbage away.
///
/// By now the main script's own variables are unreachable too. So that what they held still
/// shows, a sample that survived a major collection while the program ran stays alive.
pub(crate) fn finish() {
    if let Some(mut watcher) = WATCHER.take() {
        watcher.read();
        watcher.alive.retain(|_, survived_major| !*survived_major);
        collections::collect_unreported();
        watcher.read();
    }
}

fn request_readings(schedule: &Mutex<Schedule>) {
    loop {
        thread::sleep(SHORTEST_PAUSE);
        let Ok(mut schedule) = schedule.lock() else {
            return;
        };
        let Some(isolate) = schedule.isolate else {
            return;
        };
        if schedule.due.take_if(|due| *due <= Instant::now()).is_some() {
            // SAFETY: the watcher takes the isolate, under this lock, before it is disposed of.
            unsafe { isolate.interrupt(read_on_interrupt) };
        }
    }
}

fn read_on_interrupt() {
    let Some(mut watcher) = WATCHER.take() else {
        return;
    };
    let start = Instant::now();
    watcher.read();
    if let Ok(mut schedule) = watcher.schedule.lock() {
        schedule.due = Some(Instant::now() + start.elapsed() * PAUSE_FACTOR);
    }
    WATCHER.set(Some(watcher));
}

impl Watcher {
    fn read(&mut self) {
        let env = self.env;
        env.with_handle_scope(|| {
            if let Some(profile) = Isolate::current().allocation_profile() {
                self.report(&profile);
            }
        });
    }

    fn report(&mut self, profile: &AllocationProfile) {
        let survived_major = self.major_count != collections::major_count();
        self.major_count = collections::major_count();
        let mut frames = Frames {
            env: self.env,
            profile,
            indices: HashMap::new(),
            json: Vec::new(),
        };
        let mut gone = std::mem::take(&mut self.alive);
        let mut samples = Vec::new();
        let newest_before = self.newest;
        for sample in profile.samples() {
            if let Some(had_survived) = gone.remove(&sample.id) {
                self.alive.insert(sample.id, had_survived || survived_major);
            } else if sample.id > newest_before {
                self.alive.insert(sample.id, false);
                self.newest = self.newest.max(sample.id);
                let frame = frames.index(sample.node_id);
                samples.push(format!("[{},{frame},{}]", sample.id, sample.bytes()));
            }
        }
        if !samples.is_empty() || !gone.is_empty() {
            report::send(format_args!(
                r#"{{"heap":{{"frames":[{}],"samples":[{}],"freed":{:?}}}}}"#,
                frames.json.join(","),
                samples.join(","),
                gone.into_keys().collect::<Vec<_>>(),
            ));
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Ok(mut schedule) = self.schedule.lock() {
            schedule.isolate = None;
        }
    }
}

/// The part of the profile's tree that one message needs, callers first.
struct Frames<'a> {
    env: Env,
    profile: &'a AllocationProfile,
    indices: HashMap<u32, usize>,
    json: Vec<String>,
}

impl Frames<'_> {
    /// Recurses no deeper than `MAX_DEPTH`.
    fn index(&mut self, node_id: u32) -> usize {
        if let Some(&index) = self.indices.get(&node_id) {
            return index;
        }
        let (node, parent) = self.profile.node(node_id);
        let parent = parent.map_or("null".to_owned(), |parent| self.index(parent).to_string());
        self.json.push(format!(
            "[{parent},{},{},{},{}]",
            Quoted(&self.env.string(node.name)),
            Quoted(&self.env.string(node.script_name)),
            node.line,
            node.column,
        ));
        self.indices.insert(node_id, self.json.len() - 1);
        self.json.len() - 1
    }
}
