//! A real client. Where `CI` is set, the test fails without it.

use std::env;

use assert_cmd::Command;

use super::PATIENCE;
use crate::{BINARY, Outcome, Scratch};

#[test]
fn neovim_edits_runs_and_repairs_a_model() {
    if env::var_os("CI").is_none() && Command::new("nvim").arg("--version").output().is_err() {
        return eprintln!("skipped: nvim is not installed");
    }
    let model = "\
open people
pred hierarchy { all p: Person | p not in p.bos }
run Team { hierarchy and some boss }
check Leads { hierarchy implies all p: Person | some top: p.*boss | no top.boss }
";
    let scratch = Scratch::with(&[
        ("staff.als", model),
        ("people.als", "sig Person { boss: lone Person }\n"),
        ("session.lua", include_str!("neovim.lua")),
    ]);
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "staff.als", "-c", "luafile session.lua"]);
    neovim.current_dir(scratch.path("")).env("SMALLSCOPE", BINARY).timeout(2 * PATIENCE);
    // Its log stays out of the user's folders.
    neovim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, scratch.path(".nvim"))));
    let outcome = Outcome::of(&mut neovim);
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert_eq!(scratch.read("staff.als"), model.replace("p.bos ", "p.^boss ").replace("boss", "chief"));
    assert_eq!(scratch.read("people.als"), "sig Person { chief: lone Person }\n");
}
