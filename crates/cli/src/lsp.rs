//! `smallscope lsp`.

use anstream::adapter::strip_str;
use clap::Args;
use smallscope_jobs::Status;
use smallscope_lsp::Surroundings;

use crate::{alloy, alpha};

#[derive(Args)]
pub struct Lsp {
    /// Talk on standard input and output, as it always does; many editors pass this
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result<Status, String> {
        let surroundings = Surroundings {
            instance_text: |instance| strip_str(&alloy::instance::table(instance).join("\n")).to_string(),
            alpha_libraries: alpha::args::inherited_libraries(),
        };
        smallscope_lsp::serve(surroundings).map_err(|error| format!("cannot start the server: {error}"))
    }
}
