//! Writes the types and option defaults of the jobs, and the types of marking a class, as TypeScript.

use std::path::Path;

use anyhow::Result;
use smallscope_class::{Outcome, Row, Submission};
use smallscope_exercise::marking::{Answer, Group, Mark, Mistakes, Scheme};
use smallscope_jobs::typescript;
use ts_rs::{Config, TS};
use xshell::Shell;

const HEADER: &str = "// Generated from the crates by `cargo xtask`.\n";

pub fn generate(shell: &Shell, generated: &Path) -> Result<()> {
    let module = "export type EngineModule = typeof import(\"./module.js\");\n";
    shell.write_file(generated.join("types.ts"), [HEADER, module, &typescript::types()].concat())?;
    shell.write_file(generated.join("class.ts"), class_types())?;

    let defaults = [HEADER, "import type * as types from \"./types\";\n", &typescript::defaults()];
    Ok(shell.write_file(generated.join("defaults.ts"), defaults.concat())?)
}

fn class_types() -> String {
    fn declared<T: TS>() -> String {
        format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()))
    }
    let types = [
        declared::<Scheme>,
        declared::<Submission>,
        declared::<Mark>,
        declared::<Outcome>,
        declared::<Row>,
        declared::<Answer>,
        declared::<Mistakes>,
        declared::<Group>,
    ];
    let imports = "import type { File, Job } from \"./types\";\n";
    [HEADER, imports, &types.map(|declare| declare()).concat()].concat()
}
