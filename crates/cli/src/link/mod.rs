//! `smallscope link` and `smallscope run`: from a command line to the playground, and back.

mod handout;
mod make;
mod run;

pub use make::Link;
pub use run::Run;
