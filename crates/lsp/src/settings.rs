//! What the user chooses for searches.

use serde::Deserialize;
use smallscope_jobs::Limits;
use smallscope_jobs::alloy::{RepairOptions, RunOptions};

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Seconds for a command.
    timeout: Option<f64>,
    /// Seconds for a repair. An editor is waiting for it, so there is always a limit.
    repair_timeout: f64,
    run: RunOptions,
    repair: RepairOptions,
}

impl Default for Settings {
    fn default() -> Self {
        Self { timeout: None, repair_timeout: 10.0, run: RunOptions::default(), repair: RepairOptions::default() }
    }
}

impl Settings {
    /// Without an index, for every command.
    pub fn for_run(&self, index: Option<u32>, instances: Option<u32>) -> (RunOptions, Limits) {
        let mut options = self.run.clone();
        options.command = index.map(|index| index.to_string());
        options.instances = instances.unwrap_or(options.instances);
        options.explain = true;
        (options, within(self.timeout))
    }

    pub fn for_repair(&self) -> (RepairOptions, Limits) {
        let mut options = self.repair.clone();
        // A repair must pass the commands as they are run.
        options.no_overflow.get_or_insert(self.run.no_overflow);
        (options, within(Some(self.repair_timeout)))
    }
}

fn within(timeout: Option<f64>) -> Limits {
    let mut limits = Limits::default();
    limits.timeout = timeout;
    limits
}
