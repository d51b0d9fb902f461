//! Tests of the `tickscope` binary, run as a user runs it. One module a topic.

mod command_line;
mod diff;
mod export;
mod open;
mod record;
mod script;
mod support;
mod tui;
