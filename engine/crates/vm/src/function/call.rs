//! Calling and constructing from Rust, and bound functions.

use crate::heap::{CellKind, List};
use crate::{Args, Function, Intrinsic, JsResult, Native, Object, Realm, Shape, Value, Vm, name};

impl Vm {
    /// Call. Throws a TypeError unless `callee` is callable.
    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: Value, arguments: &[Value]) -> JsResult {
        callee.into().to_function(self)?.call(self, this, arguments)
    }
}

impl Function {
    #[inline(always)]
    pub(crate) fn enter(
        self,
        vm: &mut Vm,
        this: Value,
        arguments: &[Value],
        new_target: Option<Self>,
    ) -> JsResult {
        // SAFETY: it is this function's own entry, and the pointer and count are a slice's.
        unsafe {
            self.info().entry()(
                vm,
                self,
                this,
                arguments.as_ptr(),
                arguments.len(),
                new_target,
            )
        }
    }

    #[inline(always)]
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> JsResult {
        self.enter(vm, this, arguments, None)
    }

    /// Construct, with itself as `new.target`.
    #[inline]
    pub fn construct(self, vm: &mut Vm, arguments: &[Value]) -> JsResult<Object> {
        self.construct_as(vm, arguments, self)
    }

    /// Construct. Both functions must be constructors.
    pub fn construct_as(
        self,
        vm: &mut Vm,
        arguments: &[Value],
        new_target: Self,
    ) -> JsResult<Object> {
        let this = self.this_for_new(vm, new_target)?;
        let result = self.enter(vm, this, arguments, Some(new_target))?;
        (result.as_object().or(this.as_object()))
            .ok_or_else(|| vm.type_error("A constructor must return an object"))
    }

    /// What a constructor starts with as `this`: a new object, or undefined if it makes its own.
    #[inline(always)]
    pub fn this_for_new(self, vm: &mut Vm, new_target: Self) -> JsResult {
        if !self.info().is_base_constructor() {
            return Ok(Value::UNDEFINED);
        }
        let shape = match new_target.instance_shape() {
            Some(shape) => shape,
            None => new_target.new_instance_shape(vm)?,
        };
        shape.count_construction();
        Ok(Object::allocate(vm, shape, Object::BASE_WORDS + shape.inline_capacity()).into())
    }

    #[cold]
    fn new_instance_shape(self, vm: &mut Vm) -> JsResult<Shape> {
        let prototype = self.prototype_for(vm, Intrinsic::ObjectPrototype)?;
        if self.own_prototype() != Some(prototype.into()) {
            return Ok(vm.root_shape(Some(prototype), CellKind::Object, Shape::DEFAULT_CAPACITY));
        }
        let shape = Shape::for_constructor(&mut vm.heap, prototype);
        self.set_instance_shape(shape);
        vm.report_initial_shape(shape, self);
        Ok(shape)
    }

    /// GetPrototypeFromConstructor.
    pub fn prototype_for(self, vm: &mut Vm, default: Intrinsic) -> JsResult<Object> {
        match self.get(vm, name!("prototype"))?.as_object() {
            Some(prototype) => Ok(prototype),
            None => Ok(self.function_realm(vm)?.object(default)),
        }
    }

    /// GetFunctionRealm. A callable proxy keeps its target, or null, as its first capture.
    pub fn function_realm(mut self, vm: &mut Vm) -> JsResult<Realm> {
        while self.kind() == CellKind::CallableProxy || self.bound_target().is_some() {
            self = (self.capture(vm, 0).as_function())
                .ok_or_else(|| vm.type_error("Cannot use a proxy that has been revoked"))?;
        }
        Ok(self.info().realm())
    }

    /// BoundFunctionCreate. The caller defines its `length` and `name`.
    pub fn bind(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> JsResult<Self> {
        let prototype = self.get_prototype_of(vm)?;
        let list = match arguments {
            [] => Value::UNDEFINED,
            _ => List::from_slice(&mut vm.heap, arguments).into(),
        };
        let bound =
            BOUND[usize::from(self.is_constructor())].closure(vm, &[self.into(), this, list]);
        bound.ordinary_set_prototype_of(vm, prototype);
        Ok(bound)
    }

    /// The target, receiver and first arguments of a bound function.
    pub fn binding<'a>(self) -> Option<(Self, Value, &'a [Value])> {
        let target = self.bound_target()?;
        // SAFETY: `bind` gave every bound function these captures.
        let (this, list) = unsafe { (self.capture_unchecked(1), self.capture_unchecked(2)) };
        Some((target, this, list.cast().map_or(&[][..], List::as_slice)))
    }

    pub fn bound_target(self) -> Option<Self> {
        let native = std::ptr::from_ref(self.info().native()?);
        // SAFETY: `bind` gave every closure of these natives its target.
        BOUND
            .as_ptr_range()
            .contains(&native)
            .then(|| unsafe { self.capture_unchecked(0) })?
            .as_function()
    }
}

pub(crate) static BOUND: [Native; 2] = [
    Native::method("bound", 0, call_bound),
    Native::constructor("bound", 0, call_bound),
];

fn call_bound(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, this, bound) = args.callee.binding().expect("it is a bound function");
    let mut few = [Value::UNDEFINED; 8];
    let arguments = match few.get_mut(..bound.len() + args.values.len()) {
        _ if bound.is_empty() => args.values,
        Some(all) => {
            let values = bound.iter().chain(args.values);
            all.iter_mut()
                .zip(values)
                .for_each(|(place, &value)| *place = value);
            all
        }
        None => {
            let all = List::from_slice(&mut vm.heap, bound);
            all.extend(&mut vm.heap, args.values);
            all.as_slice()
        }
    };
    match args.new_target {
        None => target.call(vm, this, arguments),
        Some(new_target) => {
            let new_target = if new_target == args.callee {
                target
            } else {
                new_target
            };
            target
                .construct_as(vm, arguments, new_target)
                .map(Value::from)
        }
    }
}
