//! Saves what repairs change in the modules that models open.

use std::path::Path;
use std::sync::Mutex;

use smallscope_jobs::Status;
use smallscope_jobs::alloy::EditedModule;
use smallscope_native::save;
use smallscope_native::terminal::text::one_line;
use smallscope_native::terminal::{Console, Output, diagnostic};

/// The changes wait until every search is over, since several models may open one module.
pub struct Modules {
    /// With `--write`, and not `--out`.
    pub is_in_place: bool,
    edited: Mutex<Vec<EditedModule>>,
}

impl Modules {
    pub fn new(is_in_place: bool) -> Self {
        Self { is_in_place, edited: Mutex::default() }
    }

    pub fn add(&self, modules: &[EditedModule]) {
        let mut edited = self.edited.lock().unwrap();
        for module in modules {
            let is_same_file = |known: &EditedModule| save::is_same_file(known.file.as_ref(), module.file.as_ref());
            if !edited.iter().any(|known| is_same_file(known) && known.source == module.source) {
                edited.push(module.clone());
            }
        }
    }

    /// `status` is that of the searches.
    pub fn save(&self, status: Status) -> Status {
        let mut output = Output::new(status);
        for module in self.edited.lock().unwrap().iter() {
            match self.save_one(module) {
                Ok(()) => output.messages += &format!("Wrote {}\n", one_line(&module.file)),
                Err(message) => {
                    output.messages += &diagnostic::error(&message);
                    output.status = Status::Invalid;
                }
            }
        }
        let console = Console::new(1, Default::default());
        console.print(0, output);
        console.end_file(0);
        console.close()
    }

    fn save_one(&self, EditedModule { file, given, source, .. }: &EditedModule) -> Result<(), String> {
        if !self.is_in_place {
            return Err(format!("nothing was saved: the repair changes {file}, and --out holds one file; use --write"));
        }
        save::replace(Path::new(file), given, source).map_err(|error| format!("cannot write {file}: {error}"))
    }
}
