//! The events that a JavaScript engine reports to tickscope.
