//! `DisposableStack` and `AsyncDisposableStack`.

mod disposal;

use tickscope_vm::{
    Args, Attributes, Family, Intrinsic, JsResult, List, Native, Object, Value, Vm, WellKnown,
    object_struct,
};

use crate::generator::promising;
use disposal::Resource;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTORS,
        &SYNC_METHODS,
        &ASYNC_METHODS,
        &disposal::AFTER_AWAIT,
    ]
}

// The resources are `None` once the stack has been disposed of.
object_struct! { struct DisposableStack: DisposableStack { resources: Option<List>, } }
object_struct! { struct AsyncDisposableStack: AsyncDisposableStack { resources: Option<List>, } }

/// Which of the two classes a method belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Sync,
    Async,
}

static CONSTRUCTORS: [Native; 2] = [
    Native::constructor("DisposableStack", 0, |vm, args| {
        Class::Sync.construct(vm, args)
    }),
    Native::constructor("AsyncDisposableStack", 0, |vm, args| {
        Class::Async.construct(vm, args)
    }),
];

macro_rules! methods {
    ($class:expr, $dispose:expr) => {
        [
            $dispose,
            Native::method("use", 1, |vm, args| $class.use_resource(vm, args)),
            Native::method("adopt", 2, |vm, args| $class.adopt(vm, args)),
            Native::method("defer", 1, |vm, args| $class.defer(vm, args)),
            Native::method("move", 0, |vm, args| $class.move_resources(vm, args)),
            Native::getter("disposed", |vm, args| {
                Ok($class.resources(vm, args)?.is_none().into())
            }),
        ]
    };
}

static SYNC_METHODS: [Native; 6] = methods!(Class::Sync, Native::method("dispose", 0, dispose));
static ASYNC_METHODS: [Native; 6] = methods!(
    Class::Async,
    Native::method("disposeAsync", 0, dispose_async)
);

fn install(vm: &mut Vm) {
    for (class, native, methods, symbol) in [
        (
            Class::Sync,
            &CONSTRUCTORS[0],
            &SYNC_METHODS,
            WellKnown::Dispose,
        ),
        (
            Class::Async,
            &CONSTRUCTORS[1],
            &ASYNC_METHODS,
            WellKnown::AsyncDispose,
        ),
    ] {
        let constructor = vm.define_class(native, class.prototype(), &[], methods);
        let prototype = vm.intrinsic(class.prototype());
        if let Ok(dispose) = prototype.get(vm, methods[0].name) {
            prototype.put(vm, symbol, dispose, Attributes::HIDDEN);
        }
        prototype.define_tag(vm, native.name);
        vm.define_global(native.name, constructor);
    }
}

fn dispose(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let resources = Class::Sync.take_resources(vm, args)?;
    disposal::dispose_all(vm, resources)?;
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    promising(vm, |vm| {
        let resources = Class::Async.take_resources(vm, args)?;
        disposal::dispose_all_async(vm, resources)
    })
}

impl Class {
    fn prototype(self) -> Intrinsic {
        match self {
            Self::Sync => Intrinsic::DisposableStackPrototype,
            Self::Async => Intrinsic::AsyncDisposableStackPrototype,
        }
    }

    fn create(self, vm: &mut Vm, prototype: Object, resources: List) -> Value {
        let resources = Some(resources);
        match self {
            Self::Sync => {
                DisposableStack::create(vm, prototype, DisposableStackFields { resources }).into()
            }
            Self::Async => AsyncDisposableStack::create(
                vm,
                prototype,
                AsyncDisposableStackFields { resources },
            )
            .into(),
        }
    }

    fn resources(self, vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<List>> {
        match self {
            Self::Sync => args.this_as(vm).map(DisposableStack::resources),
            Self::Async => args.this_as(vm).map(AsyncDisposableStack::resources),
        }
    }

    fn pending_resources(self, vm: &mut Vm, args: &Args<'_>) -> JsResult<List> {
        self.resources(vm, args)?.ok_or_else(|| {
            let method = args.callee.info().display_name();
            vm.reference_error(format!(
                "Cannot call {method} on an already-disposed DisposableStack"
            ))
        })
    }

    /// Marks the stack as disposed of, and gives what it still held.
    fn take_resources(self, vm: &mut Vm, args: &Args<'_>) -> JsResult<List> {
        let resources = self.resources(vm, args)?;
        match self {
            Self::Sync => args.this_as::<DisposableStack>(vm)?.set_resources(None),
            Self::Async => args
                .this_as::<AsyncDisposableStack>(vm)?
                .set_resources(None),
        }
        Ok(resources.unwrap_or_else(|| List::new(&mut vm.heap)))
    }

    fn construct(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        args.require_new(vm)?;
        let prototype = args.prototype_for(vm, self.prototype())?;
        let resources = List::new(&mut vm.heap);
        Ok(self.create(vm, prototype, resources))
    }

    fn use_resource(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        let resources = self.pending_resources(vm, args)?;
        let this = args.get(0);
        let method = vm.dispose_method(this, self == Self::Async)?.as_function();
        Resource {
            method,
            this,
            argument: None,
        }
        .push_onto(vm, resources);
        Ok(this)
    }

    fn adopt(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        self.add_callback(vm, args, args.get(1), Some(args.get(0)))?;
        Ok(args.get(0))
    }

    fn defer(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        self.add_callback(vm, args, args.get(0), None)?;
        Ok(Value::UNDEFINED)
    }

    fn add_callback(
        self,
        vm: &mut Vm,
        args: &Args<'_>,
        callback: Value,
        argument: Option<Value>,
    ) -> JsResult<()> {
        let resources = self.pending_resources(vm, args)?;
        let resource = Resource {
            method: Some(callback.to_function(vm)?),
            this: Value::UNDEFINED,
            argument,
        };
        resource.push_onto(vm, resources);
        Ok(())
    }

    fn move_resources(self, vm: &mut Vm, args: &Args<'_>) -> JsResult {
        self.pending_resources(vm, args)?;
        let resources = self.take_resources(vm, args)?;
        Ok(self.create(vm, vm.intrinsic(self.prototype()), resources))
    }
}
