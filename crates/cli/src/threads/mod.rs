//! `smallscope threads`.

mod cancel;
mod files;
mod repair;
mod statistics;
mod view;

use crate::engine::{Engine, Front};
use crate::present::View;

pub struct Threads;

impl Engine for Threads {
    const NAME: &str = "threads";
    const VIEW: &dyn View = &view::ThreadsView { folder: None, shows_statistics: false };
    const FRONTS: &[Front] = &[Front::of::<repair::Repair>("repair")];
}
