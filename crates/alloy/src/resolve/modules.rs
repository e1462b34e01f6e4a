//! Module instances. Opens of one file with the same arguments are one instance.

use rustc_hash::FxHashMap;
use smallscope_alloy_syntax::ast::{self, Name};
use smallscope_core::{Diagnostic, FileId};
use smallvec::SmallVec;

use super::assist::Loss;
use super::names::Entry;
use super::{Resolved, Resolver};
use crate::load::library;
use crate::model::{self, ROOT_FILE, SigId};

const MOST_MODULES: usize = 2000;

pub(super) struct Module<'a> {
    pub file: FileId,
    pub syntax: &'a ast::Module,
    /// The aliases that lead here from the root, each followed by `/`.
    pub path: String,
    pub arguments: Vec<SigId>,
    pub imports: Vec<Import>,
    pub names: FxHashMap<std::borrow::Cow<'a, str>, SmallVec<[Entry<'a>; 1]>>,
    /// The modules whose names need no qualifier here, this one first.
    pub visible: Vec<usize>,
}

pub(super) struct Import {
    pub alias: String,
    pub private: bool,
    pub module: usize,
}

/// The `as` name, else the last segment of the path if no other open takes it, else one that cannot be typed.
/// Saved instances name signatures by these, so even the last kind is numbered as the Alloy Analyzer numbers it.
fn aliases(opens: &[ast::Open]) -> Vec<String> {
    let is_claimed = |name: &str| opens.iter().filter_map(|open| open.alias.as_ref()).any(|alias| alias.text == name);
    let mut distinct = vec!["integer".to_owned()];
    let mut aliases: Vec<String> = Vec::new();
    for open in opens {
        let is_own_alias = open.arguments.is_empty() && !open.path.text.contains('/') && !is_claimed(&open.path.text);
        let alias = match &open.alias {
            Some(alias) => alias.text.clone(),
            None if is_own_alias => open.path.text.clone(),
            None => format!("open${}", distinct.len() + 1),
        };
        if !distinct.contains(&alias) {
            distinct.push(alias.clone());
        }
        aliases.push(alias);
    }
    for (index, open) in opens.iter().enumerate() {
        let last = open.path.text.rsplit('/').next().unwrap_or_default();
        if aliases[index].contains('$') && !aliases.iter().any(|alias| alias == last) {
            aliases[index] = last.to_owned();
        }
    }
    aliases
}

/// Of the paths to one module, the Alloy Analyzer uses the least in this order.
fn rank(path: &str) -> impl Ord + use<> {
    (path.contains('$'), path.matches('/').count(), path.trim_end_matches('/').to_lowercase())
}

impl<'a> Resolver<'a> {
    pub(super) fn instantiate_modules(&mut self) -> Resolved<()> {
        self.instantiate(ROOT_FILE, Vec::new(), String::new())?;
        self.choose_paths();
        for module in 0..self.modules.len() {
            self.update_visible(module);
        }
        // A local copy of a module of the library is not the user's work either.
        let is_library = |name: &Name| library::names().any(|known| known == name.text);
        let own = self
            .modules
            .iter()
            .enumerate()
            .filter(|(index, module)| *index == 0 || !module.syntax.name.as_ref().is_some_and(is_library));
        self.model.modules = own.map(|(index, _)| self.describe(index)).collect();
        Ok(())
    }

    /// A module that several opens lead to has been named after the first.
    fn choose_paths(&mut self) {
        let mut pending: std::collections::VecDeque<usize> = (0..self.modules.len()).collect();
        while let Some(from) = pending.pop_front() {
            for index in 0..self.modules[from].imports.len() {
                let Import { ref alias, module, .. } = self.modules[from].imports[index];
                let path = format!("{}{alias}/", self.modules[from].path);
                if rank(&path) < rank(&self.modules[module].path) {
                    self.modules[module].path = path;
                    pending.push_back(module);
                }
            }
        }
        for &(sig, module, _) in &self.sigs {
            self.model.sigs[sig.index()].path.clone_from(&self.modules[module].path);
        }
    }

    fn describe(&self, index: usize) -> model::Module {
        let Module { file, path, arguments, .. } = &self.modules[index];
        let visible = self.visible_from(index).into_iter();
        model::Module {
            file: *file,
            syntax: self.files[file.index()].syntax.clone(),
            path: path.clone(),
            arguments: arguments.clone(),
            visible: visible.map(|(module, qualifier)| (self.modules[module].path.clone(), qualifier)).collect(),
        }
    }

    fn instantiate(&mut self, file: FileId, arguments: Vec<SigId>, path: String) -> Resolved<usize> {
        let syntax = &self.files[file.index()].syntax;
        let module = self.modules.len();
        let imports = Vec::new();
        let names = FxHashMap::default();
        self.modules.push(Module { file, syntax, path, arguments, imports, names, visible: vec![module] });
        self.declare_sigs(module)?;
        // An argument may be declared in a module that is opened further down, so such an open waits.
        let mut waiting: Vec<(usize, String)> = aliases(&syntax.opens).into_iter().enumerate().collect();
        while !waiting.is_empty() {
            let arguments = |index: usize| -> Resolved<Vec<SigId>> {
                syntax.opens[index].arguments.iter().map(|name| self.find_sig(module, name)).collect()
            };
            let ready = waiting.iter().position(|(index, _)| arguments(*index).is_ok()).unwrap_or(0);
            let (index, alias) = waiting.remove(ready);
            let opened = arguments(index).and_then(|arguments| self.open(module, index, alias, arguments));
            self.tolerate(opened, Loss::Module)?;
            self.update_visible(module);
        }
        Ok(module)
    }

    fn open(&mut self, module: usize, index: usize, alias: String, arguments: Vec<SigId>) -> Resolved<()> {
        let from = &self.files[self.modules[module].file.index()];
        let (open, Some(file)) = (&from.syntax.opens[index], from.opened[index]) else { return Ok(()) };
        let parameters = &self.files[file.index()].syntax.parameters;
        let error = |name: &Name, message: String| Err(Diagnostic::new(name.span, message));
        if parameters.len() != arguments.len() {
            let wanted = parameters.len();
            let given = arguments.len();
            return error(&open.path, format!("`{}` takes {wanted} signature(s), but is given {given}", open.path));
        }
        for ((parameter, &sig), name) in parameters.iter().zip(&arguments).zip(&open.arguments) {
            if sig == SigId::NONE {
                return error(name, "`none` cannot be the argument of a module".to_owned());
            }
            if parameter.exact && self.model[sig].qualifiers.mutable {
                return error(
                    name,
                    format!("`{}` needs an exact scope, which a `var` signature cannot have", open.path),
                );
            }
            self.model.sigs[sig.index()].always_exact |= parameter.exact;
        }
        let opened = match self.modules.iter().position(|known| known.file == file && known.arguments == arguments) {
            Some(known) => known,
            None if self.modules.len() >= MOST_MODULES => {
                return error(&open.path, format!("the model has more than {MOST_MODULES} modules"));
            }
            None => self.instantiate(file, arguments, format!("{}{alias}/", self.modules[module].path))?,
        };
        let imports = &mut self.modules[module].imports;
        if imports.iter().any(|other| other.alias == alias && other.module != opened) {
            return error(open.alias.as_ref().unwrap_or(&open.path), format!("the alias `{alias}` names two modules"));
        }
        imports.push(Import { alias, private: open.private, module: opened });
        Ok(())
    }

    fn update_visible(&mut self, module: usize) {
        self.modules[module].visible = self.visible_from(module).into_iter().map(|(each, _)| each).collect();
    }

    /// Each with the aliases that lead to it.
    fn visible_from(&self, module: usize) -> Vec<(usize, String)> {
        let mut visible = vec![(module, String::new())];
        let mut next = 0;
        while let Some((each, qualifier)) = visible.get(next).cloned() {
            for import in &self.modules[each].imports {
                if (each == module || !import.private) && visible.iter().all(|known| known.0 != import.module) {
                    visible.push((import.module, format!("{qualifier}{}/", import.alias)));
                }
            }
            next += 1;
        }
        visible
    }
}
