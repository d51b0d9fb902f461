//! A recording in format version 1, which every later release must open whole.
