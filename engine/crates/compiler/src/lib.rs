//! Generates bytecode from the syntax tree.
