//! The extension for VS Code. It has packages of its own, which the playground does not need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::dist::VERSION;
use crate::{GENERATED, PLAYWRIGHT, TSC, VITE, setup, typescript};

const FOLDER: &str = "editors/vscode";

pub fn package(shell: &Shell, out: &Path) -> Result<PathBuf> {
    setup::node_packages(shell)?;
    {
        let _inside = shell.push_dir(FOLDER);
        setup::node_packages(shell)?;
    }
    typescript::generate(shell, Path::new(GENERATED))?;
    cmd!(shell, "node {TSC} --project {FOLDER}/host").run()?;
    let name = format!("smallscope-{VERSION}.vsix");
    let stage = shell.create_temp_dir()?;
    let build = cmd!(shell, "node {VITE} build --logLevel warn --config {FOLDER}/vite.config.ts");
    build.env("VSIX", stage.path().join(&name)).env("VERSION", VERSION).run()?;
    shell.copy_file(stage.path().join(&name), out)?;
    Ok(out.join(name))
}

/// Installs it in VS Code's browser edition, and uses it there with this binary.
pub fn try_out(shell: &Shell, package: &Path, binary: &Path) -> Result<()> {
    which::which("code-server").context("trying the extension needs code-server, which conda-forge and npm have")?;
    let chromium = setup::chromium(shell)?.map(|path| ("CHROMIUM", path));
    let test = cmd!(shell, "node {PLAYWRIGHT} test --config tests/vscode");
    Ok(test.env("VSIX", package).env("SMALLSCOPE", binary).envs(chromium).run()?)
}
