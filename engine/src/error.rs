//! How running JavaScript can fail.

use tickscope_vm::{Termination, Thrown, Vm};

use crate::Value;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A script threw `value`, or had a syntax error.
    #[error("{text}")]
    Exception {
        value: Value,
        /// The error's `stack`, or else a description of the value.
        text: String,
    },
    #[error("the script ran past its time limit")]
    TimeLimit,
    #[error("the script was interrupted")]
    Interrupted,
    #[error("the script ran past its heap limit")]
    HeapLimit,
    #[error("the handle belongs to another engine")]
    ForeignHandle,
    /// For a Rust function to return. The script sees an `Error` with this message.
    #[error("{0}")]
    Message(String),
}

impl Error {
    /// Takes the VM's exception. A termination stays pending, so that no outer script goes on.
    pub(crate) fn pending(vm: &mut Vm, thrown: Thrown) -> Self {
        let described = vm.catch(thrown).and_then(|value| {
            let stack = vm.attempt(|vm| {
                if value.is_object() {
                    value.get(vm, "stack")
                } else {
                    Ok(value)
                }
            })?;
            let text = stack
                .ok()
                .and_then(|stack| stack.as_string())
                .map_or_else(|| value.describe(), |text| text.to_string());
            Ok(Self::Exception {
                value: Value::export(vm, value),
                text,
            })
        });
        described.unwrap_or_else(|Thrown| match vm.termination() {
            Some(Termination::HeapLimit) => Self::HeapLimit,
            _ => Self::Interrupted,
        })
    }

    /// Makes it the VM's exception.
    pub(crate) fn throw(self, vm: &mut Vm) -> Thrown {
        match &self {
            Self::Exception { value, .. } => match value.import(vm) {
                Ok(value) => vm.throw(value),
                Err(error) => error.throw(vm),
            },
            _ => vm.error(self.to_string()),
        }
    }
}
