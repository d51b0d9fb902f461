//! Heap, objects and interpreter of tickscope's JavaScript engine.
