//! The instruction set of tickscope's JavaScript engine.
