//! What is made from the list of verbs: the types of tasks and of results, and the way from a task to its verb.

use smallscope_verb::{Context, Description, ReportOf, Runner, Verb};

use crate::{Details, Host, Progress};

/// A verb, as the list has it.
#[derive(Clone, Copy)]
pub struct Listing {
    pub engine: &'static str,
    /// Its variant of the engine's task.
    pub(crate) variant: &'static str,
    pub description: Description,
}

impl Listing {
    pub fn verb(&self) -> String {
        self.variant.to_ascii_lowercase()
    }

    /// Whether the command line has it.
    pub fn is_offered(&self) -> bool {
        !self.description.usage.about.is_empty()
    }
}

pub(crate) fn run<V: Verb<Progress: Into<Progress>>>(
    options: &V::Options,
    context: &Context<'_>,
    host: &dyn Host,
    wrap: fn(V::Result) -> Details,
) {
    let on_report = &|report: ReportOf<V::Result>| host.report(report.map(|result| result.map_or(Details::None, wrap)));
    let on_progress = &|progress: V::Progress| host.progress(progress.into());
    V::run(options, &Runner { context, on_report, on_progress });
}

macro_rules! engines {
    ($($name:literal: $Engine:ident($EngineTask:ident) in $module:ident {
        $($Variant:ident $(($Options:ident))? by $Verb:ident $(-> $Own:ident($Result:ty))? $(=> $shared:expr)?,)*
    })*) => {
        use serde::{Deserialize, Serialize};
        use smallscope_verb::{Context, Description, Verb};

        use crate::exercise::{ExerciseDetails, ExerciseTask};
        use crate::{File, Host, Listing, TextEdit};
        $(#[cfg(feature = $name)] use crate::$module;)*

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(tag = "engine", rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Task {
            $(#[cfg(feature = $name)] $Engine($EngineTask),)*
            Exercise(ExerciseTask),
        }

        $(
            #[cfg(feature = $name)]
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
            #[serde(tag = "verb", content = "options", rename_all = "lowercase")]
            #[non_exhaustive]
            pub enum $EngineTask {
                $($Variant $(($module::$Options))?,)*
            }
        )*

        /// The part of a report that is its verb's own.
        #[derive(Clone, Debug, Default, Serialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(tag = "type", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Details {
            #[default]
            None,
            /// Changes for the editor to make.
            Edits { edits: Vec<TextEdit> },
            $($($(#[cfg(feature = $name)] $Own($Result),)?)*)*
            Exercise(Box<ExerciseDetails>),
        }

        /// Every verb of this build.
        pub const VERBS: &[Listing] = &[$($(
            #[cfg(feature = $name)]
            Listing { engine: $name, variant: stringify!($Variant), description: Description::of::<$module::$Verb>() },
        )*)*];

        #[allow(unused_variables, reason = "`options` is shadowed by those of a verb that has any")]
        impl Task {
            /// `None` for an exercise's, which no engine runs.
            pub fn listing(&self) -> Option<&'static Listing> {
                let name = match self {
                    $($(#[cfg(feature = $name)] Self::$Engine($EngineTask::$Variant { .. }) => ($name, stringify!($Variant)),)*)*
                    Self::Exercise(_) => return None,
                };
                VERBS.iter().find(|listing| (listing.engine, listing.variant) == name)
            }

            /// The words that are no flags, in a command line that runs it on these files.
            pub fn operands(&self, files: &[File]) -> Option<Vec<String>> {
                let options = &();
                match self {
                    $($(
                        #[cfg(feature = $name)]
                        Self::$Engine($EngineTask::$Variant $((options @ $module::$Options { .. }))?) => {
                            $module::$Verb::operands(options, files)
                        }
                    )*)*
                    Self::Exercise(_) => None,
                }
            }

            pub(crate) fn run(&self, context: &Context<'_>, host: &dyn Host) {
                let options = &();
                match self {
                    $($(
                        #[cfg(feature = $name)]
                        Self::$Engine($EngineTask::$Variant $((options @ $module::$Options { .. }))?) => {
                            crate::registry::run::<$module::$Verb>(options, context, host, $(Details::$Own)? $($shared)?)
                        }
                    )*)*
                    Self::Exercise(_) => {
                        let cause = "an exercise is run by `smallscope_exercise::run`";
                        host.report(crate::Report::unreadable(&context.file().name, cause));
                    }
                }
            }
        }
    };
}

pub(crate) use engines;
