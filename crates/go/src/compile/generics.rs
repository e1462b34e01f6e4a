//! Instances of generic functions and types. In one, each type parameter is another name for its argument.

use rustc_hash::FxHashMap;
use smallscope_core::Span;

use super::Compiler;
use super::call::Target;
use super::constraints::{Demand, TypeSet};
use super::names::{Declared, Meaning};
use crate::fault::{Fault, Result};
use crate::program::{TypeId, Types};
use crate::syntax::ast::{Expr, ExprKind, Fields, Function, Name, TypeDeclaration};

/// Code that instantiates itself with ever larger types is not Go, but would go on for ever.
const MOST_INSTANCES: usize = 20_000;
const LONGEST_TYPE_NAME: usize = 1000;

smallscope_core::id_type!(
    /// A list of type parameters with their arguments.
    pub(super) Instance
);

impl Instance {
    pub const PLAIN: Self = Self(0);
}

type Bindings<'a> = Vec<(&'a str, TypeId)>;

pub(super) struct Instances<'a> {
    bindings: Vec<Bindings<'a>>,
    ids: FxHashMap<Bindings<'a>, Instance>,
    /// By the span of a generic type's name, and its arguments.
    types: FxHashMap<(Span, Vec<TypeId>), TypeId>,
    /// The other way round.
    pub origins: FxHashMap<TypeId, (Span, Vec<TypeId>)>,
    /// The types that stand for a function's type parameters while they are inferred, by the span of its name.
    pub unknowns: FxHashMap<Span, Vec<TypeId>>,
    pub type_sets: FxHashMap<TypeId, TypeSet>,
    pub demands: Vec<Demand<'a>>,
}

impl Instances<'_> {
    /// Whether an instance is made only to infer type arguments, and so has some that are not yet types.
    pub fn is_provisional(&self, instance: Instance, types: &Types) -> bool {
        let is_unknown = |ty: TypeId| self.unknowns.values().any(|unknowns| unknowns.contains(&ty));
        let mut open: Vec<TypeId> = self.bindings[instance.index()].iter().map(|binding| binding.1).collect();
        while let Some(ty) = open.pop() {
            match self.origins.get(&ty) {
                _ if is_unknown(ty) => return true,
                Some((_, arguments)) => open.extend(arguments),
                None if types.declared_name(ty).is_none() => open.extend(types[ty].mentioned()),
                None => {}
            }
        }
        false
    }

    pub fn new() -> Self {
        Self {
            bindings: vec![Vec::new()],
            ids: FxHashMap::default(),
            types: FxHashMap::default(),
            origins: FxHashMap::default(),
            unknowns: FxHashMap::default(),
            type_sets: FxHashMap::default(),
            demands: Vec::new(),
        }
    }
}

pub(super) fn parameter_names<'a>(groups: &[Fields<'a>]) -> Vec<Name<'a>> {
    groups.iter().flat_map(|group| group.names.iter().copied()).collect()
}

/// The names that a method gives to the type parameters of its receiver.
fn receiver_parameters<'a>(receiver: &Expr<'a>) -> Vec<Name<'a>> {
    match &*receiver.kind {
        ExprKind::Unary("*", target) => receiver_parameters(target),
        ExprKind::Instance(_, parameters) => parameters.iter().filter_map(Expr::as_name).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn is_generic(function: &Function) -> bool {
    !function.type_parameters.is_empty()
        || function.receiver.as_ref().is_some_and(|receiver| !receiver_parameters(&receiver.ty).is_empty())
}

impl<'a> Compiler<'a> {
    pub(super) fn type_argument(&self, name: &str) -> Option<TypeId> {
        self.instances.bindings[self.scope.instance.index()]
            .iter()
            .find(|(known, _)| *known == name)
            .map(|found| found.1)
    }

    /// As in the name of a type that is declared in the current instance.
    pub(super) fn shown_type_arguments(&self) -> String {
        let bindings = &self.instances.bindings[self.scope.instance.index()];
        let shown: Vec<String> = bindings.iter().map(|(_, ty)| self.types.show(*ty)).collect();
        if shown.is_empty() { String::new() } else { format!("[{}]", shown.join(",")) }
    }

    pub(super) fn instance(&mut self, names: &[Name<'a>], arguments: &[TypeId], span: Span) -> Result<Instance> {
        if names.len() != arguments.len() {
            let message = format!("expected {} type arguments, found {}", names.len(), arguments.len());
            return Err(Fault::invalid(span, message));
        }
        let bindings: Bindings = names.iter().map(|name| name.text).zip(arguments.iter().copied()).collect();
        if let Some(&known) = self.instances.ids.get(&bindings) {
            return Ok(known);
        }
        let instance = Instance::from_index(self.instances.bindings.len());
        if instance.index() > MOST_INSTANCES
            || arguments.iter().any(|ty| self.types.show(*ty).len() > LONGEST_TYPE_NAME)
        {
            return Err(Fault::unsupported(span, "generic code with instances this many or this large"));
        }
        self.instances.bindings.push(bindings.clone());
        self.instances.ids.insert(bindings, instance);
        Ok(instance)
    }

    /// `generic[arguments]`
    pub(super) fn instantiate(
        &mut self,
        generic: Meaning<'a>,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Result<Meaning<'a>> {
        let arguments = arguments.iter().map(|argument| self.ty(argument)).collect::<Result<Vec<_>>>()?;
        match generic {
            Meaning::GenericType(declaration) => self.type_instance(declaration, arguments, span).map(Meaning::Type),
            Meaning::GenericFunction(function, _) => Ok(Meaning::GenericFunction(function, arguments)),
            _ => Err(Fault::invalid(span, "this has no type parameters")),
        }
    }

    pub(super) fn function_instance(
        &mut self,
        function: &'a Function<'a>,
        arguments: &[TypeId],
        span: Span,
    ) -> Result<Target> {
        let instance = self.instance(&parameter_names(&function.type_parameters), arguments, span)?;
        self.demand(Demand { parameters: &function.type_parameters, arguments: arguments.to_vec(), instance, span });
        self.declared_target(Declared { function, instance, owner: None })
    }

    fn type_instance(
        &mut self,
        declaration: &'a TypeDeclaration<'a>,
        arguments: Vec<TypeId>,
        span: Span,
    ) -> Result<TypeId> {
        let name = declaration.name;
        let key = (name.span, arguments);
        if !self.instances.types.contains_key(&key) {
            let instance = self.instance(&parameter_names(&declaration.parameters), &key.1, span)?;
            self.demand(Demand { parameters: &declaration.parameters, arguments: key.1.clone(), instance, span });
            self.at_top_level(name.span, instance, |compiler| {
                compiler.declared_type(declaration, |compiler, ty| {
                    compiler.instances.types.insert(key.clone(), ty);
                    if !declaration.is_alias {
                        compiler.instances.origins.insert(ty, key.clone());
                    }
                    compiler.instantiate_methods(name, ty, &key.1)
                })
            })?;
        }
        Ok(self.instances.types[&key])
    }

    fn instantiate_methods(&mut self, generic: Name<'a>, ty: TypeId, arguments: &[TypeId]) -> Result<()> {
        for function in self.packages[self.package()].methods.get(generic.text).cloned().unwrap_or_default() {
            let names = function.receiver.as_ref().map(|receiver| receiver_parameters(&receiver.ty));
            let instance = self.instance(&names.unwrap_or_default(), arguments, function.name.span)?;
            self.declared_methods.entry(ty).or_default().push(Declared { function, instance, owner: Some(ty) });
        }
        Ok(())
    }
}
