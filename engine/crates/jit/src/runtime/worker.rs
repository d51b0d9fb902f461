//! Optimises and lowers graphs, on a thread of its own or at once.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use tickscope_vm::Shared;

use super::Addresses;
use crate::graph::Graph;
use crate::lower::{Backend, Links, MachineCode};
use crate::optimize::optimize;

pub(super) struct Job {
    pub(super) id: u32,
    pub(super) graph: Graph,
    pub(super) links: Links,
    pub(super) prints_graph: bool,
    /// What building the graph took.
    pub(super) duration: Duration,
}

pub(super) struct Finished {
    pub(super) id: u32,
    pub(super) outcome: Result<MachineCode, String>,
    pub(super) graph_text: String,
    pub(super) duration: Duration,
}

struct Compiler {
    backend: Backend,
    addresses: Addresses,
    finished: Sender<Finished>,
}

impl Compiler {
    fn run(&mut self, mut job: Job) {
        let start = Instant::now();
        let schedule = optimize(&mut job.graph);
        let mut graph_text = String::new();
        if job.prints_graph {
            job.graph
                .write(&mut graph_text, &schedule.order)
                .expect("writing to a string cannot fail");
        }
        let outcome = self
            .backend
            .compile(&job.graph, &schedule, &self.addresses, job.links);
        // The VM may have gone, and then nobody wants the code.
        self.finished
            .send(Finished {
                id: job.id,
                outcome,
                graph_text,
                duration: job.duration + start.elapsed(),
            })
            .ok();
    }
}

enum Place {
    Here(Box<RefCell<Compiler>>),
    Thread(Sender<Job>),
}

pub(super) struct Worker {
    place: Place,
    finished: Receiver<Finished>,
}

impl Worker {
    /// With `shared`, it compiles on a thread, and asks the VM to poll when code is ready.
    pub(super) fn start(
        backend: Backend,
        addresses: Addresses,
        shared: Option<Arc<Shared>>,
    ) -> std::io::Result<Self> {
        let (sender, finished) = channel();
        let mut compiler = Compiler {
            backend,
            addresses,
            finished: sender,
        };
        let Some(shared) = shared else {
            return Ok(Self {
                place: Place::Here(Box::new(compiler.into())),
                finished,
            });
        };
        let (jobs, queue) = channel();
        std::thread::Builder::new()
            .name("optimizer".into())
            .stack_size(16 << 20)
            .spawn(move || {
                for job in queue {
                    compiler.run(job);
                    shared.request_poll();
                }
            })?;
        Ok(Self {
            place: Place::Thread(jobs),
            finished,
        })
    }

    pub(super) fn submit(&self, job: Job) {
        match &self.place {
            Place::Here(compiler) => compiler.borrow_mut().run(job),
            Place::Thread(jobs) => drop(jobs.send(job)),
        }
    }

    pub(super) fn take_finished(&self) -> Option<Finished> {
        self.finished.try_recv().ok()
    }
}
