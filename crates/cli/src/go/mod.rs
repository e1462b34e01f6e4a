//! `smallscope go`.

mod check;
mod compare;
mod suite;
mod synth;

use clap::Subcommand;

use crate::work::Work;

/// Shows the results of a link.
pub const VIEW: &dyn crate::present::View = &check::CheckView;

const CHECK_EXAMPLES: &str = "\
Examples:
  smallscope go check main.go                         Look for a deadlock, a leak, a panic or a race
  smallscope go check pool_test.go --entry TestStop   Run one test only
  smallscope go check suite --json                    Check each Go file under a folder";

const SYNTH_EXAMPLES: &str = "\
Examples:
  smallscope go synth --out suite                     Make the programs of the built-in contexts and snippets
  smallscope go synth contexts snippets --out suite   Make those of your own
  smallscope go synth --templates mine                Copy the built-in contexts and snippets, to edit them";

const COMPARE_EXAMPLES: &str = "\
Examples:
  smallscope go compare --out results                        Run every known checker on the built-in suite
  smallscope go compare contexts snippets --out results      Or on your own
  smallscope go compare --out results --resume               Carry on after an interruption
  smallscope go compare --checkers runtime --format latex    Print Benchmark Maker's table for one checker
  smallscope go compare --config mine.toml --programs bugs   Run your checker on the Go files under a folder";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Run a program under every schedule, to find deadlocks, goroutine leaks, panics and data races
    #[command(after_help = CHECK_EXAMPLES)]
    Check(check::Check),
    /// Make benchmark programs by putting each snippet in each context
    #[command(after_help = SYNTH_EXAMPLES)]
    Synth(synth::Synth),
    /// Run checkers on benchmark programs, and tabulate their misses and false alarms
    #[command(after_help = COMPARE_EXAMPLES)]
    Compare(compare::Compare),
}

impl Verb {
    pub fn into_work(self) -> Result<Work, String> {
        match self {
            Self::Check(check) => check.into_work(),
            Self::Synth(synth) => Ok(Work::new(None, || synth.run())),
            Self::Compare(compare) => Ok(Work::new(None, || compare.run())),
        }
    }
}
