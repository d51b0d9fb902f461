//! Binary data: array buffers, and the typed arrays and data views that look into them.

mod buffer;
mod data_view;
mod element_type;
mod exotic;
mod lanes;
mod sharing;
mod typed_array;

pub use buffer::{ArrayBuffer, BufferKind, copy_bytes};
pub use data_view::{DataView, DataViewFields};
pub use element_type::ElementType;
pub(super) use exotic::{TypedArrayMethods, is_numeric};
pub use sharing::SharedMemory;
pub use typed_array::TypedArray;
