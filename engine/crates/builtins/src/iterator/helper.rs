//! The iterator that every lazy helper returns. It behaves as a generator would.

use tickscope_vm::{
    Args, Intrinsic, IteratorRecord, JsResult, List, Native, Object, Value, Vm, object_struct,
    word_enum,
};

use super::{lazy, zip};
use crate::support::step_receiver;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Operation {
    Map,
    Filter,
    Take,
    Drop,
    FlatMap,
    Chunks,
    Windows,
    /// Yields what it has, if the source ends before the first window is full.
    PartialWindows,
    Concat,
    ZipShortest,
    ZipLongest,
    ZipStrict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum State {
    Unstarted,
    Suspended,
    Running,
    Completed,
}

word_enum!(Operation);
word_enum!(State);

/// The iterators that a helper reads from. One that has ended leaves a gap.
#[derive(Clone, Copy)]
pub(super) struct Sources(List);

impl Sources {
    pub(super) fn new(vm: &mut Vm) -> Self {
        Self(List::new(&mut vm.heap))
    }

    pub(super) fn len(self) -> usize {
        self.0.len() / 2
    }

    pub(super) fn push(self, vm: &mut Vm, iterator: IteratorRecord) {
        self.0
            .extend(&mut vm.heap, &[iterator.object, iterator.next]);
    }

    pub(super) fn pop(self) {
        self.0.truncate(self.0.len().saturating_sub(2));
    }

    #[inline]
    pub(super) fn get(self, index: usize) -> Option<IteratorRecord> {
        Some(IteratorRecord {
            object: self.0.get(2 * index)?.defined()?,
            next: self.0.get(2 * index + 1)?,
        })
    }

    /// Forgets an iterator, so that it is not closed.
    pub(super) fn end(self, index: usize) {
        self.0.set(2 * index, Value::UNDEFINED);
    }

    fn last_to_first(self) -> impl Iterator<Item = IteratorRecord> {
        (0..self.len())
            .rev()
            .filter_map(move |index| self.get(index))
    }

    /// IteratorCloseAll for a normal completion.
    pub(super) fn close(self, vm: &mut Vm) -> JsResult<()> {
        let mut completion = Ok(());
        for iterator in self.last_to_first() {
            completion = match completion {
                Ok(()) => iterator.close(vm),
                Err(thrown) => Err(iterator.abort(vm, thrown)),
            };
        }
        completion
    }

    /// IfAbruptCloseIterators.
    pub(super) fn guard<T>(
        self,
        vm: &mut Vm,
        action: impl FnOnce(&mut Vm) -> JsResult<T>,
    ) -> JsResult<T> {
        action(vm).map_err(|thrown| {
            self.last_to_first()
                .fold(thrown, |thrown, iterator| iterator.abort(vm, thrown))
        })
    }
}

object_struct! {
    pub(super) struct Helper: IteratorHelper {
        pub(super) operation: Operation,
        state: State,
        source_list: List,
        /// A callback; the size of chunks or windows; the keys of `zipKeyed`.
        pub(super) argument: Value,
        /// Values seen, or left to take or drop; the next item to concatenate.
        pub(super) count: f64,
        /// The last window; the items to concatenate; the padding of a zip.
        pub(super) values: Option<List>,
    }
}

pub(super) static METHODS: [Native; 2] = [
    Native::iterator_next(step),
    Native::method("return", 0, finish),
];

impl Helper {
    pub(super) fn new(
        vm: &mut Vm,
        operation: Operation,
        sources: Sources,
        argument: Value,
    ) -> Self {
        let fields = HelperFields {
            operation,
            state: State::Unstarted,
            source_list: sources.0,
            argument,
            count: 0.0,
            values: None,
        };
        Self::create(vm, vm.intrinsic(Intrinsic::IteratorHelperPrototype), fields)
    }

    pub(super) fn sources(self) -> Sources {
        Sources(self.source_list())
    }

    /// GeneratorValidate.
    fn idle_state(self, vm: &mut Vm) -> JsResult<State> {
        match self.state() {
            State::Running => Err(vm.type_error("Generator is already running")),
            state => Ok(state),
        }
    }
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let helper = step_receiver::<Helper>(vm, this)?;
    if helper.idle_state(vm)? == State::Completed {
        return Ok(None);
    }
    helper.set_state(State::Running);
    let result = match helper.operation() {
        Operation::ZipShortest | Operation::ZipLongest | Operation::ZipStrict => {
            zip::step(vm, helper)
        }
        _ => lazy::step(vm, helper),
    };
    helper.set_state(if matches!(result, Ok(Some(_))) {
        State::Suspended
    } else {
        State::Completed
    });
    result
}

fn finish(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let helper = args.this_as::<Helper>(vm)?;
    let state = helper.idle_state(vm)?;
    if state != State::Completed {
        helper.set_state(if state == State::Unstarted {
            State::Completed
        } else {
            State::Running
        });
        let closed = helper.sources().close(vm);
        helper.set_state(State::Completed);
        closed?;
    }
    Ok(Object::iterator_result(vm, Value::UNDEFINED, true).into())
}
