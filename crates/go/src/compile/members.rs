//! Fields and methods, promoted ones included, and the method tables of the types that interfaces hold.

use rustc_hash::FxHashSet;
use smallscope_core::{Diagnostic, Span};

use super::call::Target;
use super::generics::Instance;
use super::names::{Declared, Meaning, is_exported};
use super::operand::Operand;
use super::{BUILTIN, Compiler};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Callee, FunctionId, Method, MethodId, Registers, Type, TypeId};
use crate::syntax::ast::Name;

#[derive(Clone)]
struct Member<'a> {
    name: String,
    /// The fields that lead to it, each by its offset and type; its own too if it is a field.
    path: Vec<(u32, TypeId)>,
    /// Whether a pointer is followed on the way.
    is_indirect: bool,
    kind: MemberKind<'a>,
}

#[derive(Clone)]
enum MemberKind<'a> {
    Field,
    Declared(Declared<'a>),
    Abstract(Method),
}

impl<'a> Compiler<'a> {
    /// The members with a wanted name, the shallowest first.
    fn members(&self, ty: TypeId, is_wanted: impl Fn(&str) -> bool) -> Vec<Member<'a>> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut owners = std::collections::VecDeque::from([(ty, Vec::new(), false)]);
        while let Some((mut owner, path, mut is_indirect)) = owners.pop_front() {
            if let Type::Pointer(target) = self.types[owner] {
                owner = target;
                is_indirect = true;
            }
            if !seen.insert(owner) {
                continue;
            }
            let mut add = |name: &str, package: Option<usize>, last: Option<(u32, TypeId)>, kind| {
                if is_wanted(name) && package.is_none_or(|package| self.sees_inside(package)) {
                    let path = path.iter().copied().chain(last).collect();
                    found.push(Member { name: name.to_owned(), path, is_indirect, kind });
                }
            };
            for declared in self.declared_methods.get(&owner).into_iter().flatten() {
                let name = declared.function.name.text;
                let package = (!is_exported(name)).then(|| self.files[&declared.function.span.file].package);
                add(name, package, None, MemberKind::Declared(*declared));
            }
            for method in self.types.interface_methods(owner) {
                add(&method.name.clone(), None, None, MemberKind::Abstract(method));
            }
            let Type::Struct(fields) = &self.types[owner] else { continue };
            let mut offset = 0_u32;
            for field in fields {
                add(&field.name, field.package, Some((offset, field.ty)), MemberKind::Field);
                if field.is_embedded {
                    owners.push_back((field.ty, [&path[..], &[(offset, field.ty)]].concat(), is_indirect));
                }
                offset = offset.saturating_add(self.types.words(field.ty));
            }
        }
        found
    }

    /// Whether the unexported members of a package's types are in reach. Method tables are built in the builtin
    /// package.
    fn sees_inside(&self, package: usize) -> bool {
        let is_model = self.packages[package].origin == Origin::Model;
        match self.package() {
            own if own == package => true,
            BUILTIN => !is_model,
            _ => is_model && self.origin() == Origin::Model,
        }
    }

    /// The member of that name, unless two are equally shallow.
    fn find_member(&self, ty: TypeId, name: &str) -> Option<Member<'a>> {
        let depth = |member: &Member| member.path.len() + usize::from(!matches!(member.kind, MemberKind::Field));
        let mut candidates = self.members(ty, |other| other == name).into_iter();
        let first = candidates.next()?;
        candidates.next().is_none_or(|second| depth(&second) > depth(&first)).then_some(first)
    }

    pub(super) fn no_member(&self, ty: TypeId, name: &str, span: Span) -> Fault {
        let owner = if let Type::Pointer(target) = self.types[ty] { target } else { ty };
        let shown = self.types.show(owner);
        if let Err(refusal) = self.require_known_methods(ty, span) {
            return refusal;
        }
        if let Some(modelled) = self.modelled_part(ty).filter(|_| is_exported(name)) {
            return Fault::unsupported(span, &format!("`{}.{name}`", self.types.show(modelled)));
        }
        let known = self.members(ty, |_| true);
        let diagnostic = Diagnostic::new(span, format!("the type `{shown}` has no single field or method `{name}`"));
        diagnostic.suggesting(name, known.iter().map(|member| member.name.as_str())).into()
    }

    pub(super) fn select_member(&mut self, mut operand: Operand, name: &str, span: Span) -> Result<Meaning<'a>> {
        let member = self.find_member(operand.ty, name).ok_or_else(|| self.no_member(operand.ty, name, span))?;
        for (offset, ty) in member.path {
            let whole = self.through_pointer(operand)?;
            operand = self.part(&whole, offset, ty)?;
        }
        let (target, receiver) = match member.kind {
            MemberKind::Field => return Ok(Meaning::Value(operand)),
            MemberKind::Abstract(method) => {
                let signature = method.signature;
                (Target::new(Callee::Method(self.method_id(method)), signature), self.through_pointer(operand)?)
            }
            MemberKind::Declared(declared) => {
                let receiver = match (declared.takes_pointer(), &self.types[operand.ty]) {
                    (true, Type::Pointer(_)) => operand,
                    (true, _) => self.address(&operand, span)?,
                    (false, _) => self.through_pointer(operand)?,
                };
                (self.declared_target(declared)?, receiver)
            }
        };
        self.observes_locks |= self.origin() != Origin::Model && matches!(name, "TryLock" | "TryRLock");
        Ok(Meaning::Function(Target { receiver: Some(self.load(&receiver)?), ..target }))
    }

    /// The signature of a method that every value of `ty` has, addressable or not.
    pub(super) fn method_signature(&mut self, ty: TypeId, name: &str) -> Result<Option<TypeId>> {
        match self.find_member(ty, name) {
            Some(Member { kind: MemberKind::Abstract(method), .. }) => Ok(Some(method.signature)),
            Some(Member { kind: MemberKind::Declared(declared), is_indirect, .. })
                if is_indirect || !declared.takes_pointer() =>
            {
                self.declared_signature(declared).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn implements(&mut self, ty: TypeId, interface: TypeId) -> Result<bool> {
        for method in self.types.interface_methods(interface) {
            // An unexported method counts wherever the value is assigned.
            let anywhere = self.packages[BUILTIN].files[0].tree.package.span;
            let found =
                self.at_top_level(anywhere, Instance::PLAIN, |compiler| compiler.method_signature(ty, &method.name))?;
            if found != Some(method.signature) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn method_id(&mut self, method: Method) -> MethodId {
        let next = MethodId::from_index(self.method_ids.len());
        *self.method_ids.entry(method).or_insert(next)
    }

    /// `T.Method`: a function that takes the receiver first.
    pub(super) fn method_expression(&mut self, ty: TypeId, name: Name<'a>) -> Result<Target> {
        let method = self.method_signature(ty, name.text)?.ok_or_else(|| self.no_member(ty, name.text, name.span))?;
        let mut signature = self.signature_of(method, name.span)?;
        let callee = self.method_adapter(self.types.words(ty), name.text, name.span, |_, receiver| {
            Operand::temporary(ty, receiver.start)
        })?;
        signature.parameters.insert(0, ty);
        Ok(Target::new(Callee::Static(callee), self.types.intern(Type::Function(signature))))
    }

    /// A function that makes a receiver of its first `words`, and calls a method of it with the rest.
    fn method_adapter(
        &mut self,
        words: u32,
        name: &str,
        span: Span,
        receiver: impl Fn(&Self, Registers) -> Operand,
    ) -> Result<FunctionId> {
        self.adapter(name.to_owned(), Span { end: span.start, ..span }, |compiler| {
            let first = compiler.registers(words)?;
            let operand = receiver(compiler, first);
            let method = compiler
                .method_signature(operand.ty, name)?
                .ok_or_else(|| compiler.no_member(operand.ty, name, span))?;
            let signature = compiler.signature_of(method, span)?;
            let arguments = compiler.registers(compiler.types.total_words(&signature.parameters))?;
            let Meaning::Function(target) = compiler.select_member(operand, name, span)? else {
                unreachable!("it is a method")
            };
            let arguments = [target.receiver.unwrap_or_default(), arguments];
            compiler.invoke(target.callee, &arguments, compiler.types.total_words(&signature.results))
        })
    }

    pub(super) fn make_dynamic(&mut self, ty: TypeId) {
        if !self.types.is_interface(ty) && self.dynamic_types.insert(ty) {
            self.untabled_types.push(ty);
        }
    }

    pub(super) fn build_method_table(&mut self, ty: TypeId) -> Result<()> {
        // `fmt` calls the methods of a value's parts, too.
        let parts = match &self.types[ty] {
            Type::Pointer(part) | Type::Slice(part) | Type::Array(_, part) => vec![*part],
            Type::Map(key, value) => vec![*key, *value],
            Type::Struct(fields) => {
                fields.iter().filter(|field| is_exported(&field.name)).map(|field| field.ty).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.make_dynamic(part));
        // `errors.As` tests a value against what a pointer points to.
        if let Type::Pointer(target) = self.types[ty]
            && self.types.is_interface(target)
        {
            self.allow_testing_against(target);
        }
        let span = self.packages[BUILTIN].files[0].tree.package.span;
        self.at_top_level(span, Instance::PLAIN, |compiler| compiler.add_methods(ty, span))
    }

    pub(super) fn allow_testing_against(&mut self, interface: TypeId) {
        let methods =
            self.types.interface_methods(interface).into_iter().map(|method| self.method_id(method)).collect();
        self.interfaces.insert(interface, methods);
    }

    fn add_methods(&mut self, ty: TypeId, span: Span) -> Result<()> {
        for Member { name, .. } in self.members(ty, |_| true) {
            if let Some(signature) = self.method_signature(ty, &name)? {
                let adapter = self
                    .method_adapter(2, &name, span, |compiler, interface| compiler.unwrap_interface(interface, ty))?;
                let id = self.method_id(Method { name, signature });
                self.methods.insert((ty, id), adapter);
            }
        }
        Ok(())
    }
}
