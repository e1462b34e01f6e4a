//! `smallscope alpha`.

pub mod aprolog;
pub mod args;
mod changes;
mod figures;
mod repl;
mod session;
mod view;

use crate::engine::{Engine, Front};
use crate::present::View;

const REPL_EXAMPLES: &str = "\
A goal ends with a full stop, and `;` asks for its next answer. `#help.` lists the directives.
Without a verb, `smallscope alpha` is this one, and takes αProlog's flags.

Examples:
  smallscope alpha repl lambda.apl                  Answer the file's queries, then prompt
  smallscope alpha -q -check-nf lambda.apl          Run its queries and checks, and leave";

pub struct Alpha;

impl Engine for Alpha {
    const NAME: &str = "alpha";
    const VIEW: &dyn View = &view::AlphaView { listing: None, shows_coverage: false, export: None };
    const FRONTS: &[Front] = &[
        Front::of::<args::Run>("run"),
        Front::of::<args::Query>("query"),
        Front::of::<args::Check>("check"),
        Front::of::<args::Repair>("repair"),
        Front::of::<args::Mutants>("mutants"),
        Front::of::<args::Rules>("rules"),
        Front::of::<args::Graph>("graph"),
        Front::of::<args::Repl>("repl").unlisted("Ask goals at a prompt", REPL_EXAMPLES),
    ];
}
