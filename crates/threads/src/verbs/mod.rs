//! What the front ends can ask of this engine, one verb to a file.

mod cache;
mod case;
mod outline;
mod repair;
mod results;
mod verify;

pub use case::ThreadsProgramOptions;
pub use outline::*;
pub use repair::*;
pub use results::*;
pub use verify::*;

type Report = smallscope_verb::ReportOf<ThreadsDetails>;
type Runner<'a> = smallscope_verb::Runner<'a, ThreadsDetails, ThreadsProgress>;

const FILES: &str = "C files, or `-` for standard input";
