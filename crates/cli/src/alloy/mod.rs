//! `smallscope alloy`.

mod asking;
mod beafix;
mod changing;
mod details;
mod files;
pub mod instance;
mod modules;
mod solving;
mod view;

use crate::engine::{Engine, Front};
use crate::present::View;

pub struct Alloy;

impl Engine for Alloy {
    const NAME: &str = "alloy";
    const VIEW: &dyn View = view::AlloyView::PLAIN;
    const FRONTS: &[Front] = &[
        Front::of::<solving::Run>("run"),
        Front::of::<solving::Eval>("eval"),
        Front::of::<changing::Repair>("repair"),
        Front::of::<changing::Mutants>("mutants"),
        Front::of::<beafix::Beafix>("beafix").unlisted(
            "Take BeAFix's arguments, and write its files",
            "Example:\n  smallscope alloy beafix model.als REPAIR --maxdepth 3 --timeout 10",
        ),
        Front::of::<beafix::BeafixBatch>("beafix-batch").unlisted(
            "Take the arguments of runBeAFix.sh, less the jar, and write its files",
            "Example:\n  smallscope alloy beafix-batch models 2 1 60 results",
        ),
    ];
}
