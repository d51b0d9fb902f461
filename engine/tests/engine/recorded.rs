//! Runs a script, and keeps its events and ticks.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickscope_engine::{Engine, Options, Value};
use tickscope_events::{Address, Event, EventSink, Tick, TickSink, VmState};

/// Compiles soon and on this thread, so that runs repeat.
pub(crate) fn eager() -> Options {
    Options {
        first_budget: 40,
        concurrent_jit: false,
        ..Options::default()
    }
}

struct Events(Arc<Mutex<Vec<Event>>>);

impl EventSink for Events {
    fn emit(&mut self, event: Event) {
        self.0.lock().unwrap().push(event);
    }
}

/// Fills room that was made beforehand, since it runs in a signal handler.
struct Ticks {
    room: Vec<Tick>,
    used: usize,
    result: Arc<Mutex<Vec<Tick>>>,
}

impl TickSink for Ticks {
    fn tick(&mut self, state: VmState, frames: &[Address], _: bool) {
        if let Some(tick) = self.room.get_mut(self.used) {
            tick.state = state;
            tick.frames
                .extend(frames.iter().take(tick.frames.capacity()));
            self.used += 1;
        }
    }
}

impl Drop for Ticks {
    fn drop(&mut self) {
        *self.result.lock().unwrap() = self.room.drain(..self.used).collect();
    }
}

pub(crate) struct Recorded {
    pub(crate) result: Value,
    pub(crate) events: Vec<Event>,
    pub(crate) ticks: Vec<Tick>,
}

impl Recorded {
    pub(crate) fn of(options: Options, source: &str) -> Self {
        Self::with(options, source, |_| {})
    }

    pub(crate) fn with(options: Options, source: &str, prepare: impl FnOnce(&mut Engine)) -> Self {
        let (events, ticks) = (
            Arc::<Mutex<Vec<_>>>::default(),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let room = (0..4096)
            .map(|_| Tick {
                frames: Vec::with_capacity(16),
                ..Tick::default()
            })
            .collect();
        let sinks = (
            Box::new(Events(events.clone())),
            Box::new(Ticks {
                room,
                used: 0,
                result: ticks.clone(),
            }),
        );
        let mut engine = Engine::new(options, &[]).unwrap();
        let result = engine.profile(sinks.0, sinks.1, Duration::from_millis(1), |engine| {
            prepare(engine);
            engine.run(|js| js.evaluate("test.js", source))
        });
        Self {
            result: result.unwrap().unwrap_or_else(|error| panic!("{error}")),
            events: std::mem::take(&mut events.lock().unwrap()),
            ticks: std::mem::take(&mut ticks.lock().unwrap()),
        }
    }

    pub(crate) fn name_of(&self, id: tickscope_events::FunctionId) -> &str {
        let mut functions = self.events.iter().filter_map(|event| match event {
            Event::Function(function) if function.id == id => Some(function.name.as_str()),
            _ => None,
        });
        functions
            .next()
            .expect("a function is declared before it is named")
    }
}

/// The payloads of one kind of event.
macro_rules! events {
    ($recorded:expr, $kind:ident) => {
        $recorded.events.iter().filter_map(|event| match event {
            tickscope_events::Event::$kind(payload) => Some(payload),
            _ => None,
        })
    };
}

pub(crate) use events;
