//! Rules, derivations and reduction graphs as a paper would set them.

pub(crate) mod latex;
pub(crate) mod picture;
mod rules;

pub use rules::Rule;
