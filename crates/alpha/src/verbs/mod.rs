//! What the front ends can ask of this engine, one verb to a file.

mod answer;
mod case;
mod check;
mod outline;
mod query;
mod results;
mod run;
mod verdict;

pub use case::AlphaProgramOptions;
pub use check::*;
pub use outline::*;
pub use query::*;
pub use results::*;
pub use run::*;

type Report = smallscope_verb::ReportOf<AlphaDetails>;
type Runner<'a> = smallscope_verb::Runner<'a, AlphaDetails, AlphaProgress>;

const FILES: &str = "The files of one program, in order; the last may be `-` for standard input";
