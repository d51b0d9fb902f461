//! A cause of slowness, with its cost and its cure.

use super::{ShapeId, Site, Weight};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FindingKind {
    Megamorphic,
    PropertyOrder,
    LateProperty,
    DictionaryObject,
    DeoptLoop,
    NeverOptimized,
    ElementsTransition,
    HoleyRead,
    SparseArray,
    SmiOverflow,
    AllocationChurn,
    Leak,
    StartupCompile,
}

impl FindingKind {
    /// The name that reports and the manual use.
    pub fn label(self) -> &'static str {
        match self {
            Self::Megamorphic => "megamorphic",
            Self::PropertyOrder => "property-order",
            Self::LateProperty => "late-property",
            Self::DictionaryObject => "dictionary-object",
            Self::DeoptLoop => "deopt-loop",
            Self::NeverOptimized => "never-optimized",
            Self::ElementsTransition => "elements-transition",
            Self::HoleyRead => "holey-read",
            Self::SparseArray => "sparse-array",
            Self::SmiOverflow => "smi-overflow",
            Self::AllocationChurn => "allocation-churn",
            Self::Leak => "leak",
            Self::StartupCompile => "startup-compile",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The line to change.
    pub cause: Site,
    /// The lines where the time goes, dearest first.
    pub payers: Vec<Site>,
    /// The samples that the problem costs.
    pub cost: Weight,
    /// Some of the cost or blame is inferred rather than sampled.
    pub estimated: bool,
    /// One sentence with the cost, the payer and the cause.
    pub message: String,
    /// What was observed, a sentence each.
    pub evidence: Vec<String>,
    /// What to change.
    pub fix: String,
    /// The shapes involved, for the shape view.
    pub shapes: Vec<ShapeId>,
}
