//! ECMAScript regular expressions.
