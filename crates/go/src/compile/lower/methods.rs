//! Methods, and the tables through which interfaces find them. A table has only the methods that some code asks an
//! interface for.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

use super::Lowerer;
use super::builder::NOWHERE;
use super::call::Target;
use super::operand::Operand;
use crate::compile::check::Selected;
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Callee, FunctionId, MemberName, Method, MethodId, Registers, Type, TypeId};

#[derive(Default)]
pub(super) struct MethodTables {
    pub methods: FxHashMap<(TypeId, MethodId), FunctionId>,
    pub interfaces: FxHashMap<TypeId, Vec<MethodId>>,
    pub formatters: Vec<MethodId>,
    ids: FxHashMap<Method, MethodId>,
    by_name: FxHashMap<MemberName, Namesakes>,
    /// Types that occur inside interface values, and those of them whose methods have not been listed.
    dynamic: FxHashSet<TypeId>,
    unlisted: Vec<TypeId>,
    /// Entries that may be missing.
    wanted: Vec<(TypeId, MemberName)>,
}

#[derive(Default)]
struct Namesakes {
    is_asked_for: bool,
    /// The dynamic types that may have a method of the name.
    types: Vec<TypeId>,
}

impl Lowerer<'_> {
    pub(super) fn method_id(&mut self, method: Method) -> MethodId {
        let tables = &mut self.tables;
        let next = MethodId::from_index(tables.ids.len());
        *tables.ids.entry(method).or_insert_with_key(|method| {
            let namesakes = tables.by_name.entry(method.name.clone()).or_default();
            namesakes.is_asked_for = true;
            tables.wanted.extend(namesakes.types.iter().map(|ty| (*ty, method.name.clone())));
            next
        })
    }

    pub(super) fn make_dynamic(&mut self, ty: TypeId) {
        if !self.types().is_interface(ty) && self.tables.dynamic.insert(ty) {
            self.tables.unlisted.push(ty);
        }
    }

    pub(super) fn allow_testing_against(&mut self, interface: TypeId) {
        let methods =
            self.types().interface_methods(interface).into_iter().map(|method| self.method_id(method)).collect();
        self.tables.interfaces.insert(interface, methods);
    }

    /// Takes one step towards complete tables. Tells whether there was one to take.
    pub(super) fn extend_tables(&mut self) -> Result<bool> {
        if let Some(ty) = self.tables.unlisted.pop() {
            self.list_methods(ty);
        } else if let Some((ty, name)) = self.tables.wanted.pop() {
            self.add_entry(ty, name)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn list_methods(&mut self, ty: TypeId) {
        // `fmt` calls the methods of a value's parts, too.
        let parts = match &self.types()[ty] {
            Type::Pointer(part) | Type::Slice(part) | Type::Array(_, part) => vec![*part],
            Type::Map(key, value) => vec![*key, *value],
            Type::Struct(fields) => {
                fields.iter().filter(|field| field.name.package.is_none()).map(|field| field.ty).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.make_dynamic(part));
        // `errors.As` tests a value against what a pointer points to.
        if let Type::Pointer(target) = self.types()[ty]
            && self.types().is_interface(target)
        {
            self.allow_testing_against(target);
        }
        for name in self.checker.member_names(ty, false) {
            let namesakes = self.tables.by_name.entry(name.clone()).or_default();
            namesakes.types.push(ty);
            if namesakes.is_asked_for || name.text == "Format" {
                self.tables.wanted.push((ty, name));
            }
        }
    }

    fn add_entry(&mut self, ty: TypeId, name: MemberName) -> Result<()> {
        let Some(signature) = self.checker.method_signature(ty, &name)? else { return Ok(()) };
        let method = Method { name, signature };
        let parts = self.signature_of(signature)?;
        if method.name.text == "Format" && (parts.parameters.len(), parts.results.len()) == (2, 0) {
            let id = self.method_id(method.clone());
            self.tables.formatters.extend((!self.tables.formatters.contains(&id)).then_some(id));
        }
        let Some(&id) = self.tables.ids.get(&method).filter(|id| !self.tables.methods.contains_key(&(ty, **id))) else {
            return Ok(());
        };
        let adapter =
            self.method_adapter(2, &method, NOWHERE, |lowerer, interface| lowerer.unwrap_interface(interface, ty));
        let adapter = match adapter {
            Err(Fault::Unsupported(refusal)) => self.adapter(method.name.text, NOWHERE, |lowerer| {
                lowerer.refuse(refusal);
                Ok(Registers::default())
            }),
            other => other,
        };
        self.tables.methods.insert((ty, id), adapter?);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn bound_method(&mut self, mut operand: Operand, name: &MemberName) -> Result<Target> {
        let selection = self.checker.select(operand.ty, name)?.ok_or_else(|| self.unfit(operand.ty))?;
        for index in selection.path {
            let whole = self.through_pointer(operand)?;
            operand = self.field(&whole, index)?;
        }
        let signature = selection.ty;
        let (callee, receiver) = match selection.selected {
            Selected::Field => return Err(self.unfit(operand.ty)),
            Selected::Abstract => (Callee::Method(self.method_id(Method { name: name.clone(), signature })), operand),
            Selected::Declared { function, type_arguments, takes_pointer } => {
                let receiver = match (takes_pointer, &self.types()[operand.ty]) {
                    (true, Type::Pointer(_)) => operand,
                    (true, _) => self.address(&operand)?,
                    (false, _) => self.through_pointer(operand)?,
                };
                (self.declared_callee(function, type_arguments, signature)?, receiver)
            }
        };
        self.observes_locks |=
            self.instance.origin != Origin::Model && matches!(&name.text[..], "TryLock" | "TryRLock");
        Ok(Target { receiver: Some(self.load(&receiver)?), ..Target::new(callee, signature) })
    }

    /// `T.Method`, whose type is `whole`.
    #[inline(never)]
    pub(super) fn method_expression(
        &mut self,
        ty: TypeId,
        name: &MemberName,
        whole: TypeId,
        span: Span,
    ) -> Result<Target> {
        let signature = self.checker.method_signature(ty, name)?.ok_or_else(|| self.unfit(ty))?;
        let method = Method { name: name.clone(), signature };
        let span = Span { end: span.start, ..span };
        let adapter =
            self.method_adapter(self.words(ty), &method, span, |_, receiver| Operand::temporary(ty, receiver.start))?;
        Ok(Target::new(Callee::Static(adapter), whole))
    }

    /// A function that makes a receiver of its first `words`, and calls a method of it with the rest.
    fn method_adapter(
        &mut self,
        words: u32,
        method: &Method,
        span: Span,
        receiver: impl Fn(&Self, Registers) -> Operand,
    ) -> Result<FunctionId> {
        let signature = self.signature_of(method.signature)?;
        self.adapter(method.name.text.clone(), span, |lowerer| {
            let first = lowerer.registers(words)?;
            let arguments = lowerer.registers(lowerer.types().total_words(&signature.parameters))?;
            let target = lowerer.bound_method(receiver(lowerer, first), &method.name)?;
            let arguments = [target.receiver.unwrap_or_default(), arguments];
            lowerer.invoke(target.callee, &arguments, lowerer.types().total_words(&signature.results))
        })
    }
}
