//! Finds the tools that the tasks need, and installs those that are missing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::PLAYWRIGHT;
use crate::wasm::TARGET;

/// A browser's programs, of which the first is also the name of Debian's package.
const CHROMIUMS: [&str; 6] = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FIREFOXES: [&str; 3] = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];

pub fn wasm_target(shell: &Shell) -> Result<()> {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {TARGET}").read()?;
    if Path::new(&libraries).exists() {
        return Ok(());
    }
    cmd!(shell, "rustup target add {TARGET}").run().with_context(|| format!("install Rust's {TARGET} target"))
}

pub fn node_packages(shell: &Shell) -> Result<()> {
    const INSTALLED_LOCK: &str = "node_modules/.installed-package-lock.json";
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED_LOCK).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    let npm = which::which("npm").context("the playground needs Node.js 20.19 or later, with npm")?;
    cmd!(shell, "{npm} ci").run()?;
    Ok(shell.write_file(INSTALLED_LOCK, lock)?)
}

/// The browser to test in. `None` stands for Playwright's own copy.
pub fn chromium(shell: &Shell) -> Result<Option<PathBuf>> {
    if let Some(path) = browser(shell, "CHROMIUM", &CHROMIUMS)? {
        return Ok(Some(path));
    }
    cmd!(shell, "node {PLAYWRIGHT} install --only-shell chromium").run().context(
        "no Chromium was found or could be downloaded: install it (on Debian, `sudo apt-get install chromium`), \
         or set CHROMIUM to the path of Chromium or Chrome",
    )?;
    Ok(None)
}

/// The second browser, which runs the main flows. Only CI fails for want of it.
pub fn firefox(shell: &Shell) -> Result<Option<PathBuf>> {
    let found = browser(shell, "FIREFOX", &FIREFOXES)?;
    if found.is_none() {
        let advice = "no Firefox was found: install it (on Debian, `sudo apt-get install firefox-esr`), or set FIREFOX";
        ensure!(shell.var_os("CI").is_none(), advice);
        eprintln!("Testing in Chromium alone, since {advice}.");
    }
    Ok(found)
}

/// The one that a variable names, or else one that is installed or can be.
fn browser(shell: &Shell, variable: &str, programs: &[&str]) -> Result<Option<PathBuf>> {
    if let Some(setting) = shell.var_os(variable) {
        return which::which(&setting).map(Some).with_context(|| format!("{variable} is {setting:?}, not a program"));
    }
    let installed = || programs.iter().find_map(|name| which::which(name).ok());
    Ok(installed().or_else(|| install_package(shell, programs[0]).and_then(|()| installed())))
}

/// Only for root, as in a container, which would lack the system libraries that Playwright's copy needs.
fn install_package(shell: &Shell, package: &str) -> Option<()> {
    let apt = which::which("apt-get").ok()?;
    cmd!(shell, "id -u").read().ok().filter(|user| user == "0")?;
    cmd!(shell, "{apt} update").run().ok()?;
    cmd!(shell, "{apt} install --yes --no-install-recommends {package}").run().ok()
}
