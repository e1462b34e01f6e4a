//! The types of jobs and reports, and the options' defaults, as TypeScript. So the page cannot drift from them.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::{Config, TS, TypeVisitor};

use crate::exercise::ExerciseBrief;
use crate::{Details, Job, Limits, Progress, Task, VERBS};

pub fn types() -> String {
    let mut types = Declarations::default();
    types.visit::<Job>();
    types.visit::<Task>();
    types.visit::<Progress>();
    types.visit::<smallscope_verb::Report<()>>();
    types.visit::<Details>();
    types.visit::<ExerciseBrief>();
    types.by_name.into_values().collect::<String>() + "\nexport type Report = ReportHead & Details;\n"
}

/// One constant for each verb, such as `defaultAlloyRun`. They need the types, imported as `types`.
pub fn defaults() -> String {
    let mut constants = constant("Limits", "types.Limits", &Limits::default());
    constants += &constant("ExerciseBrief", "types.ExerciseBrief", &ExerciseBrief::default());
    for listing in VERBS.iter().filter(|listing| !listing.description.flags().is_empty()) {
        let engine = listing.engine[..1].to_uppercase() + &listing.engine[1..];
        let ty = format!("Extract<types.{engine}Task, {{ verb: \"{}\" }}>[\"options\"]", listing.verb());
        constants += &constant(&(engine + listing.variant), &ty, &listing.description.defaults());
    }
    constants
}

fn constant(name: &str, ty: &str, value: &impl Serialize) -> String {
    let value = serde_json::to_string_pretty(value).expect("options are plain data");
    format!("\nexport const default{name}: {ty} = {value};\n")
}

/// The declarations of the types visited and of all that they mention.
#[derive(Default)]
struct Declarations {
    by_name: BTreeMap<String, String>,
    paths: BTreeMap<String, &'static str>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_built_in = T::output_path().is_none();
        if is_built_in {
            return;
        }
        let config = Config::new();
        let path = std::any::type_name::<T>();
        let name = T::ident(&config);
        if let Some(other) = self.paths.insert(name.clone(), path) {
            assert_eq!(other, path, "two types are called {name} in TypeScript: give one a `ts(rename)`");
            return;
        }
        self.by_name.insert(name, format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config)));
        T::visit_dependencies(self);
    }
}
