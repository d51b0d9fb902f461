//! Carries events from their sources, through bounded rings, to the file.

mod clock;
mod destination;
mod pump;
mod queue;
mod source_map;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use tickscope_events::{Event, EventSink, Record, RunEnded, RunStarted, Thread, ThreadId, Time};

pub(crate) use clock::Clock;
pub use destination::{Destination, DestinationError};
use pump::{Order, Pump};
use queue::Lane;
pub(crate) use queue::RecordQueue;
pub use queue::{EventQueue, TickQueue};
pub(crate) use source_map::local_path;

/// Is shown every record, in order, on the recorder's thread. A slow tap holds the recording up.
pub type Tap = Box<dyn FnMut(Record) + Send>;

/// A recording in progress.
pub struct Recorder {
    feed: Feed,
    pump: JoinHandle<io::Result<bool>>,
}

impl Recorder {
    /// Starts the clock, and a thread that writes whatever the [`Feed`] is given.
    pub fn start(
        destination: Destination,
        command: Vec<String>,
        tap: Option<Tap>,
    ) -> io::Result<Self> {
        let clock = Clock::start();
        let run = RunStarted {
            command,
            working_directory: std::env::current_dir()?.to_string_lossy().into_owned(),
            started_at: clock.started_at(),
        };
        let (orders, inbox) = mpsc::channel();
        let pump = thread::Builder::new()
            .name("tickscope-write".to_owned())
            .spawn(move || Pump::new(clock, destination, tap).run(run, &inbox))?;
        let feed = Feed {
            clock,
            orders,
            pump: pump.thread().clone(),
            thread_count: Arc::default(),
        };
        Ok(Self { feed, pump })
    }

    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    /// Writes all that is still in the rings, and closes the file. `status` is the program's.
    ///
    /// Returns false if no thread ever reported. The destination is then as it was before.
    pub fn finish(self, status: Option<i32>) -> io::Result<bool> {
        self.feed.order(Order::Finish(RunEnded { status }));
        self.pump
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// The far end of [`Feed::detour`].
pub(crate) struct Detour {
    inbox: Receiver<Order>,
    lanes: Vec<Lane>,
}

impl Detour {
    /// Passes on the records up to `horizon`, a moment already past.
    pub(crate) fn drain(&mut self, horizon: Time, mut each: impl FnMut(Record)) {
        for order in self.inbox.try_iter() {
            if let Order::Drain(lane) = order {
                self.lanes.push(lane);
            }
        }
        for lane in &mut self.lanes {
            lane.drain(horizon, &mut each);
        }
    }
}

/// The way into a recording. Any thread may hold a clone.
#[derive(Clone)]
pub struct Feed {
    clock: Clock,
    orders: Sender<Order>,
    pump: thread::Thread,
    thread_count: Arc<AtomicU32>,
}

impl Feed {
    /// Opens a stream for an engine's thread in this process.
    pub fn thread(&self, thread: Thread) -> (EventQueue, TickQueue) {
        let (mut events, ticks, lane) =
            queue::for_engine(self.new_thread_id(), self.clock, self.pump.clone());
        events.emit(Event::Thread(Box::new(thread)));
        self.order(Order::Drain(lane));
        (events, ticks)
    }

    /// Opens a ring for a source that orders and times its records itself.
    pub(crate) fn records(&self) -> RecordQueue {
        let (queue, lane) = queue::for_records(self.pump.clone());
        self.order(Order::Drain(lane));
        queue
    }

    /// A feed whose records go to the [`Detour`], for another source to complete and pass on.
    pub(crate) fn detour(&self) -> (Self, Detour) {
        let (orders, inbox) = mpsc::channel();
        let lanes = Vec::new();
        (
            Self {
                orders,
                ..self.clone()
            },
            Detour { inbox, lanes },
        )
    }

    pub(crate) fn new_thread_id(&self) -> ThreadId {
        ThreadId(self.thread_count.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    fn order(&self, order: Order) {
        // Once the recording is finished, rings find themselves abandoned.
        let _ = self.orders.send(order);
        self.pump.unpark();
    }
}
