//! `smallscope link` and `smallscope run`: from a command line to the playground, and back.

mod case;
mod handout;
mod make;
mod run;

pub use case::jobs_in;
pub use make::{Link, with_imports};
pub use run::Run;
