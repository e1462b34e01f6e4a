//! What the front ends can ask of this engine, one verb to a file.

mod bug;
mod check;
mod inspect;
mod race;
mod report;
mod results;
mod synth;
mod units;

pub use check::*;
pub use inspect::*;
pub use results::*;
use serde::Serialize;
pub use synth::*;
pub use units::{GoUnit, units};

pub use crate::load::{GOMODCACHE, GOROOT};

type Report = smallscope_verb::ReportOf<GoDetails>;
type Runner<'a> = smallscope_verb::Runner<'a, GoDetails, GoProgress>;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GoDetails {
    Check(GoCheck),
    Program(GoProgram),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GoProgress {
    Check { states: f64 },
}
