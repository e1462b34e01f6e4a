//! The user's own modules, for those who write expressions into them.

use std::sync::Arc;

use smallscope_alloy_syntax::ast;
use smallscope_core::FileId;

use super::{Model, SigId};

/// A file that is opened with different arguments is one module for each.
#[derive(Clone, Debug)]
pub struct Module {
    pub file: FileId,
    pub syntax: Arc<ast::Module>,
    /// The aliases that lead to it from the root, each followed by `/`.
    pub path: String,
    /// One for each of its parameters. The root has none.
    pub arguments: Vec<SigId>,
    /// The modules whose names it can use, itself first: the path of each from the root, and from here.
    pub visible: Vec<(String, String)>,
}

impl Module {
    /// The aliases that lead from here to the module at `path`, if any do.
    pub fn qualifier(&self, path: &str) -> Option<&str> {
        self.visible.iter().find(|visible| visible.0 == path).map(|visible| visible.1.as_str())
    }

    /// Whether a name that the module at `path` declares can be used here.
    pub fn sees(&self, path: &str, is_private: bool) -> bool {
        path == self.path || (!is_private && self.qualifier(path).is_some())
    }

    /// The name of the parameter that stands for a signature.
    pub fn parameter(&self, sig: SigId) -> Option<&str> {
        let index = self.arguments.iter().position(|&argument| argument == sig)?;
        Some(&self.syntax.parameters[index].name.text)
    }
}

impl Model {
    /// The first module in a file, unless the file is the library's.
    pub fn module_in(&self, file: FileId) -> Option<&Module> {
        self.modules.iter().find(|module| module.file == file)
    }
}
