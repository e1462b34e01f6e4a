//! Package-level variables.
//!
//! The toolchain's are mostly large tables that a run never reads, and that would be part of every state. So each lies
//! behind a pointer, and is initialised only once a run has been found to use it.

use std::rc::Rc;

use super::Lowerer;
use super::operand::{Operand, Place};
use crate::compile::tree::{Global, InitialiserId, Item};
use crate::fault::Result;
use crate::load::Origin;
use crate::program::{Builtin, Callee, FunctionId, Op, Registers, Source, TypeId};

/// Where the variables of one initialiser are.
#[derive(Clone)]
pub(super) struct Layout {
    /// `None` if it has nothing to do.
    pub initialiser: Option<FunctionId>,
    /// The type and the offset of each. There are none if they are too large.
    variables: Rc<[(TypeId, u32)]>,
    is_on_demand: bool,
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, id: InitialiserId) -> Result<Layout> {
        if !self.layouts.contains_key(&id) {
            let layout = self.new_layout(id)?;
            self.layouts.insert(id, layout);
        }
        Ok(self.layouts[&id].clone())
    }

    fn new_layout(&mut self, id: InitialiserId) -> Result<Layout> {
        let checked = self.checker.initialiser(id)?;
        let function = &checked.body.function;
        let is_on_demand = self.checker.origin_of(function.span.file) == Origin::Toolchain;
        let mut variables = Vec::new();
        let mut end = self.global_words;
        for &ty in checked.types.iter().flatten() {
            variables.push((ty, end));
            end = end.saturating_add(if is_on_demand { 1 } else { self.words(ty) });
        }
        let has_work = is_on_demand || !function.statements.is_empty();
        let initialiser = has_work.then(|| self.enqueue(Item::Initialiser(id), Vec::new(), function.span));
        match self.within_size(end) {
            Ok(end) => self.global_words = end,
            Err(_) => variables.clear(),
        }
        Ok(Layout { initialiser, variables: variables.into(), is_on_demand })
    }

    #[inline(never)]
    pub(super) fn global(&mut self, global: Global) -> Result<Operand> {
        let layout = self.layout(global.initialiser)?;
        let (ty, offset) = *layout.variables.get(global.index).ok_or_else(|| self.too_large())?;
        let pointer = self.register();
        self.emit(Op::Globals { to: pointer });
        let Some(initialiser) = layout.initialiser.filter(|_| layout.is_on_demand) else {
            return Ok(Operand { ty, place: Place::Memory { pointer, offset, expression: None } });
        };
        self.call_with_source(Builtin::Demand, initialiser)?;
        self.emit(Op::Load { to: Registers::one(pointer), pointer, offset });
        Ok(Operand::memory(ty, pointer))
    }

    fn call_with_source(&mut self, builtin: Builtin, initialiser: FunctionId) -> Result<Registers> {
        let source = Registers::one(self.integer(Source::variable(initialiser).0.into()));
        self.invoke(Callee::Builtin(builtin, TypeId::INT), &[source], 1)
    }

    pub(super) fn initialiser(&mut self, function: FunctionId, id: InitialiserId) -> Result<()> {
        let layout = self.layout(id)?;
        let body = Rc::clone(&self.checker.initialiser(id)?.body);
        self.item(function, "init".to_owned(), body.function.span, |lowerer| {
            lowerer.enter_body(&body);
            let end = lowerer.label();
            if layout.is_on_demand {
                let is_demanded = lowerer.call_with_source(Builtin::IsDemanded, function)?;
                lowerer.jump_unless(is_demanded.start, end);
                let pointer = lowerer.register();
                lowerer.emit(Op::Globals { to: pointer });
                for &(ty, offset) in layout.variables.iter() {
                    let from = Registers::one(lowerer.allocate(lowerer.words(ty))?);
                    lowerer.emit(Op::Store { pointer, offset, from });
                }
            }
            lowerer.block(&body.function.statements)?;
            lowerer.place(end);
            lowerer.emit(Op::Return(Registers::default()));
            Ok(())
        })
    }
}
