mod differential;
mod limits;
mod matching;
mod support;
mod syntax;
