//! The whole program: the function that a run starts in, and all that it reaches.

use super::Lowerer;
use super::builder::NOWHERE;
use crate::compile::check::{Checker, Root, Roots};
use crate::compile::tree::{DeclaredId, Item};
use crate::fault::{Fault, Result};
use crate::load::library;
use crate::program::{
    Builtin, Callee, ClockBuiltin, Entry, EntryKind, FunctionId, MemberName, Method, Op, Program, Registers, Signature,
    TestBuiltin, Type, TypeId,
};

const FIRST_VERSION_WITH_UNBUFFERED_TIMERS: u32 = 23;

pub(in crate::compile) fn lower(checker: Checker<'_>, roots: Roots) -> Result<Program> {
    let mut lowerer = Lowerer::new(checker);
    let text = lowerer
        .checker
        .types
        .intern(Type::Function(Signature { results: vec![TypeId::STRING], ..Signature::default() }));
    let describer = |name: &str| Method { name: MemberName { text: name.to_owned(), package: None }, signature: text };
    let describers = ["Error", "String"].map(|name| lowerer.method_id(describer(name)));
    let runtime_error = lowerer.checker.runtime_error(NOWHERE)?;
    lowerer.make_dynamic(runtime_error);
    let crash = lowerer.library_id(library::BUILTIN, "crash")?;
    let linger = lowerer.library_id(library::BUILTIN, "linger")?;
    let suite = lowerer.suite(&roots)?;
    let run = lowerer.run_function(&roots, suite)?;
    lowerer.lower_all(&roots)?;
    let start = lowerer.start_function(&roots, run)?;
    let entries = roots.entries.iter().map(|root| lowerer.entry(root)).collect::<Result<_>>()?;

    let Lowerer { checker, functions, sites, refusals, tables, durations, global_words, observes_locks, .. } = lowerer;
    let mut strings = vec![Vec::new(); lowerer.strings.len()];
    lowerer.strings.into_iter().for_each(|(bytes, index)| strings[index] = bytes.to_vec());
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
        has_buffered_timers: checker.loader.version() < FIRST_VERSION_WITH_UNBUFFERED_TIMERS,
        durations: durations.into_iter().collect(),
        functions,
        types: checker.types,
        strings,
        sites,
        methods: tables.methods,
        interfaces: tables.interfaces,
        describers,
        formatters: tables.formatters,
        global_words,
        start,
        entries,
        suite,
        filter: roots.filter,
        refusals,
        linger,
        crash,
        runtime_error,
        observes_locks,
    })
}

impl Lowerer<'_> {
    fn library_id(&mut self, path: &str, name: &str) -> Result<FunctionId> {
        let declared = self.checker.library_function(path, name, NOWHERE)?;
        self.function_id(declared, Vec::new())
    }

    fn entry(&mut self, root: &Root) -> Result<Entry> {
        Ok(Entry {
            name: root.name.clone(),
            span: root.span,
            function: self.function_id(root.function, Vec::new())?,
            kind: root.kind,
            greatest_bound: self.checker.greatest_bound(root.function),
        })
    }

    /// The function that initialises an item, if there is anything to do.
    fn initialising(&mut self, item: Item) -> Result<Option<FunctionId>> {
        match item {
            Item::Function(declared) => self.function_id(declared, Vec::new()).map(Some),
            Item::Initialiser(id) => match self.layout(id) {
                Err(Fault::Unsupported(_)) => Ok(None),
                layout => Ok(layout?.initialiser),
            },
        }
    }

    fn lower_all(&mut self, roots: &Roots) -> Result<()> {
        for &item in &roots.initialisation {
            self.initialising(item)?;
        }
        for &declared in &roots.unselected {
            self.function_id(declared, Vec::new())?;
        }
        loop {
            match self.queue.pop_front() {
                Some((id, Item::Function(declared), arguments)) => self.declared_function(id, declared, arguments)?,
                Some((id, Item::Initialiser(initialiser), _)) => self.initialiser(id, initialiser)?,
                None if self.extend_tables()? => {}
                None => return Ok(()),
            }
        }
    }

    fn function_word(&mut self, function: Option<DeclaredId>) -> Result<Registers> {
        let id = function.map(|declared| self.function_id(declared, Vec::new())).transpose()?;
        Ok(Registers::one(self.integer(id.map_or(0, |id| id.index() as i64 + 1))))
    }

    fn string_word(&mut self, text: &str) -> Registers {
        let index = self.string_index(&text.as_bytes().into());
        Registers::one(self.integer(index))
    }

    fn if_selected(&mut self, entry: usize, lower: impl FnOnce(&mut Self) -> Result<Registers>) -> Result<()> {
        self.transient(|lowerer| {
            let entry = Registers::one(lowerer.integer(entry as i64));
            let callee = Callee::Builtin(Builtin::Test(TestBuiltin::IsSelected), TypeId::INT);
            let is_selected = lowerer.invoke(callee, &[entry], 1)?;
            let end = lowerer.label();
            lowerer.jump_unless(is_selected.start, end);
            lower(lowerer)?;
            lowerer.place(end);
            Ok(())
        })
    }

    /// A function that takes the parent of all tests, and runs those that are selected.
    fn suite(&mut self, roots: &Roots) -> Result<FunctionId> {
        self.adapter("go test".to_owned(), NOWHERE, |lowerer| {
            let parent = lowerer.registers(1)?;
            for (index, root) in roots.entries.iter().enumerate().filter(|(_, root)| root.kind != EntryKind::Main) {
                lowerer.if_selected(index, |lowerer| {
                    let function = lowerer.function_word(Some(root.function))?;
                    let (runner, arguments) = match &root.output {
                        Some(output) => {
                            let is_unordered = Registers::one(lowerer.integer(output.is_unordered.into()));
                            ("runExample", [function, lowerer.string_word(&output.text), is_unordered])
                        }
                        None => ("runTest", [parent, lowerer.string_word(&root.name), function]),
                    };
                    let runner = lowerer.library_function("testing", runner)?;
                    lowerer.invoke(runner, &arguments, 0)
                })?;
            }
            Ok(Registers::default())
        })
    }

    /// A function that calls `main` if that is selected, and else runs the tests.
    fn run_function(&mut self, roots: &Roots, suite: FunctionId) -> Result<FunctionId> {
        self.adapter("start".to_owned(), NOWHERE, |lowerer| {
            if let Some(index) = roots.entries.iter().position(|root| root.kind == EntryKind::Main) {
                lowerer.if_selected(index, |lowerer| {
                    let main = lowerer.function_id(roots.entries[index].function, Vec::new())?;
                    let nothing = lowerer.invoke(Callee::Static(main), &[], 0)?;
                    lowerer.emit(Op::Return(nothing));
                    Ok(nothing)
                })?;
            }
            if roots.entries.iter().any(|root| root.kind != EntryKind::Main) {
                let run_tests = lowerer.library_function("testing", "start")?;
                let arguments = [
                    Registers::one(lowerer.integer(suite.index() as i64 + 1)),
                    lowerer.function_word(roots.test_main)?,
                ];
                lowerer.invoke(run_tests, &arguments, 0)?;
            }
            Ok(Registers::default())
        })
    }

    /// A function that initialises the user's packages and what they use of the library, and then calls `run`.
    fn start_function(&mut self, roots: &Roots, run: FunctionId) -> Result<FunctionId> {
        let functions = roots.initialisation.iter().copied().filter(|item| matches!(item, Item::Function(_)));
        let items: Vec<Item> = self.layouts.keys().copied().map(Item::Initialiser).chain(functions).collect();
        let order = self.checker.initialisation_order(&items)?;
        self.adapter("start".to_owned(), NOWHERE, |lowerer| {
            for item in order {
                if let Some(function) = lowerer.initialising(item)? {
                    lowerer.invoke(Callee::Static(function), &[], 0)?;
                }
            }
            lowerer.invoke(Callee::Static(run), &[], 0)
        })
    }
}
