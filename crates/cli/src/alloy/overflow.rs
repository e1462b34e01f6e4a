//! The flags on integer overflow, which all verbs share.

use clap::Args;

#[derive(Args)]
pub struct Overflow {
    /// Leave out instances in which integers overflow
    #[arg(long)]
    no_overflow: bool,

    /// Let integers wrap around [default, except with the strategy `beafix`]
    #[arg(long, conflicts_with = "no_overflow")]
    allow_overflow: bool,
}

impl Overflow {
    pub fn is_prevented(&self, by_default: bool) -> bool {
        self.no_overflow || (by_default && !self.allow_overflow)
    }
}
