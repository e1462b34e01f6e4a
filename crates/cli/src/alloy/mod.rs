//! `smallscope alloy`.

mod args;
mod beafix;
mod details;
mod files;
mod instance;
mod modules;
mod overflow;
mod solving;
mod view;

pub use args::Verb;

/// Shows the results of a link.
pub const VIEW: &dyn crate::present::View = view::AlloyView::PLAIN;
