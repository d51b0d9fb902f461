//! What a module imports and exports.

use serde::{Deserialize, Serialize};

use tickscope_bytecode::ImportPhase;

use super::{Id, Name, Variable};

/// Every variable named here is one of the root function's captures.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub requests: Vec<Request>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
}

#[derive(Debug, PartialEq, Eq, Hash, Clone, Serialize, Deserialize)]
pub struct Request {
    pub specifier: Name,
    pub attributes: Vec<(Name, Name)>,
    pub phase: ImportPhase,
}

/// One export of a requested module.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Imported {
    /// An index into [`Module::requests`].
    pub request: u32,
    /// Absent for the namespace, or whatever else the request's phase gives.
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Import {
    pub source: Imported,
    pub variable: Id<Variable>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Export {
    pub name: Name,
    pub source: ExportSource,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ExportSource {
    Local(Id<Variable>),
    Indirect(Imported),
}
