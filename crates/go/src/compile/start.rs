//! Compiles all of the checked package and what it needs of others, then the function that a run starts in.

use smallscope_core::Span;

use super::constant::Constant;
use super::entries::expected_output;
use super::generics::{Instance, is_generic};
use super::names::{Declared, Meaning, constants};
use super::{Compiler, FIRST_FILE, Subject};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{
    Builtin, Callee, ClockBuiltin, Entry, EntryKind, FunctionId, Method, Op, Program, Registers, Signature,
    TestBuiltin, Type, TypeId,
};
use crate::syntax::ast::{self, Declaration};

const FIRST_VERSION_WITH_UNBUFFERED_TIMERS: u32 = 23;
const NOWHERE: Span = Span { file: FIRST_FILE, start: 0, end: 0 };

/// The functions that nothing of the user's calls.
#[derive(Default)]
struct Roots<'a> {
    inits: Vec<(Span, FunctionId)>,
    test_main: Option<FunctionId>,
    entries: Vec<(&'a ast::Function<'a>, FunctionId, EntryKind)>,
}

/// What is not modelled is met again where it is used.
fn unless_unsupported<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Fault::Unsupported(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn link(mut self, Subject { is_first_only, is_strict, .. }: Subject<'_>) -> Result<Program> {
        let package_clause = self.files[&FIRST_FILE].parsed.tree.package.span;
        let filter = self.options.filter();
        let filter = filter
            .map_err(|error| Fault::invalid(package_clause, format!("--run is no regular expression: {error}")))?;
        let mut roots = Roots::default();
        for package in self.package_order.clone() {
            for file in self.packages[package].files.clone() {
                self.declarations(package, file.tree)?;
                self.functions_of(file.tree, &mut roots)?;
            }
        }
        let has_test_files = self.loader.sources.iter().any(|source| source.name.ends_with("_test.go"));
        roots.entries.retain(|(function, _, kind)| {
            let ast::Name { text: name, span } = function.name;
            let is_in_test_file = self.loader.sources[span.file].name.ends_with("_test.go");
            (*kind == EntryKind::Main || is_in_test_file || !has_test_files && *kind == EntryKind::Test)
                && (!is_first_only || span.file == FIRST_FILE)
                && self.options.selects(name, &filter)
        });
        roots.entries.sort_by_key(|(.., kind)| *kind == EntryKind::Example);

        let Meaning::Type(runtime_error) = self.prelude("runtimeError")? else { unreachable!("it is a type") };
        self.make_dynamic(runtime_error);
        let crash = self.prelude_id("crash")?;
        let linger = self.prelude_id("linger")?;
        let suite = self.suite(&roots)?;
        let has_tests = roots.entries.iter().any(|(.., kind)| *kind != EntryKind::Main);
        let run_tests = has_tests.then(|| self.library_function("testing", "start")).transpose()?;
        self.compile_pending()?;
        if is_strict {
            self.check_usage()?;
        }
        if roots.entries.is_empty() {
            let wanted = match (&self.options.entry, &self.options.run) {
                (Some(name), _) => format!("`{name}`"),
                (None, Some(pattern)) => format!("that matches `{pattern}`"),
                (None, None) => "`main` or `Test...`".to_owned(),
            };
            return Err(Fault::invalid(package_clause, format!("there is no function {wanted} to start from")));
        }
        let start = self.start_function(&roots, suite, run_tests)?;
        let entries = roots.entries.iter().map(|&(declaration, function, kind)| Entry {
            name: declaration.name.text.to_owned(),
            span: declaration.name.span,
            function,
            kind,
            greatest_bound: self.greatest_bound(function),
        });
        let entries = entries.collect();
        let text =
            self.types.intern(Type::Function(Signature { results: vec![TypeId::STRING], ..Signature::default() }));
        let describers =
            ["Error", "String"].map(|name| self.method_id(Method { name: name.to_owned(), signature: text }));
        let is_formatter = |method: &Method| {
            method.name == "Format"
                && matches!(&self.types[method.signature], Type::Function(signature)
                    if signature.parameters.len() == 2 && signature.results.is_empty())
        };
        let formatters = self.method_ids.iter().filter(|(method, _)| is_formatter(method)).map(|(_, id)| *id).collect();
        let mut strings = vec![Vec::new(); self.strings.len()];
        self.strings.into_iter().for_each(|(bytes, index)| strings[index] = bytes);
        let Self { functions, types, sites, refusals, methods, interfaces, global_words, observes_locks, .. } = self;
        let uses = |is_wanted: fn(Builtin) -> bool| {
            let mut code = functions.iter().flat_map(|function| &function.code);
            code.any(|op| matches!(*op, Op::Call { callee: Callee::Builtin(builtin, _), .. } if is_wanted(builtin)))
        };
        Ok(Program {
            may_exit: uses(|builtin| builtin == Builtin::Exit),
            has_timers: uses(|builtin| {
                matches!(builtin, Builtin::Clock(ClockBuiltin::NewTimer | ClockBuiltin::Alarm | ClockBuiltin::Settle))
            }),
            counts_goroutines: uses(|builtin| builtin == Builtin::CountGoroutines),
            has_buffered_timers: self.loader.version() < FIRST_VERSION_WITH_UNBUFFERED_TIMERS,
            durations: self.durations.into_iter().collect(),
            functions,
            types,
            strings,
            sites,
            methods,
            interfaces,
            describers,
            formatters,
            global_words,
            start,
            entries,
            suite,
            filter,
            refusals,
            linger,
            crash,
            runtime_error,
            observes_locks,
        })
    }

    fn prelude_id(&mut self, name: &'static str) -> Result<FunctionId> {
        let Callee::Static(id) = self.prelude_function(name)?.callee else { unreachable!("`{name}` has a body") };
        Ok(id)
    }

    /// Every variable is initialised. Types and constants are resolved to find the faults of the checked package.
    fn declarations(&mut self, package: usize, file: &'a ast::File<'a>) -> Result<()> {
        for declaration in &file.declarations {
            let names = match declaration {
                Declaration::Variables(line) => {
                    self.at_top_level(line.names[0].span, Instance::PLAIN, |compiler| compiler.globals(line))?;
                    line.names.clone()
                }
                _ if self.packages[package].origin != Origin::Checked => continue,
                Declaration::Type(declaration) => vec![declaration.name],
                Declaration::Constants(group) => constants(group).into_iter().map(|(name, ..)| name).collect(),
            };
            for name in names {
                unless_unsupported(self.member(package, name))?;
            }
        }
        Ok(())
    }

    fn functions_of(&mut self, file: &'a ast::File<'a>, roots: &mut Roots<'a>) -> Result<()> {
        let is_checked = self.origin_of(file.package.span.file) == Origin::Checked;
        for function in file.functions.iter().filter(|function| !is_generic(function)) {
            let name = function.name;
            if !is_checked && (name.text != "init" || function.receiver.is_some()) {
                continue;
            }
            let target = self.declared_target(Declared::plain(function))?;
            let (Callee::Static(id), None) = (target.callee, &function.receiver) else { continue };
            let signature = self.signature_of(target.signature, name.span)?;
            if name.text == "init" && signature == Signature::default() {
                roots.inits.push((name.span, id));
            } else if name.text == "TestMain" && self.takes_only(&signature, "*testing.M") {
                roots.test_main = Some(id);
            } else if let Some(kind) = self.entry_kind(function, &signature) {
                roots.entries.push((function, id, kind));
            }
        }
        Ok(())
    }

    fn compile_pending(&mut self) -> Result<()> {
        let mut compiled = 0;
        loop {
            if let Some(&(id, declared)) = self.queue.get(compiled) {
                compiled += 1;
                self.declared_function(id, declared)?;
            } else if let Some(ty) = self.untabled_types.pop() {
                self.build_method_table(ty)?;
            } else if let Some(demand) = self.instances.demands.pop() {
                self.meet(demand)?;
            } else {
                return Ok(());
            }
        }
    }

    fn function_word(&mut self, function: Option<FunctionId>) -> Registers {
        Registers::one(self.integer(function.map_or(0, |function| function.index() as i64 + 1)))
    }

    fn string_word(&mut self, text: &str) -> Registers {
        let word = self.word(&Constant::String(text.into()));
        Registers::one(self.integer(word))
    }

    fn if_selected(&mut self, entry: usize, compile: impl FnOnce(&mut Self) -> Result<Registers>) -> Result<()> {
        self.transient(|compiler| {
            let entry = Registers::one(compiler.integer(entry as i64));
            let callee = Callee::Builtin(Builtin::Test(TestBuiltin::IsSelected), TypeId::INT);
            let is_selected = compiler.invoke(callee, &[entry], 1)?;
            let end = compiler.label();
            compiler.jump_unless(is_selected.start, end);
            compile(compiler)?;
            compiler.place(end);
            Ok(())
        })
    }

    /// A function that takes the parent of all tests, and runs those that are selected.
    fn suite(&mut self, roots: &Roots<'a>) -> Result<FunctionId> {
        self.adapter("go test".to_owned(), NOWHERE, |compiler| {
            let parent = compiler.registers(1)?;
            let tests = roots.entries.iter().enumerate().filter(|(_, (.., kind))| *kind != EntryKind::Main);
            for (index, &(declaration, function, kind)) in tests {
                compiler.if_selected(index, |compiler| {
                    let function = compiler.function_word(Some(function));
                    let text = compiler.files[&declaration.span.file].parsed.text;
                    let (runner, arguments) =
                        match expected_output(declaration, text).filter(|_| kind != EntryKind::Test) {
                            Some(output) => {
                                let is_unordered = Registers::one(compiler.integer(output.is_unordered.into()));
                                ("runExample", [function, compiler.string_word(&output.text), is_unordered])
                            }
                            None => ("runTest", [parent, compiler.string_word(declaration.name.text), function]),
                        };
                    let runner = compiler.library_function("testing", runner)?;
                    compiler.invoke(runner, &arguments, 0)
                })?;
            }
            Ok(Registers::default())
        })
    }

    fn start_function(
        &mut self,
        roots: &Roots<'a>,
        suite: FunctionId,
        run_tests: Option<Callee>,
    ) -> Result<FunctionId> {
        let order = self.initialisation_order(&roots.inits);
        self.adapter("start".to_owned(), NOWHERE, |compiler| {
            for id in order {
                compiler.invoke(Callee::Static(id), &[], 0)?;
            }
            if let Some(index) = roots.entries.iter().position(|(.., kind)| *kind == EntryKind::Main) {
                compiler.if_selected(index, |compiler| {
                    let nothing = compiler.invoke(Callee::Static(roots.entries[index].1), &[], 0)?;
                    compiler.emit(Op::Return(nothing));
                    Ok(nothing)
                })?;
            }
            if let Some(run_tests) = run_tests {
                let arguments = [compiler.function_word(Some(suite)), compiler.function_word(roots.test_main)];
                compiler.invoke(run_tests, &arguments, 0)?;
            }
            Ok(Registers::default())
        })
    }
}
