//! `smallscope link` and `smallscope run`: from a command line to the playground, and back.

mod case;
mod make;
mod run;

pub use case::jobs_in;
pub use make::Link;
pub use run::Run;
