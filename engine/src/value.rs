//! Values as an embedder holds them.

use std::fmt;
use std::rc::Rc;

use tickscope_vm::{Root, Unpacked, Vm};

use crate::Error;

/// A JavaScript value. Primitives are copied out; anything else stays in its engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    /// Lone surrogates become U+FFFD.
    String(String),
    /// An object, a function, a symbol or a BigInt.
    Handle(Handle),
}

/// Keeps something in an engine alive. Equality is identity.
#[derive(Clone)]
pub struct Handle {
    root: Rc<Root<tickscope_vm::Value>>,
    owner: Rc<()>,
}

/// Tells one engine's handles from another's.
#[derive(Default)]
struct Identity(Rc<()>);

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.owner, &other.owner) && self.root.get() == other.root.get()
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Handle")
    }
}

impl Value {
    pub(crate) fn export(vm: &mut Vm, value: tickscope_vm::Value) -> Self {
        match value.unpack() {
            Unpacked::Undefined => Self::Undefined,
            Unpacked::Null => Self::Null,
            Unpacked::Boolean(boolean) => Self::Boolean(boolean),
            Unpacked::Number(number) => Self::Number(number),
            Unpacked::String(string) => Self::String(string.to_string()),
            _ => Self::Handle(Handle {
                root: Rc::new(vm.heap.root(value)),
                owner: vm.extension::<Identity>().0.clone(),
            }),
        }
    }

    pub(crate) fn import(&self, vm: &mut Vm) -> Result<tickscope_vm::Value, Error> {
        Ok(match self {
            Self::Undefined => tickscope_vm::Value::UNDEFINED,
            Self::Null => tickscope_vm::Value::NULL,
            &Self::Boolean(boolean) => boolean.into(),
            &Self::Number(number) => number.into(),
            Self::String(text) => {
                vm.check_string_length(text.len())
                    .map_err(|thrown| Error::pending(vm, thrown))?;
                vm.string(text).into()
            }
            Self::Handle(handle) if Rc::ptr_eq(&handle.owner, &vm.extension::<Identity>().0) => {
                handle.root.get()
            }
            Self::Handle(_) => return Err(Error::ForeignHandle),
        })
    }
}

impl From<bool> for Value {
    fn from(boolean: bool) -> Self {
        Self::Boolean(boolean)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}
