//! Parses JavaScript into a compact tree with resolved scopes.
