//! Compiles all of the user's file and what it needs of the library, then the function that a run starts in.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::names::{Declared, Meaning, constants};
use super::{Compiler, USER, USER_FILE};
use crate::fault::{Fault, Result};
use crate::program::{
    Builtin, Callee, FunctionId, Method, Op, Operator, Program, Registers, Scalar, Signature, Type, TypeId,
};
use crate::syntax::ast::{self, Declaration};

const ALL_TESTS: &str = "go test";

impl<'a> Compiler<'a> {
    pub(super) fn link(mut self) -> Result<Program> {
        let file = self.packages[USER].file;
        for declaration in &file.declarations {
            match declaration {
                Declaration::Variables(line) => {
                    self.at_top_level(USER, line.names[0].span, |compiler| compiler.globals(line))?
                }
                Declaration::Type { name, .. } => self.member(USER, *name).map(drop)?,
                Declaration::Constants(group) => {
                    constants(group).into_iter().try_for_each(|(name, ..)| self.member(USER, name).map(drop))?;
                }
            }
        }
        let mut inits = Vec::new();
        let mut entries = Vec::new();
        for function in &file.functions {
            let target = self.declared_target(Declared { package: USER, function })?;
            let (Callee::Static(id), None) = (target.callee, &function.receiver) else { continue };
            let signature = self.signature_of(target.signature, function.name.span)?;
            if function.name.text == "init" && signature == Signature::default() {
                inits.push(id);
            } else if self.is_entry(function, &signature) {
                entries.push(id);
            }
        }
        let (Callee::Static(crash), Meaning::Type(runtime_error)) =
            (self.prelude_function("crash")?.callee, self.prelude("runtimeError")?)
        else {
            unreachable!("the builtin package declares them so")
        };
        self.make_dynamic(runtime_error);
        let run_test = self.library_function("testing", "run")?;
        let all_tests = self.all_tests(&entries)?;
        entries.extend(all_tests);
        self.compile_pending()?;
        if entries.is_empty() {
            let wanted =
                self.options.entry.as_ref().map_or("`main` or `Test...`".to_owned(), |name| format!("`{name}`"));
            return Err(Fault::invalid(file.package.span, format!("there is no function {wanted} to start from")));
        }
        let start = self.start_function(&inits, &entries, run_test)?;
        let text =
            self.types.intern(Type::Function(Signature { results: vec![TypeId::STRING], ..Signature::default() }));
        let describers =
            ["Error", "String"].map(|name| self.method_id(Method { name: name.to_owned(), signature: text }));
        let mut strings = vec![Vec::new(); self.strings.len()];
        self.strings.into_iter().for_each(|(bytes, index)| strings[index] = bytes);
        let Self { functions, types, sites, methods, interfaces, global_words, observes_locks, .. } = self;
        let is_exit = |op: &Op| matches!(op, Op::Call { callee: Callee::Builtin(Builtin::Exit, _), .. });
        Ok(Program {
            may_exit: functions.iter().flat_map(|function| &function.code).any(is_exit),
            functions,
            types,
            strings,
            sites,
            methods,
            interfaces,
            describers,
            global_words,
            start,
            entries,
            crash,
            runtime_error,
            observes_locks,
        })
    }

    fn is_entry(&self, function: &ast::Function, signature: &Signature) -> bool {
        let name = function.name.text;
        let is_test = name.strip_prefix("Test").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            && matches!(signature.parameters[..], [only] if self.types.show(only) == "*testing.T")
            && signature.results.is_empty();
        (is_test || name == "main" && *signature == Signature::default())
            && self.options.entry.as_ref().is_none_or(|wanted| wanted == name)
    }

    /// An entry that runs the tests together, as `go test` does, if they have a variable through which to meet.
    fn all_tests(&mut self, entries: &[FunctionId]) -> Result<Option<FunctionId>> {
        let file = self.packages[USER].file;
        let has_variables = file.declarations.iter().any(|declaration| {
            matches!(declaration, Declaration::Variables(line) if line.names.iter().any(|name| name.text != "_"))
        });
        let main = file.functions.iter().find(|function| function.name.text == "main" && function.receiver.is_none());
        let main = main.map(|main| self.function_id(main.name.span).0);
        let tests: Vec<FunctionId> = entries.iter().copied().filter(|entry| Some(*entry) != main).collect();
        if tests.len() < 2 || !has_variables {
            return Ok(None);
        }
        let run_next = self.library_function("testing", "runNext")?.expect("a test imports the package");
        let finish = self.library_function("testing", "finish")?.expect("a test imports the package");
        let entry = self.adapter(ALL_TESTS.to_owned(), Span::new(USER_FILE, 0..0), |compiler| {
            for test in tests {
                let test = Registers::one(compiler.integer(test.index() as i64 + 1));
                compiler.invoke(run_next, &[test], 0)?;
            }
            compiler.invoke(finish, &[], 0)
        })?;
        Ok(Some(entry))
    }

    fn compile_pending(&mut self) -> Result<()> {
        let mut compiled = 0;
        loop {
            if let Some(&(id, declared)) = self.queue.get(compiled) {
                compiled += 1;
                self.declared_function(id, declared)?;
            } else if let Some(ty) = self.untabled_types.pop() {
                self.build_method_table(ty)?;
            } else {
                return Ok(());
            }
        }
    }

    /// The library's first; then the user's in order of declaration, but each after those that it depends on.
    fn initialisation_order(&mut self) -> Vec<FunctionId> {
        self.initialisers.sort_by_key(|(span, _)| (span.file == USER_FILE, span.file, span.start));
        let initialisers: FxHashSet<FunctionId> = self.initialisers.iter().map(|(_, id)| *id).collect();
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        let mut open: Vec<(FunctionId, bool)> = self.initialisers.iter().rev().map(|(_, id)| (*id, false)).collect();
        while let Some((id, is_ready)) = open.pop() {
            if is_ready {
                order.extend(initialisers.get(&id));
            } else if seen.insert(id) {
                open.push((id, true));
                open.extend(self.mentions.get(&id).into_iter().flatten().rev().map(|mentioned| (*mentioned, false)));
            }
        }
        order
    }

    fn start_function(
        &mut self,
        inits: &[FunctionId],
        entries: &[FunctionId],
        run_test: Option<Callee>,
    ) -> Result<FunctionId> {
        let order = self.initialisation_order();
        self.adapter("start".to_owned(), Span::new(USER_FILE, 0..0), |compiler| {
            for id in order.iter().chain(inits) {
                compiler.invoke(Callee::Static(*id), &[], 0)?;
            }
            let count = Registers::one(compiler.integer(entries.len() as i64));
            let chosen = compiler.invoke(Callee::Builtin(Builtin::Choose, TypeId::INT), &[count], 1)?.start;
            for (index, &entry) in (0..).zip(entries) {
                let index = compiler.integer(index);
                let next = compiler.label();
                let is_chosen = compiler.compute(Operator::Equal, Scalar::INT, chosen, index);
                compiler.jump_unless(is_chosen, next);
                let test = Registers::one(compiler.integer(entry.index() as i64 + 1));
                match run_test.filter(|_| !["main", ALL_TESTS].contains(&&compiler.functions[entry.index()].name[..])) {
                    Some(run_test) => compiler.invoke(run_test, &[test], 0)?,
                    None => compiler.invoke(Callee::Static(entry), &[], 0)?,
                };
                compiler.place(next);
            }
            Ok(Registers::default())
        })
    }
}
