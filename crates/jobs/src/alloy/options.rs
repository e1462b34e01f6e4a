use serde::{Deserialize, Serialize};

use crate::Range;

/// Far more edits than a search can ever exhaust.
pub const MAX_DEPTH: u32 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
pub enum AlloyTask {
    /// For the editor: one report with the diagnostics, commands and marks.
    Outline,
    /// For the editor: the edits that remove the marks that the selection touches, or else mark the
    /// smallest expression around it.
    Mark(Range),
    /// For the editor: what stands at a place.
    Describe(super::Cursor),
    /// For the editor: the names that could stand at a place.
    Complete(super::Cursor),
    /// One report per command.
    Run(RunOptions),
    /// One report per expression, on the last instance that `Run` would give for the first chosen command.
    Eval(EvalOptions),
    /// One report.
    Repair(RepairOptions),
    /// One report: which commands fail, as a repair would judge them.
    Check(RepairOptions),
    /// One report that ranks the suspect expressions.
    Locate(RepairOptions),
    /// One report with every mutant and its fate.
    Mutants(MutantOptions),
    /// One report with tests made from counterexamples.
    Tests(TestOptions),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct RunOptions {
    /// A 0-based index or a label. Without it, every command runs.
    pub command: Option<String>,
    /// How many instances to show per command.
    pub instances: u32,
    /// Count all instances.
    pub count: bool,
    /// The length of each symmetry-breaking predicate; 0 turns them off.
    pub symmetry: u32,
    /// Leave out instances in which integers overflow.
    pub no_overflow: bool,
    /// How many times a function may call itself. Without it, recursion is an error.
    pub unrolls: Option<u32>,
    /// A SAT back end by name. Without it, the fastest.
    pub solver: Option<String>,
    /// Report each command's clauses in DIMACS form as well.
    pub dimacs: bool,
    /// How each instance after the first is to differ from the one before. There is an instance for each move.
    pub moves: Vec<Move>,
    /// With a little more search, find the constraints that conflict, and verdicts that are vacuous or due to overflow.
    pub explain: bool,
    /// Have each refutation proved by a second solver, and the proof checked.
    pub certify: bool,
    /// Write each instance in this form as well.
    pub format: Option<Format>,
}

/// A static instance has only a configuration, so for it every move is `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Move {
    /// Differ in anything.
    Next,
    /// Differ in what is not `var`.
    Configuration,
    /// Keep that.
    Trace,
    /// Keep the states before this one, and differ in it. With 0, a new initial state.
    Fork(u32),
}

/// All but DOT are forms of the Alloy Analyzer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    Text,
    Table,
    Json,
    Xml,
    Dot,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// How to find the instance.
    pub run: RunOptions,
    /// The position in a trace, from 0. It may lie past the last state, within the loop.
    pub state: u32,
    /// They may name atoms and witnesses, as in `Node$0.next` or `$show_n`.
    pub expressions: Vec<String>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            command: None,
            instances: 1,
            count: false,
            symmetry: 20,
            no_overflow: false,
            unrolls: None,
            solver: None,
            dimacs: false,
            moves: Vec::new(),
            explain: false,
            certify: false,
            format: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(from = "GivenRepairOptions")]
#[non_exhaustive]
pub struct RepairOptions {
    pub strategy: Strategy,
    /// Successive edits per mark. Without it, the strategy's own: 3, or 2 for `beafix`.
    pub depth: Option<u32>,
    /// Paragraphs that a repair may neither change, call nor read.
    pub oracle: Vec<String>,
    /// Partial-repair and variabilization pruning. They never change the answer.
    pub pruning: bool,
    /// Leave the `#po#` commands out of the search, and try the repair on them afterwards.
    pub hold_out_perfect_oracle: bool,
    /// Leave out instances in which integers overflow. As for `run` it is off by default, except with `beafix`.
    pub no_overflow: bool,
    /// A SAT back end by name. Without it, the fastest.
    pub solver: Option<String>,
}

impl RepairOptions {
    /// The defaults of a strategy.
    pub fn of(strategy: Strategy) -> Self {
        GivenRepairOptions { strategy: Some(strategy), ..Default::default() }.into()
    }
}

impl Default for RepairOptions {
    fn default() -> Self {
        GivenRepairOptions::default().into()
    }
}

/// The default of one option depends on another, so all are read before any is filled in.
#[derive(Default, Deserialize)]
struct GivenRepairOptions {
    strategy: Option<Strategy>,
    depth: Option<u32>,
    oracle: Option<Vec<String>>,
    pruning: Option<bool>,
    hold_out_perfect_oracle: Option<bool>,
    no_overflow: Option<bool>,
    solver: Option<String>,
}

impl From<GivenRepairOptions> for RepairOptions {
    fn from(given: GivenRepairOptions) -> Self {
        let strategy = given.strategy.unwrap_or(Strategy::Best);
        Self {
            strategy,
            depth: given.depth,
            oracle: given.oracle.unwrap_or_default(),
            pruning: given.pruning.unwrap_or(true),
            hold_out_perfect_oracle: given.hold_out_perfect_oracle.unwrap_or(false),
            no_overflow: given.no_overflow.unwrap_or(strategy == Strategy::Beafix),
            solver: given.solver,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Strategy {
    /// Edits, then synthesis; the closest repair found wins.
    Best,
    /// BeAFix's mutation operators, breadth first.
    Beafix,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct MutantOptions {
    /// Successive mutations per mark.
    pub depth: u32,
    /// Mutations in one mutant, over all marks.
    pub limit: u32,
    /// Paragraphs not to mutate.
    pub oracle: Vec<String>,
    /// Give each mutant's whole text.
    pub sources: bool,
    /// Leave out instances in which integers overflow. A stored job without this option has them left out.
    #[serde(default = "overflow_is_prevented")]
    pub no_overflow: bool,
}

fn overflow_is_prevented() -> bool {
    true
}

impl Default for MutantOptions {
    fn default() -> Self {
        Self { depth: 2, limit: 1, oracle: Vec::new(), sources: false, no_overflow: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct TestOptions {
    /// Tests per command.
    pub count: u32,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { count: 4 }
    }
}
