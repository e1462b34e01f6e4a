//! `smallscope go`.

mod check;
mod disk;
mod synth;
mod view;

use smallscope_lab::compare;
use smallscope_native::work::Work;

use crate::engine::{Arguments, Engine, Front};
use crate::present::View;

const COMPARE_EXAMPLES: &str = "\
Examples:
  smallscope go compare --out results                        Run every known checker on the built-in suite
  smallscope go compare contexts snippets --out results      Or on your own
  smallscope go compare --out results --resume               Carry on after an interruption
  smallscope go compare --checkers runtime --format latex    Print Benchmark Maker's table for one checker
  smallscope go compare --config mine.toml --programs bugs   Run your checker on the Go files under a folder";

pub struct Go;

impl Engine for Go {
    const NAME: &str = "go";
    const VIEW: &dyn View = &view::GoView;
    const FRONTS: &[Front] = &[
        Front::of::<check::Check>("check"),
        Front::of::<synth::Synth>("synth"),
        Front::of::<compare::Compare>("compare").unlisted(
            "Run checkers on benchmark programs, and tabulate their misses and false alarms",
            COMPARE_EXAMPLES,
        ),
    ];
}

impl Arguments for compare::Compare {
    fn into_work(self) -> Result<Work, String> {
        Ok(Work::new(None, || self.run()))
    }
}
