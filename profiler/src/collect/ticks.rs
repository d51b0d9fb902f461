//! Records each isolate with the ticks of V8's own sampler.

use rustc_hash::FxHashMap;
use tickscope_events::{Event, Thread, ThreadId};

use super::logging::LoggingDetector;
use super::modules::Modules;
use super::waiting::WaitDetector;
use super::{Batch, Output, Sampling};
use crate::symbols::{AddressSpace, Announced, Mapping};

#[derive(Default)]
pub(crate) struct V8Ticks {
    streams: FxHashMap<usize, Stream>,
}

struct Stream {
    id: ThreadId,
    /// As last recorded.
    thread: Option<Thread>,
    space: AddressSpace,
    announced: Announced,
    waiting: WaitDetector,
    logging: LoggingDetector,
    modules: Modules,
}

impl Sampling for V8Ticks {
    fn take(&mut self, mut batch: Batch, output: &mut Output) {
        let Output {
            feed,
            queue,
            binaries,
        } = output;
        let stream = self.streams.entry(batch.key).or_insert_with(|| Stream {
            id: feed.new_thread_id(),
            thread: None,
            space: AddressSpace::default(),
            announced: Announced::default(),
            waiting: WaitDetector::default(),
            logging: LoggingDetector::default(),
            modules: Modules::default(),
        });
        if stream.thread.as_ref() != Some(batch.thread) {
            let thread = stream.thread.insert(batch.thread.clone());
            let mut thread = Box::new(thread.clone());
            thread.recorded.modules = true;
            queue.push(stream.id, batch.origin, Event::Thread(thread));
        }
        // Libraries are announced as ticks need them.
        batch.events.retain(|(_, event)| {
            let Event::Library(library) = event else {
                return true;
            };
            stream.space.insert(Mapping {
                path: library.path.as_str().into(),
                // V8 has already taken the offset off the start.
                start: library.start.0,
                end: library.end.0,
                offset: 0,
            });
            false
        });
        stream
            .waiting
            .mark(&mut batch.events, batch.thread.interval, |pc| {
                stream.space.is_system_call(pc, binaries)
            });
        let is_node = batch.thread.engine.starts_with("node");
        for (time, mut event) in batch.events {
            if is_node && let Event::Tick(tick) = &mut event {
                let name_of = |pc| stream.space.function_at(pc, binaries);
                stream.logging.mark(tick, name_of);
            }
            stream.modules.observe(time, &event);
            let mut emit = |event| queue.push(stream.id, time, event);
            if let Event::Tick(tick) = &event {
                stream
                    .announced
                    .prepare(tick, &stream.space, binaries, &mut emit);
            }
            emit(event);
        }
        if batch.last {
            for (time, module) in stream.modules.finish(batch.thread.interval) {
                queue.push(stream.id, time, Event::ModuleLoaded(Box::new(module)));
            }
            queue.push(stream.id, batch.origin, Event::ThreadEnded);
            self.streams.remove(&batch.key);
        }
    }
}
