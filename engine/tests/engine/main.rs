mod embedding;
mod generated;
mod optimizing;
mod profiling;
mod recorded;
