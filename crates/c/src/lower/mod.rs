//! The tree to code. Only what `main` can reach is lowered.

mod call;
mod expression;
mod place;
mod relevance;
mod statement;
mod statics;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, Span};

use crate::code::{Action, Code, Intrinsic, Op, Operand, Register, Routine};
use crate::pointer;
use crate::preprocess::FILE;
use crate::syntax::LIBRARY;
use crate::syntax::ast::{ExprKind, FunctionId, LabelId, Statement, StatementId, Unit, VariableId};

/// The ops of a function times its registers.
const MOST_CELLS: usize = 1 << 30;

struct Lowerer<'u> {
    unit: &'u Unit,
    code: Code,
    routines: FxHashMap<FunctionId, u32>,
    statics: FxHashMap<VariableId, u32>,
    /// The statics that are used other than by loads and stores that name them.
    exposed: FxHashSet<u32>,
    frame: Frame,
    span: Span,
}

/// The function being lowered.
#[derive(Default)]
struct Frame {
    routine: Routine,
    /// For a variable in memory, its holder.
    registers: FxHashMap<VariableId, Register>,
    /// For each variable that may be read before it is set, the register that tells.
    flags: FxHashMap<VariableId, Register>,
    temporaries: Vec<Register>,
    spare: Vec<Register>,
    /// The open blocks, each with the holders of its locals.
    scopes: Vec<(StatementId, Vec<Register>)>,
    exits: Vec<statement::Exits>,
    /// Where each jump target is.
    targets: Vec<u32>,
    labels: FxHashMap<LabelId, u32>,
    /// How many ways out of all loops have been lowered.
    departures: usize,
    rest: Option<Register>,
    has_jumps: bool,
    is_main: bool,
    is_indivisible: bool,
}

/// `arguments` are those after the program's name, if they are known.
pub(crate) fn lower(unit: &Unit, arguments: Option<&[String]>) -> Result<Code, Diagnostic> {
    let main =
        unit.function_named("main").ok_or_else(|| Diagnostic::new(Span::new(FILE, 0..0), "there is no `main`"))?;
    let mut lowerer = Lowerer {
        unit,
        code: Code::default(),
        routines: FxHashMap::default(),
        statics: FxHashMap::default(),
        exposed: FxHashSet::default(),
        frame: Frame::default(),
        span: Span::new(LIBRARY, 0..0),
    };
    lowerer.process_start(main, arguments);
    lowerer.code.thread_start = lowerer.routine(unit.library_function("sys_run_thread"));
    let mut lowered = 1;
    let mut filled = 0;
    while lowered < lowerer.code.routines.len() || filled < lowerer.code.statics.len() {
        if let Some(function) = lowerer.code.routines.get(lowered).and_then(|routine| routine.function) {
            lowerer.function(function, function == main);
            if lowerer.frame.routine.ops.len().saturating_mul(lowerer.frame.routine.names.len()) > MOST_CELLS {
                return Err(Diagnostic::new(unit[function].span, "this function is too large"));
            }
            lowerer.finish(lowered);
            lowered += 1;
        } else {
            lowerer.fill_static(filled)?;
            filled += 1;
        }
    }
    let mut code = lowerer.code;
    if code.statics.len() > pointer::MOST_OBJECTS / 2 {
        let message = format!("there are more than {} globals and strings", pointer::MOST_OBJECTS / 2);
        return Err(Diagnostic::new(unit[main].span, message));
    }
    let own = unit.statements.iter().filter(|statement| statement.span.file != LIBRARY);
    code.has_atomics = own.flat_map(Statement::subexpressions).any(|expr| matches!(expr.kind, ExprKind::Atomic(..)));
    for (site, op) in (0..).zip(code.routines.iter_mut().flat_map(|routine| &mut routine.ops)) {
        op.site = site;
        code.sites += 1;
    }
    relevance::mark(&mut code, lowerer.exposed);
    Ok(code)
}

impl Lowerer<'_> {
    fn process_start(&mut self, main: FunctionId, arguments: Option<&[String]>) {
        self.code.routines.push(Routine::default());
        for (index, _) in self.unit.functions.iter().enumerate().filter(|(_, function)| function.is_constructor) {
            let callee = self.function_address(FunctionId::from_index(index));
            self.emit(Action::Call { to: None, callee, arguments: [].into() });
        }
        let count = Operand::Constant(arguments.map_or(0, |known| known.len() as i64 + 1));
        let arguments = [self.function_address(main), count, self.argument_vector(arguments)].into();
        let callee = self.function_address(self.unit.library_function("sys_run_main"));
        self.emit(Action::Call { to: None, callee, arguments });
        self.emit(Action::Return { value: None });
        self.finish(0);
    }

    fn routine(&mut self, function: FunctionId) -> u32 {
        let function = self.unit.resolved(function);
        *self.routines.entry(function).or_insert_with(|| {
            self.code.routines.push(Routine { function: Some(function), ..Routine::default() });
            self.code.routines.len() as u32 - 1
        })
    }

    fn function_address(&mut self, function: FunctionId) -> Operand {
        let routine = self.routine(function);
        self.code.routines[routine as usize].is_pointed_at = true;
        Operand::Constant(pointer::to_routine(routine))
    }

    fn finish(&mut self, index: usize) {
        let Frame { mut routine, targets, .. } = std::mem::take(&mut self.frame);
        for op in &mut routine.ops {
            if let Action::Jump { target } | Action::Unless { target, .. } = &mut op.action {
                *target = targets[*target as usize];
            }
        }
        let slot = &mut self.code.routines[index];
        *slot = Routine { function: slot.function, is_pointed_at: slot.is_pointed_at, ..routine };
    }

    fn emit(&mut self, action: Action) {
        self.frame.routine.ops.push(Op { action, span: self.span, site: 0, is_idle: false });
    }

    fn intrinsic(&mut self, which: Intrinsic, arguments: &[Operand]) -> Operand {
        self.code.tries_locks |= which == Intrinsic::TryLock;
        self.computed(|to| Action::Intrinsic { to, which, arguments: arguments.into() })
    }

    fn unmodelled(&mut self, what: &str) -> Operand {
        self.emit(Action::Unmodelled(what.into()));
        Operand::Constant(0)
    }

    fn register(&mut self, name: Option<VariableId>) -> Register {
        self.frame.routine.names.push(name);
        self.frame.routine.names.len() as Register - 1
    }

    /// It lasts to the end of its statement.
    fn temporary(&mut self) -> Register {
        let register = self.frame.spare.pop().unwrap_or_else(|| self.register(None));
        self.frame.temporaries.push(register);
        register
    }

    fn computed(&mut self, action: impl FnOnce(Register) -> Action) -> Operand {
        let to = self.temporary();
        self.emit(action(to));
        Operand::Register(to)
    }

    fn new_target(&mut self) -> u32 {
        self.frame.targets.push(0);
        self.frame.targets.len() as u32 - 1
    }

    fn land(&mut self, target: u32) {
        self.frame.targets[target as usize] = self.frame.routine.ops.len() as u32;
    }
}
