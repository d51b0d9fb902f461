//! `Atomics.wait`, `waitAsync` and `notify`, within one VM or among several that share memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tickscope_vm::{Args, HeapType, JsResult, Name, Object, Promise, Root, Value, Vm, name};

use super::{Access, Element};

/// How long a wait sleeps before it looks whether the script should stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// Names an element to every thread: the memory that it is in, and its offset there.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place(usize, usize);

impl Element {
    fn place(self) -> Place {
        let buffer = self.view.buffer();
        // The bytes of a growable buffer can move, but only its own VM has them.
        let memory = if buffer.is_resizable() {
            buffer.ptr().address()
        } else {
            buffer.bytes().as_ptr().addr()
        };
        Place(
            memory,
            self.view.byte_offset() as usize + self.index * self.view.element_type().size(),
        )
    }
}

struct Waiter {
    place: Place,
    thread: Thread,
    is_notified: AtomicBool,
}

/// Those who wait, oldest first. Its lock is the spec's critical section.
fn waiters() -> MutexGuard<'static, Vec<Arc<Waiter>>> {
    static WAITERS: Mutex<Vec<Arc<Waiter>>> = Mutex::new(Vec::new());
    WAITERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A place among the waiters, which is given up when this is dropped.
struct Wait {
    waiter: Arc<Waiter>,
    deadline: Option<Instant>,
}

impl Wait {
    /// The first steps of DoWait. The inner error is the result of a wait that never starts.
    fn begin(vm: &mut Vm, args: &Args<'_>) -> JsResult<Result<Self, &'static Name>> {
        let element = Element::new(vm, args, Access::Wait)?;
        let expected = element.encode(vm, args.get(2))?;
        let milliseconds = args.get(3).to_number(vm)?;
        let mut waiters = waiters();
        if element.view.update_atomically(element.index, &|_| None) != Some(expected) {
            return Ok(Err(name!("not-equal")));
        }
        if milliseconds <= 0.0 {
            return Ok(Err(name!("timed-out")));
        }
        let timeout = Duration::try_from_secs_f64(milliseconds / 1000.0).ok();
        let waiter = Arc::new(Waiter {
            place: element.place(),
            thread: thread::current(),
            is_notified: AtomicBool::new(false),
        });
        waiters.push(waiter.clone());
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Ok(Ok(Self { waiter, deadline }))
    }

    fn is_notified(&self) -> bool {
        self.waiter.is_notified.load(Ordering::SeqCst)
    }

    fn is_over(&self) -> bool {
        self.is_notified()
            || self
                .deadline
                .is_some_and(|deadline| deadline <= Instant::now())
    }

    fn leave(&self) {
        if !self.is_notified() {
            waiters().retain(|waiter| !Arc::ptr_eq(waiter, &self.waiter));
        }
    }

    /// Leaves first, so that no `notify` counts a waiter who reports a timeout.
    fn finish(self, vm: &mut Vm) -> Value {
        self.leave();
        let result = if self.is_notified() {
            name!("ok")
        } else {
            name!("timed-out")
        };
        result.string(vm).into()
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.leave();
    }
}

/// Sleeps until the deadline or a notification, or for a short while.
fn doze(vm: &mut Vm, deadline: Option<Instant>) -> JsResult<()> {
    let remaining = deadline.map_or(LONGEST_SLEEP, |deadline| {
        deadline.saturating_duration_since(Instant::now())
    });
    thread::park_timeout(remaining.min(LONGEST_SLEEP));
    vm.poll()
}

pub(super) fn wait(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let wait = match Wait::begin(vm, args)? {
        Ok(wait) => wait,
        Err(result) => return Ok(result.string(vm).into()),
    };
    while !wait.is_over() {
        doze(vm, wait.deadline)?;
    }
    Ok(wait.finish(vm))
}

struct AsyncWait {
    wait: Wait,
    promise: Root<Promise>,
    /// Keeps the place from being reused for other memory.
    _view: Root<Value>,
}

#[derive(Default)]
struct AsyncWaits(Vec<AsyncWait>);

pub(super) fn wait_async(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let value = match Wait::begin(vm, args)? {
        Ok(wait) => {
            let promise = Promise::new(vm);
            let pending = AsyncWait {
                wait,
                promise: vm.heap.root(promise),
                _view: vm.heap.root(args.get(0)),
            };
            vm.extension::<AsyncWaits>().0.push(pending);
            Value::from(promise)
        }
        Err(result) => result.string(vm).into(),
    };
    let result = Object::new(vm);
    result.create_data_property(vm, name!("async"), value.is_object())?;
    result.create_data_property(vm, name!("value"), value)?;
    Ok(result.into())
}

/// Resolves the promises of the `Atomics.waitAsync` calls that are over, and says whether there were
/// any. An event loop calls it on each turn.
pub fn settle_async_waits(vm: &mut Vm) -> JsResult<bool> {
    let over: Vec<_> = vm
        .extension::<AsyncWaits>()
        .0
        .extract_if(.., |pending| pending.wait.is_over())
        .collect();
    let any = !over.is_empty();
    for AsyncWait { wait, promise, .. } in over {
        let result = wait.finish(vm);
        promise.get().resolve(vm, result)?;
    }
    Ok(any)
}

/// Sleeps until an `Atomics.waitAsync` call is over, and resolves its promise. Gives false at once
/// if none is under way.
pub fn block_on_async_waits(vm: &mut Vm) -> JsResult<bool> {
    while !settle_async_waits(vm)? {
        let waits = &vm.extension::<AsyncWaits>().0;
        if waits.is_empty() {
            return Ok(false);
        }
        let deadline = waits
            .iter()
            .filter_map(|pending| pending.wait.deadline)
            .min();
        doze(vm, deadline)?;
    }
    Ok(true)
}

pub(super) fn notify(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let element = Element::new(vm, args, Access::Notify)?;
    let most = match args.get(2).defined() {
        Some(count) => count.to_integer(vm)? as usize,
        None => usize::MAX,
    };
    if !element.view.buffer().is_shared() {
        return Ok(Value::smi(0));
    }
    let place = element.place();
    let wake = |waiter: Arc<Waiter>| {
        waiter.is_notified.store(true, Ordering::SeqCst);
        waiter.thread.unpark();
    };
    let woken = waiters()
        .extract_if(.., |waiter| waiter.place == place)
        .take(most)
        .map(wake)
        .fold(0usize, |count, ()| count + 1);
    settle_async_waits(vm)?;
    Ok(woken.into())
}
