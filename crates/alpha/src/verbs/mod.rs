//! What the front ends can ask of this engine, one verb to a file.

mod answer;
mod case;
mod check;
mod graph;
mod mutants;
mod outline;
mod query;
mod repair;
mod results;
mod rules;
mod run;
mod verdict;

pub use case::AlphaProgramOptions;
pub use check::*;
pub use graph::*;
pub use mutants::*;
pub use outline::*;
pub use query::*;
pub use repair::*;
pub use results::*;
pub use rules::*;
pub use run::*;

type Report = smallscope_verb::ReportOf<AlphaDetails>;
type Runner<'a> = smallscope_verb::Runner<'a, AlphaDetails, AlphaProgress>;

const FILES: &str = "The files of one program, in order; the last may be `-` for standard input";
