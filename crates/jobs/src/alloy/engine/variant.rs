//! Runs a model that was not read from a job's text as it stands, such as one whose goal the judge has replaced.

use smallscope_alloy::Model;

use super::{Case, commands};
use crate::alloy::RunOptions;
use crate::runner::Runner;

pub(crate) fn run(file: &str, model: &Model, options: &RunOptions, runner: &Runner<'_>) {
    commands::run(&Case { file, model, runner }, options);
}
