//! Opens the files that a command names, whatever their format.
