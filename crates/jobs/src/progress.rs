//! What verbs say while they run.

use std::convert::Infallible;

use serde::Serialize;

macro_rules! kinds {
    ($($feature:literal: $Variant:ident($Kind:ty),)*) => {
        #[derive(Clone, Debug, Serialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(tag = "type", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Progress {
            $(#[cfg(feature = $feature)] $Variant($Kind),)*
        }

        $(
            #[cfg(feature = $feature)]
            impl From<$Kind> for Progress {
                fn from(progress: $Kind) -> Self {
                    Self::$Variant(progress)
                }
            }
        )*
    };
}

kinds! {
    "alloy": AlloyRun(crate::alloy::RunProgress),
    "alloy": AlloyRepair(crate::alloy::RepairProgress),
    "traces": Traces(crate::traces::TracesProgress),
    "threads": Threads(crate::threads::ThreadsProgress),
    "go": Go(crate::go::GoProgress),
    "alpha": Alpha(crate::alpha::AlphaProgress),
}

impl From<Infallible> for Progress {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}
