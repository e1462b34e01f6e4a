//! `smallscope traces`. A verb is one job, however many files it has, so that they share the model.

mod args;
mod paths;
mod session;
mod verbs;
mod view;

use crate::engine::{Engine, Front};
use crate::present::View;

pub struct Traces;

impl Engine for Traces {
    const NAME: &str = "traces";
    const VIEW: &dyn View = &view::TracesView;
    const FRONTS: &[Front] = &[
        Front::of::<args::Analyze>("analyze").alias("analyse"),
        Front::of::<args::Explore>("explore"),
        Front::of::<args::Slice>("slice"),
        Front::of::<args::Mutate>("mutate"),
        Front::of::<args::Draw>("draw"),
        Front::of::<args::Infer>("infer"),
        Front::of::<args::Experiment>("experiment"),
        Front::of::<args::Plot>("plot"),
    ];
}
