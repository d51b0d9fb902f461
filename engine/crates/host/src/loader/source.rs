//! Reading source files.

use std::io;
use std::path::Path;

use tickscope_bytecode::Goal;
use tickscope_vm::{JsResult, Vm};

/// How source text is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputType {
    /// A classic script, whose declarations are global.
    Script,
    CommonJs,
    Module,
}

impl InputType {
    pub(super) fn goal(self) -> Goal {
        match self {
            Self::Script => Goal::Script,
            Self::CommonJs => Goal::CommonJs,
            Self::Module => Goal::Module,
        }
    }
}

/// UTF-8, unless a byte-order mark says otherwise.
pub(super) fn read(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into())
}

pub(super) fn read_or_throw(vm: &mut Vm, path: &Path) -> JsResult<String> {
    read(path).map_err(|error| vm.error(format!("Cannot read {}: {error}", path.display())))
}
