//! `smallscope completions` and `smallscope man`: the help texts, in the forms that shells and `man` read.

use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;
use smallscope_jobs::Status;
use smallscope_native::terminal::{Console, Output};

#[derive(Args)]
pub struct Completions {
    #[arg(value_enum)]
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// The folder to write the pages to, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Result<Status, String> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "smallscope", &mut script);
        let console = Console::new(1, Default::default());
        console.print(0, Output { verbatim: String::from_utf8_lossy(&script).into(), ..Output::new(Status::Success) });
        console.end_file(0);
        Ok(console.close())
    }
}

impl Man {
    pub fn run(self, command: Command) -> Result<Status, String> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command, &self.folder))
            .map_err(|error| format!("cannot write to {}: {error}", self.folder.display()))?;
        Ok(Status::Success)
    }
}
