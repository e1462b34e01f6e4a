//! The tree to [`Code`]. Each thread gets its own copy of every function that it calls, and each copy its own locals,
//! so that a thread's whole control state is one number.

mod call;
mod expression;
mod library;
mod statement;
mod storage;
mod synchronisation;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use crate::arrangement::Arrangement;
use crate::code::{Action, Choice, Code, Expr, ObjectId, Op, Site, SiteId, SlotId, TEXT, Thread};
use crate::syntax::FILE;
use crate::syntax::ast::{Function, StatementId, Type, Unit, VariableId};
use smallscope_c::integer::Int;

type Lowered<T> = Result<T, Diagnostic>;

const MOST_OPS: usize = 400_000;
/// Of statements inside each other, through calls.
const MOST_DEPTH: usize = 14_000;

/// How much code to make for what cannot be counted beforehand. A search that needs more says so.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    /// Calls of one function that can be open at once.
    pub recursion: usize,
    /// Threads that a statement in a loop can start; one if absent.
    pub starts: BTreeMap<StatementId, usize>,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { recursion: 2, starts: BTreeMap::new() }
    }
}

/// How statements are to be understood.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// Each access to shared memory is a step.
    pub is_fine: bool,
    /// A wait on a condition variable may end with no signal.
    pub wakes_spuriously: bool,
}

/// A typed expression. That of a struct is its address.
#[derive(Clone)]
struct Value {
    expr: Expr,
    ty: Type,
}

impl Value {
    fn int(expr: Expr) -> Self {
        Self { expr, ty: Type::INT }
    }
}

#[derive(Clone)]
enum Binding {
    Object(ObjectId),
    /// A parameter that keeps a value known at the call.
    Constant(Expr),
}

/// Jumps that wait for their target, and the site that they do not leave.
struct Exit {
    site: Option<SiteId>,
    jumps: Vec<usize>,
}

/// One inlined call.
struct Frame<'u> {
    function: &'u Function,
    bindings: FxHashMap<VariableId, Binding>,
    /// Its variables that a pointer may outlive.
    exposed: Vec<ObjectId>,
    result: Option<SlotId>,
    returns: Exit,
    breaks: Vec<Exit>,
    continues: Vec<Exit>,
    /// For each open `switch`, its labels so far and where they are.
    cases: Vec<Vec<(Option<i64>, usize)>>,
}

/// A thread whose start has been lowered, but not yet its body.
struct Birth<'u> {
    function: &'u Function,
    arguments: Vec<Expr>,
}

struct Lowerer<'u> {
    unit: &'u Unit,
    arrangement: &'u Arrangement,
    bounds: &'u Bounds,
    reading: &'u Reading,
    code: Code,
    functions: FxHashMap<&'u str, usize>,
    /// The functions that are named other than in a call.
    pointed_functions: Vec<usize>,
    statics: FxHashMap<VariableId, ObjectId>,
    births: Vec<Birth<'u>>,
    /// For a condition variable, the address of the mutex that its waiters use.
    partners: FxHashMap<SlotId, SlotId>,
    /// The rest is about the thread being lowered.
    ops: Vec<Op>,
    thread_exits: Vec<usize>,
    frames: Vec<Frame<'u>>,
    site: Option<SiteId>,
    span: Span,
    acquires: bool,
    depth: usize,
    open_loops: usize,
    open_sections: usize,
    /// Whether the next operation belongs to a statement that has already begun its step.
    in_step: bool,
}

pub(crate) fn lower(unit: &Unit, arrangement: &Arrangement, bounds: &Bounds, reading: &Reading) -> Lowered<Code> {
    let mut lowerer = Lowerer {
        unit,
        arrangement,
        bounds,
        reading,
        code: Code::default(),
        functions: unit.functions.iter().enumerate().map(|(index, function)| (&*function.name, index)).collect(),
        pointed_functions: Vec::new(),
        statics: FxHashMap::default(),
        births: Vec::new(),
        partners: FxHashMap::default(),
        ops: Vec::new(),
        thread_exits: Vec::new(),
        frames: Vec::new(),
        site: None,
        span: Span::new(FILE, 0..0),
        acquires: false,
        depth: 0,
        open_loops: 0,
        open_sections: 0,
        in_step: false,
    };
    lowerer.find_pointed_functions();
    lowerer.define_statics()?;
    lowerer.refuse_unreadable("main")?;
    let main = lowerer.function_named("main").ok_or_else(|| {
        Diagnostic::new(Span::new(FILE, 0..0), "there is no `main`").with_help("`main` starts the threads")
    })?;
    let arguments = [1, TEXT, TEXT].into_iter().map(Expr::Const).take(main.parameters.len()).collect();
    lowerer.births.push(Birth { function: main, arguments });
    while lowerer.code.threads.len() < lowerer.births.len() {
        lowerer.thread()?;
    }
    number_namesakes(&mut lowerer.code.threads);
    Ok(lowerer.code)
}

fn number_namesakes(threads: &mut [Thread]) {
    let names: Vec<String> = threads.iter().map(|thread| thread.name.clone()).collect();
    for (index, thread) in threads.iter_mut().enumerate() {
        let count = |names: &[String]| names.iter().filter(|name| **name == thread.name).count();
        if count(&names) > 1 {
            thread.name = format!("{}#{}", thread.name, count(&names[..=index]));
        }
    }
}

impl<'u> Lowerer<'u> {
    fn thread(&mut self) -> Lowered<()> {
        let number = self.current_thread();
        let function = self.births[number].function;
        let mut arguments = self.births[number].arguments.clone();
        self.span = function.span;
        self.within(function.body, |lowerer| {
            lowerer.emit(Action::Unborn);
            lowerer.in_step = false;
            if let (0, [argc, ..]) = (number, &mut arguments[..]) {
                *argc = lowerer.choose(Choice::From(1), Int::INT).expr;
            }
            lowerer.inline(function, arguments)?;
            lowerer.finish_thread();
            Ok(())
        })?;
        let only_watches = function.name.contains("deadlock");
        let ops = std::mem::take(&mut self.ops);
        self.code.threads.push(Thread { name: function.name.clone(), only_watches, ops });
        Ok(())
    }

    fn current_thread(&self) -> usize {
        self.code.threads.len()
    }

    fn function_named(&self, name: &str) -> Option<&'u Function> {
        self.functions.get(name).map(|&index| &self.unit.functions[index])
    }

    fn refuse_unreadable(&self, function: &str) -> Lowered<()> {
        self.unit.unreadable.get(function).map_or(Ok(()), |fault| Err(fault.clone()))
    }

    fn frame(&mut self) -> &mut Frame<'u> {
        self.frames.last_mut().expect("statements are lowered inside a function")
    }

    fn emit(&mut self, action: Action) -> usize {
        let continues = self.open_sections > 0 || (self.in_step && !self.reading.is_fine);
        let site = self.site.unwrap_or(SiteId::from_index(0));
        self.ops.push(Op { action, site, span: self.span, continues, acquires: self.acquires });
        self.in_step = true;
        self.ops.len() - 1
    }

    /// Points a jump at the next operation.
    fn land(&mut self, jump: usize) {
        let here = self.ops.len();
        if let Action::Jump(target) | Action::Unless(_, target) = &mut self.ops[jump].action {
            *target = here;
        }
    }

    /// A jump that no step has to stop for.
    fn jump(&mut self, target: usize) -> usize {
        self.in_step = false;
        self.emit(Action::Jump(target))
    }

    fn atomically<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.emit(Action::Pass);
        self.open_sections += 1;
        let lowered = lower(self);
        self.open_sections -= 1;
        lowered
    }

    /// One indivisible step that takes a mutex or the like.
    fn acquiring<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.acquires = true;
        let lowered = self.atomically(lower);
        self.acquires = false;
        lowered
    }

    /// Makes the operations of `lower` those of a new site.
    fn within(&mut self, statement: StatementId, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let size = self.code.sites.len() + self.ops.len() + self.code.threads.iter().map(Thread::end).sum::<usize>();
        if size > MOST_OPS || self.depth > MOST_DEPTH {
            let message = format!("with its calls inlined, the program passes the limit of {MOST_OPS} operations");
            return Err(Diagnostic::new(self.unit[statement].span, message));
        }
        let parent = self.site;
        let span = self.span;
        self.site = Some(SiteId::from_index(self.code.sites.len()));
        self.code.sites.push(Site { statement, parent, is_barrier: false, is_divisible_only: false });
        self.depth += 1;
        lower(self)?;
        (self.site, self.span, self.depth) = (parent, span, self.depth - 1);
        Ok(())
    }

    /// Marks the open sites inside `outer`.
    fn mark_sites(&mut self, outer: Option<SiteId>, mark: impl Fn(&mut Site)) {
        let mut next = self.site;
        while let Some(site) = next.filter(|&site| Some(site) != outer) {
            mark(&mut self.code.sites[site.index()]);
            next = self.code[site].parent;
        }
    }
}
