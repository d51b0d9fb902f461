//! Tests of the tick processor. One module a topic.

mod formats;
