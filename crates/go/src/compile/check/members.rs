//! Fields and methods, promoted ones included.

use rustc_hash::FxHashSet;
use smallscope_core::{Diagnostic, Span};

use super::names::is_exported;
use super::{BUILTIN, Checker};
use crate::compile::tree::{DeclaredId, Expr, ExprKind, Item};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{MemberName, Method, Type, TypeId};
use crate::syntax::ast::{self, Name};

pub(in crate::compile) struct Selection {
    /// The indices of the fields that lead to it; its own too if it is a field.
    pub path: Vec<usize>,
    /// Whether a pointer is followed on the way.
    is_indirect: bool,
    pub selected: Selected,
    /// That of a method is without its receiver.
    pub ty: TypeId,
}

pub(in crate::compile) enum Selected {
    Field,
    Declared {
        function: DeclaredId,
        type_arguments: Vec<TypeId>,
        takes_pointer: bool,
    },
    /// Of an interface or a type parameter.
    Abstract,
}

impl Selection {
    fn needs_address(&self) -> bool {
        matches!(self.selected, Selected::Declared { takes_pointer: true, .. }) && !self.is_indirect
    }
}

/// A type that has members, and the way to it from the type that embeds it.
#[derive(Clone)]
struct Owner {
    ty: TypeId,
    path: Vec<usize>,
    is_indirect: bool,
    /// Whether there is another way as short.
    is_ambiguous: bool,
}

enum Candidate<'a> {
    Field(usize, TypeId),
    Declared(&'a ast::Function<'a>),
    Abstract(TypeId),
}

impl<'a> Checker<'a> {
    /// A name as the current file means it.
    pub(super) fn member_name(&self, text: &str) -> MemberName {
        MemberName { text: text.to_owned(), package: self.owner_of_name(text, self.package()) }
    }

    /// The packages of the model see each other's members.
    fn owner_of_name(&self, text: &str, package: usize) -> Option<usize> {
        (!is_exported(text)).then(|| if self.packages[package].origin == Origin::Model { BUILTIN } else { package })
    }

    /// The types whose members a value has, level by level of embedding. `visit` says whether to stop.
    fn walk_owners(&self, ty: TypeId, mut visit: impl FnMut(&[Owner]) -> bool) {
        let referent = self.types.referent(ty);
        if referent != ty && matches!(self.types[referent], Type::Interface { .. } | Type::Parameter(..)) {
            return;
        }
        let mut level =
            vec![Owner { ty: referent, path: Vec::new(), is_indirect: referent != ty, is_ambiguous: false }];
        let mut seen = FxHashSet::default();
        while !level.is_empty() && !visit(&level) {
            seen.extend(level.iter().map(|owner| owner.ty));
            let mut next: Vec<Owner> = Vec::new();
            for owner in &level {
                let Type::Struct(fields) = &self.types[owner.ty] else { continue };
                for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.is_embedded) {
                    let ty = self.types.referent(field.ty);
                    match next.iter_mut().find(|other| other.ty == ty) {
                        _ if seen.contains(&ty) => {}
                        Some(other) => other.is_ambiguous = true,
                        None => next.push(Owner {
                            ty,
                            path: [&owner.path[..], &[index]].concat(),
                            is_indirect: owner.is_indirect || ty != field.ty,
                            is_ambiguous: owner.is_ambiguous,
                        }),
                    }
                }
            }
            level = next;
        }
    }

    /// Those that are declared for a type, or the ones among them that have a name.
    pub(super) fn declared_methods(&self, ty: TypeId, name: Option<&str>) -> &[&'a ast::Function<'a>] {
        let all = self.methods.get(&self.types.origin(ty)).map_or(&[][..], |methods| methods);
        let Some(name) = name else { return all };
        &all[all.partition_point(|method| method.name.text < name)
            ..all.partition_point(|method| method.name.text <= name)]
    }

    /// Gives `visit` the members of a type that are not promoted, each with its name and the package of that. Those that
    /// do not have the `wanted` name may be left out.
    fn own_members(&self, ty: TypeId, wanted: Option<&str>, mut visit: impl FnMut(&str, Option<usize>, Candidate<'a>)) {
        for &function in self.declared_methods(ty, wanted) {
            let Name { text, span } = function.name;
            visit(text, self.owner_of_name(text, self.files[&span.file].package), Candidate::Declared(function));
        }
        let interface = match &self.types[ty] {
            Type::Struct(fields) => {
                for (index, field) in fields.iter().enumerate() {
                    visit(&field.name.text, field.name.package, Candidate::Field(index, field.ty));
                }
                return;
            }
            Type::Parameter(..) => self.types.constraint(ty),
            Type::Interface { .. } => ty,
            _ => return,
        };
        let mut methods = self.types.interface_methods(interface);
        methods.dedup_by(|later, first| later.name == first.name);
        for Method { name, signature } in methods {
            visit(&name.text, name.package, Candidate::Abstract(signature));
        }
    }

    /// Those of all that a value may have as members; with `are_fields`, of its fields too.
    pub fn member_names(&self, ty: TypeId, are_fields: bool) -> Vec<MemberName> {
        let mut names = Vec::new();
        self.walk_owners(ty, |level| {
            for owner in level {
                self.own_members(owner.ty, None, |text, package, candidate| {
                    if are_fields || !matches!(candidate, Candidate::Field(..)) {
                        names.push(MemberName { text: text.to_owned(), package });
                    }
                });
            }
            false
        });
        names.sort();
        names.dedup();
        names
    }

    /// The shallowest member of that name, unless two are equally shallow.
    pub fn select(&mut self, ty: TypeId, name: &MemberName) -> Result<Option<Selection>> {
        let mut found = Vec::new();
        self.walk_owners(ty, |level| {
            for owner in level {
                self.own_members(owner.ty, Some(&name.text), |text, package, candidate| {
                    if text == name.text && package == name.package && text != "_" {
                        found.push((owner.clone(), candidate));
                    }
                });
            }
            !found.is_empty()
        });
        // Two in one type are its declaration's fault.
        found.dedup_by_key(|(owner, _)| owner.ty);
        let Ok([(Owner { ty: owner, mut path, is_indirect, is_ambiguous: false }, candidate)]) =
            <[_; 1]>::try_from(found)
        else {
            return Ok(None);
        };
        let is_named_pointer = matches!((self.types.written(ty), &self.types[ty]), (Type::Named(..), Type::Pointer(_)));
        let (selected, ty) = match candidate {
            Candidate::Field(index, ty) => {
                path.push(index);
                (Selected::Field, ty)
            }
            _ if is_named_pointer => return Ok(None),
            Candidate::Abstract(signature) => (Selected::Abstract, signature),
            Candidate::Declared(written) => {
                let function = self.declared(written)?;
                let type_arguments = self.types.arguments(owner).to_vec();
                let signature = self.types.substitute(self.function(function).signature, &self.types.bindings(owner));
                (
                    Selected::Declared { function, type_arguments, takes_pointer: self.takes_pointer(function) },
                    signature,
                )
            }
        };
        Ok(Some(Selection { path, is_indirect, selected, ty }))
    }

    /// The signature of a method that every value of `ty` has, addressable or not.
    pub fn method_signature(&mut self, ty: TypeId, name: &MemberName) -> Result<Option<TypeId>> {
        let selection = self.select(ty, name)?;
        Ok(selection
            .filter(|found| !matches!(found.selected, Selected::Field) && !found.needs_address())
            .map(|found| found.ty))
    }

    /// The first method of an interface that a type lacks, with the signature of the one that it has by that name.
    pub(super) fn missing_method(&mut self, ty: TypeId, interface: TypeId) -> Result<Option<(Method, Option<TypeId>)>> {
        for method in self.types.interface_methods(interface) {
            let found = self.method_signature(ty, &method.name)?;
            if found != Some(method.signature) {
                return Ok(Some((method, found)));
            }
        }
        Ok(None)
    }

    /// Whether it does, or could in Go, where the types that are not modelled in full have more methods.
    pub(super) fn may_implement(&mut self, ty: TypeId, interface: TypeId) -> Result<bool> {
        let Some((method, found)) = self.missing_method(ty, interface)? else { return Ok(true) };
        let span = Span::new(self.scope.file, 0..0);
        Ok(match found {
            _ if self.modelled_part(ty).is_some() || self.require_known_methods(ty, span).is_err() => true,
            Some(found) => self.is_doubtful(found) || self.is_doubtful(method.signature),
            None => false,
        })
    }

    pub(super) fn no_member(&self, ty: TypeId, name: Name<'_>) -> Fault {
        if let Err(refusal) = self.require_known_methods(ty, name.span) {
            return refusal;
        }
        if let Some(modelled) = self.modelled_part(ty).filter(|_| is_exported(name.text)) {
            return Fault::unsupported(name.span, &format!("`{}.{}`", self.types.show(modelled), name.text));
        }
        let message = format!("the type `{}` has no single field or method `{}`", self.types.show(ty), name.text);
        let known = self.member_names(ty, true);
        let visible = known.iter().filter(|known| **known == self.member_name(&known.text));
        Diagnostic::new(name.span, message).suggesting(name.text, visible.map(|known| known.text.as_str())).into()
    }

    /// `subject.name`
    #[inline(never)]
    pub(super) fn select_member(&mut self, mut subject: Expr, written: Name<'a>, span: Span) -> Result<Expr> {
        let name = self.member_name(written.text);
        let selection = self.select(subject.ty, &name)?.ok_or_else(|| self.no_member(subject.ty, written))?;
        let takes_address = selection.needs_address();
        if takes_address && !self.is_addressable(&subject) {
            let message = format!("`{}` needs a pointer, and this value has no address", written.text);
            return Err(Fault::invalid(subject.span, message));
        }
        self.refer_to(&selection);
        if !matches!(selection.selected, Selected::Field) {
            return Ok(Expr::new(ExprKind::Method { receiver: subject, name, takes_address }, selection.ty, span));
        }
        for index in selection.path {
            let whole = self.types.referent(subject.ty);
            if whole != subject.ty {
                subject = Expr::new(ExprKind::Dereference(subject), whole, span);
            }
            let Type::Struct(fields) = &self.types[whole] else { unreachable!("a path leads through structs") };
            subject = Expr::new(ExprKind::Field(subject, index), fields[index].ty, span);
        }
        Ok(subject)
    }

    fn refer_to(&mut self, selection: &Selection) {
        if let Selected::Declared { function, .. } = selection.selected {
            self.scope.references.push(Item::Function(function));
        }
    }

    /// `T.Method`: a function that takes the receiver first.
    #[inline(never)]
    pub(super) fn method_expression(&mut self, ty: TypeId, written: Name<'a>, span: Span) -> Result<Expr> {
        let name = self.member_name(written.text);
        let method = self.method_signature(ty, &name)?.ok_or_else(|| self.no_member(ty, written))?;
        self.select(ty, &name)?.iter().for_each(|selection| self.refer_to(selection));
        let mut signature = self.types.signature(method).cloned().unwrap_or_default();
        signature.parameters.insert(0, ty);
        Ok(Expr::new(ExprKind::MethodExpression(ty, name), self.types.intern(Type::Function(signature)), span))
    }
}
