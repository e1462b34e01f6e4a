//! Builds one wasm module per engine, with its JavaScript bindings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

use crate::setup;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// Each is a feature of `smallscope-wasm`: the engines, and then [`CLASS`].
const MODULES: [&str; 6] = ["alloy", "traces", "threads", "alpha", "go", CLASS];

/// The module that marks a class. It holds all engines of the build.
pub const CLASS: &str = "class";

/// The TypeScript declarations of a module's exports, which are the same for every engine.
const DECLARATIONS: &str = "module.d.ts";

/// Which modules to build, and how.
#[derive(clap::Args)]
pub struct Modules {
    /// Skip link-time optimisation: the wasm builds sooner and runs slower
    #[arg(long, global = true)]
    quick: bool,
    /// Leave all other engines out of the playground; `class` stands for marking a class
    #[arg(long = "engine", global = true, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = MODULES, default_values = MODULES)]
    engines: Vec<String>,
}

impl Modules {
    pub fn build(&self, shell: &Shell, generated: &Path) -> Result<()> {
        for engine in MODULES {
            shell.remove_path(generated.join(engine))?;
        }
        self.engines.iter().try_for_each(|engine| self.build_one(shell, engine, generated))
    }

    /// Brings the declarations up to date. wasm-bindgen reads them out of a built module, so this may build one.
    pub fn declare(&self, shell: &Shell, generated: &Path) -> Result<()> {
        let modified = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
        if modified(generated.join(DECLARATIONS)) > modified(shell.current_dir().join("crates/wasm/src/lib.rs")) {
            return Ok(());
        }
        self.build_one(shell, &self.engines[0], generated)
    }

    fn build_one(&self, shell: &Shell, engine: &str, generated: &Path) -> Result<()> {
        let profile = if self.quick { "quick" } else { "web" };
        let features = if engine == CLASS { self.engines.join(",") } else { engine.to_owned() };
        setup::wasm_target(shell)?;
        cmd!(shell, "cargo build --package smallscope-wasm --target {TARGET} --profile {profile}")
            .args(["--no-default-features", "--features", &features])
            .run()?;
        let folder = generated.join(engine);
        Bindgen::new()
            .input_path(target_directory(shell)?.join(TARGET).join(profile).join("smallscope_wasm.wasm"))
            .out_name("engine")
            .web(true)?
            .typescript(engine != CLASS)
            .omit_default_module_path(false)
            .remove_name_section(!self.quick)
            .generate(&folder)?;
        if engine != CLASS {
            std::fs::rename(folder.join("engine.d.ts"), generated.join(DECLARATIONS))?;
        }
        Ok(())
    }
}

/// Cargo is asked, because both the environment and its configuration files can move the directory.
pub fn target_directory(shell: &Shell) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
    }
    let metadata = cmd!(shell, "cargo metadata --format-version 1 --no-deps").read()?;
    Ok(serde_json::from_str::<Metadata>(&metadata)?.target_directory)
}
