//! Writes the types and option defaults of the jobs as TypeScript.

use std::path::Path;

use anyhow::Result;
use smallscope_jobs::typescript;
use xshell::Shell;

const HEADER: &str = "// Generated from crates/jobs by `cargo xtask`.\n";

pub fn generate(shell: &Shell, generated: &Path) -> Result<()> {
    let module = "export type EngineModule = typeof import(\"./module.js\");\n";
    shell.write_file(generated.join("types.ts"), [HEADER, module, &typescript::types()].concat())?;

    let defaults = [HEADER, "import type * as types from \"./types\";\n", &typescript::defaults()];
    Ok(shell.write_file(generated.join("defaults.ts"), defaults.concat())?)
}
