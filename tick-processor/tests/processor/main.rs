//! Tests of the tick processor. One module a topic.

mod causes;
mod findings;
mod formats;
mod hidden_costs;
mod leaks;
mod resolve;
mod source_map;
mod story;
