//! Exceptions, termination, and making error objects.

use std::sync::atomic::Ordering;

use crate::heap::ValueArray;
use crate::{
    Attributes, Function, Intrinsic, JsString, Key, Object, Property, Value, Vm, name,
    object_struct,
};

/// Says that an exception is pending in the VM. It has no size, so a `JsResult<Value>` is one
/// word, and zero in that word is an exception.
#[derive(Debug)]
pub struct Thrown;

pub type JsResult<T = Value> = Result<T, Thrown>;

/// Why a script is being stopped. No `catch` or `finally` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// By an [`InterruptHandle`](crate::InterruptHandle).
    Interrupted,
    HeapLimit,
    /// The host was asked to end the process with this status.
    Exit(i32),
}

object_struct! {
    pub struct ErrorObject: Error {
        /// Where it was made; see [`Vm::capture_stack`].
        pub frames: ValueArray,
        /// The value of `stack`, once that has been read or set.
        pub stack: Option<Value>,
    }
}

impl ErrorObject {
    /// Its stack leaves out `skip_through` and the frames inside that.
    pub fn new(
        vm: &mut Vm,
        prototype: Object,
        message: Option<JsString>,
        skip_through: Option<Function>,
    ) -> Self {
        let frames = vm.capture_stack(skip_through);
        let error = Self::create(
            vm,
            prototype,
            ErrorObjectFields {
                frames,
                stack: None,
            },
        );
        if let Some(accessors) = vm.realm().value(Intrinsic::StackAccessors) {
            let attributes = Attributes::CONFIGURABLE | Attributes::ACCESSOR;
            error.put(vm, name!("stack"), accessors, attributes);
        }
        if let Some(message) = message {
            error.put(vm, name!("message"), message, Attributes::HIDDEN);
        }
        error
    }
}

macro_rules! throwers {
    ($($method:ident: $prototype:ident,)*) => {$(
        #[cold]
        pub fn $method(&mut self, message: impl AsRef<str>) -> Thrown {
            self.throw_error(Intrinsic::$prototype, message.as_ref())
        }
    )*};
}

impl Vm {
    pub fn throw(&mut self, value: impl Into<Value>) -> Thrown {
        self.exception = Some(value.into());
        Thrown
    }

    /// Takes the pending exception. A termination cannot be caught, and stays pending.
    pub fn catch(&mut self, thrown: Thrown) -> JsResult {
        if self.termination.is_some() {
            return Err(thrown);
        }
        Ok(self.exception.take().unwrap_or(Value::UNDEFINED))
    }

    /// Runs `action`, and gives its exception as `Ok(Err(value))`.
    pub fn attempt<T>(
        &mut self,
        action: impl FnOnce(&mut Self) -> JsResult<T>,
    ) -> JsResult<Result<T, Value>> {
        match action(self) {
            Ok(result) => Ok(Ok(result)),
            Err(thrown) => self.catch(thrown).map(Err),
        }
    }

    pub fn terminate(&mut self, reason: Termination) -> Thrown {
        self.termination.get_or_insert(reason);
        Thrown
    }

    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// Ends a termination, so that the VM can run scripts again.
    pub fn take_termination(&mut self) -> Option<Termination> {
        let reason = self.termination.take()?;
        self.shared.interrupted.store(false, Ordering::SeqCst);
        Some(reason)
    }

    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> ErrorObject {
        let message = self.string(&message[..message.floor_char_boundary(JsString::MAX_LENGTH)]);
        ErrorObject::new(self, self.intrinsic(prototype), Some(message), None)
    }

    #[cold]
    pub fn throw_error(&mut self, prototype: Intrinsic, message: &str) -> Thrown {
        let error = self.new_error(prototype, message);
        self.throw(error)
    }

    throwers! {
        error: ErrorPrototype,
        type_error: TypeErrorPrototype,
        range_error: RangeErrorPrototype,
        reference_error: ReferenceErrorPrototype,
        syntax_error: SyntaxErrorPrototype,
    }

    #[cold]
    #[inline(never)]
    pub fn stack_overflow(&mut self) -> Thrown {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Spreading more arguments than this is a stack overflow, as it is in V8.
    pub fn check_argument_count(&mut self, count: u64) -> JsResult<()> {
        if count > 1 << 22 {
            return Err(self.stack_overflow());
        }
        Ok(())
    }

    /// The TypeError for an assignment that was refused.
    #[cold]
    pub(crate) fn assignment_error(&mut self, target: Value, key: Key) -> Thrown {
        let Some(object) = target.as_object() else {
            let kind = target.type_of(self);
            return self.type_error(format!(
                "Cannot create property '{key}' on {kind} {target:?}"
            ));
        };
        let found = std::iter::successors(Some(object), |object| object.prototype())
            .find_map(|object| object.ordinary_own_property(self, key));
        self.type_error(match found.map(Property::accessors) {
            Some(Some(_)) => {
                format!("Cannot set property {key} of {target:?} which has only a getter")
            }
            Some(None) => {
                format!("Cannot assign to read only property '{key}' of object '{target:?}'")
            }
            None if object.shape().is_extensible() => {
                format!("Cannot set property '{key}' of {target:?}")
            }
            None => format!("Cannot add property {key}, object is not extensible"),
        })
    }
}
