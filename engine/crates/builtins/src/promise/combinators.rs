//! `Promise.all`, `allSettled`, `any`, `race`, and the keyed forms of the first two.

use tickscope_vm::{
    Args, Array, Attributes, Function, Intrinsic, IteratorRecord, JsResult, Key, List, Native,
    Object, Promise, Value, Vm, heap_struct, name, word_enum,
};

use super::capability::{is_intrinsic_promise, new_exposed_capability, promise_resolve};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

word_enum!(Combinator);

heap_struct! {
    /// One call of a combinator.
    struct PromiseCombination {
        combinator: Combinator,
        constructor: Value,
        resolve: Function,
        reject: Function,
        /// One for each input; the uninitialised marker until its element function is called.
        results: List,
        /// For the keyed forms.
        keys: Option<List<Key>>,
        /// The missing results, and one more until all the inputs have been seen.
        remaining: u32,
    }
}

/// The element functions for fulfilment and rejection. They capture a combination and an index.
pub(super) static ELEMENT: [Native; 2] = [
    Native::method("", 1, |vm, args| record(vm, args, true)),
    Native::method("", 1, |vm, args| record(vm, args, false)),
];

pub(super) fn combine(vm: &mut Vm, args: &Args<'_>, combinator: Combinator) -> JsResult {
    run(vm, args.this, combinator, |vm, combination, adopt| {
        IteratorRecord::from_iterable(vm, args.get(0))?
            .for_each(vm, |vm, input| combination.add(vm, adopt, input))
    })
}

pub(super) fn combine_keyed(vm: &mut Vm, args: &Args<'_>, combinator: Combinator) -> JsResult {
    run(vm, args.this, combinator, |vm, combination, adopt| {
        let Some(inputs) = args.get(0).as_object() else {
            return Err(vm.type_error(format!("{:?} is not an object", args.get(0))));
        };
        let keys = List::new(&mut vm.heap);
        combination.set_keys(Some(keys));
        for key in inputs.own_keys(vm)?.iter() {
            vm.poll()?;
            if inputs
                .get_own_property(vm, key)?
                .is_some_and(|property| property.is_enumerable())
            {
                let input = inputs.get(vm, key)?;
                keys.push(&mut vm.heap, key);
                combination.add(vm, adopt, input)?;
            }
        }
        Ok(())
    })
}

/// `add_inputs` is given the constructor's `resolve` method.
fn run(
    vm: &mut Vm,
    constructor: Value,
    combinator: Combinator,
    add_inputs: impl FnOnce(&mut Vm, PromiseCombination, Function) -> JsResult<()>,
) -> JsResult {
    let (promise, resolve, reject) = new_exposed_capability(vm, constructor)?;
    let fields = PromiseCombinationFields {
        combinator,
        constructor,
        resolve,
        reject,
        results: List::new(&mut vm.heap),
        keys: None,
        remaining: 1,
    };
    let combination = PromiseCombination::create(&mut vm.heap, fields);
    let outcome = vm.attempt(|vm| {
        let adopt = constructor.get(vm, name!("resolve"))?.to_function(vm)?;
        add_inputs(vm, combination, adopt)?;
        match combination.count_down(vm)? {
            Some(Ok(result)) => resolve.call(vm, Value::UNDEFINED, &[result]).map(drop),
            Some(Err(error)) => Err(vm.throw(error)),
            None => Ok(()),
        }
    })?;
    if let Err(reason) = outcome {
        reject.call(vm, Value::UNDEFINED, &[reason])?;
    }
    Ok(promise.into())
}

impl PromiseCombination {
    fn add(self, vm: &mut Vm, adopt: Function, input: Value) -> JsResult<()> {
        let constructor = self.constructor();
        let is_plain = is_intrinsic_promise(vm, constructor);
        let next =
            match is_plain && vm.realm().value(Intrinsic::PromiseResolve) == Some(adopt.into()) {
                true => promise_resolve(vm, constructor, input)?,
                false => adopt.call(vm, constructor, &[input])?,
            };
        let captures = [self.into(), self.results().len().into()];
        let mut element = |index: usize| ELEMENT[index].closure(vm, &captures);
        let handlers = match self.combinator() {
            Combinator::All => [element(0), self.reject()],
            Combinator::AllSettled => [element(0), element(1)],
            Combinator::Any => [self.resolve(), element(1)],
            Combinator::Race => [self.resolve(), self.reject()],
        }
        .map(Value::from);
        self.results().push(&mut vm.heap, Value::UNINITIALIZED);
        self.set_remaining(self.remaining() + 1);
        // The handlers of a plain promise cannot throw, so nothing could observe `then`'s result.
        match Promise::unmodified(vm, next).filter(|_| is_plain) {
            Some(promise) => promise.then(vm, handlers[0], handlers[1], None),
            None => drop(next.invoke(vm, name!("then"), &handlers)?),
        }
        Ok(())
    }

    /// Counts one result, and gives the combined outcome if it was the last.
    fn count_down(self, vm: &mut Vm) -> JsResult<Option<Result<Value, Value>>> {
        self.set_remaining(self.remaining() - 1);
        if self.remaining() > 0 || self.combinator() == Combinator::Race {
            return Ok(None);
        }
        if let Some(keys) = self.keys() {
            let object = Object::with_prototype(vm, None);
            for (key, result) in keys.iter().zip(self.results().iter()) {
                object.create_data_property(vm, key, result)?;
            }
            return Ok(Some(Ok(object.into())));
        }
        let results = Array::from_values(vm, self.results().as_slice());
        if self.combinator() != Combinator::Any {
            return Ok(Some(Ok(results.into())));
        }
        let error = vm.new_error(
            Intrinsic::AggregateErrorPrototype,
            "All promises were rejected",
        );
        error.put(vm, name!("errors"), results, Attributes::HIDDEN);
        Ok(Some(Err(error.into())))
    }
}

fn record(vm: &mut Vm, args: &Args<'_>, is_fulfilled: bool) -> JsResult {
    let index = args.callee.capture(vm, 1).to_length(vm)? as usize;
    let is_first_call = |combination: &PromiseCombination| {
        combination.results().get(index) == Some(Value::UNINITIALIZED)
    };
    let Some(combination) = args.callee.capture(vm, 0).cast().filter(is_first_call) else {
        return Ok(Value::UNDEFINED);
    };
    let result = match combination.combinator() {
        Combinator::AllSettled => describe_outcome(vm, is_fulfilled, args.get(0))?,
        _ => args.get(0),
    };
    combination.results().set(index, result);
    match combination.count_down(vm)? {
        Some(Ok(results)) => combination.resolve().call(vm, Value::UNDEFINED, &[results]),
        Some(Err(error)) => combination.reject().call(vm, Value::UNDEFINED, &[error]),
        None => Ok(Value::UNDEFINED),
    }
}

fn describe_outcome(vm: &mut Vm, is_fulfilled: bool, value: Value) -> JsResult {
    let (status, key) = match is_fulfilled {
        true => (name!("fulfilled").string(vm), name!("value")),
        false => (name!("rejected").string(vm), name!("reason")),
    };
    let outcome = Object::new(vm);
    outcome.create_data_property(vm, name!("status"), status)?;
    outcome.create_data_property(vm, key, value)?;
    Ok(outcome.into())
}
