//! The names in expressions and types.

use smallscope_core::Span;

use super::{Definition, Surveyor, Use};
use crate::syntax::ast::{Call, Expr, ExprKind, Name};

impl<'a> Surveyor<'a> {
    fn find(&self, name: &str) -> Option<Definition> {
        self.names.iter().rev().find(|(known, _)| *known == name).map(|(_, definition)| *definition)
    }

    fn package(&self, name: &str) -> Option<&'a str> {
        let import = self.file.imports.iter().find(|import| import.local_name() == name);
        import.filter(|_| self.find(name).is_none()).map(|import| import.path.text)
    }

    /// The path and the name in something like `os.Exit`.
    pub(super) fn package_member(&self, expr: &Expr<'a>) -> Option<(&'a str, &'a str)> {
        let ExprKind::Selector(package, member) = &*expr.kind else { return None };
        Some((self.package(package.as_name()?.text)?, member.text))
    }

    pub(super) fn is_complaint(&self, call: &Call<'a>) -> bool {
        let ExprKind::Selector(subject, method) = &*call.callee.kind else { return false };
        let is_test = subject.as_name().and_then(|name| self.find(name.text)).is_some_and(|found| found.is_test);
        match self.package_member(&call.callee) {
            Some(("os", "Exit")) => {
                call.arguments.iter().all(|status| matches!(*status.kind, ExprKind::Number(code) if code != "0"))
            }
            Some(("log", name)) => name.starts_with("Fatal"),
            _ => is_test && matches!(method.text, "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow"),
        }
    }

    fn note(&mut self, name: &str, span: Span, definition: Option<Definition>) {
        let is_function = definition.is_some_and(|found| found.is_function);
        let definition = definition.map(|found| found.spans);
        self.survey.uses.push(Use { name: name.to_owned(), span, definition, is_function });
    }

    pub(super) fn call(&mut self, call: &'a Call<'a>) {
        if let Some(name) = call.callee.as_name() {
            let definition = self.find(name.text);
            self.failures += usize::from(name.text == "panic" && definition.is_none());
            let callee = definition.filter(|found| found.is_function && self.is_certain && (self.is_given)(name.span));
            self.calls.extend(callee.map(|callee| (self.function, callee.spans[0])));
        }
        let runs_argument = matches!(&*call.callee.kind, ExprKind::Selector(_, Name { text: "Run" | "Go", .. }));
        let arguments = call.arguments.iter().map(|argument| (argument, runs_argument));
        for (expr, is_run) in [(&call.callee, true)].into_iter().chain(arguments) {
            match &*expr.kind {
                ExprKind::Function(signature, body) if is_run => self.body(signature, body),
                _ => self.expression(expr),
            }
        }
    }

    pub(super) fn expression(&mut self, expr: &'a Expr<'a>) {
        let parts: Vec<&Expr> = match &*expr.kind {
            ExprKind::Name("_") | ExprKind::Number(_) | ExprKind::Rune(_) | ExprKind::String(_) => {
                return;
            }
            ExprKind::Name(name) => return self.note(self.package(name).unwrap_or(name), expr.span, self.find(name)),
            ExprKind::Call(call) => return self.call(call),
            ExprKind::Function(signature, body) => {
                let was_certain = std::mem::replace(&mut self.is_certain, false);
                self.body(signature, body);
                self.is_certain = was_certain;
                return;
            }
            ExprKind::Selector(subject, member) => {
                self.selector(expr, *member);
                vec![subject]
            }
            ExprKind::Composite(ty, elements) => {
                let is_field = |key: &&Expr| {
                    key.as_name().is_some_and(|key| {
                        self.members.contains_key(key.text) || self.library_members.contains(key.text)
                    })
                };
                let keys = elements.iter().filter_map(|element| element.key.as_ref()).filter(|key| !is_field(key));
                ty.iter().chain(keys).chain(elements.iter().map(|element| &element.value)).collect()
            }
            ExprKind::Index(first, second) | ExprKind::MapType(first, second) => vec![first, second],
            ExprKind::Instance(generic, arguments) => [generic].into_iter().chain(arguments).collect(),
            ExprKind::Union(terms) => terms.iter().collect(),
            ExprKind::Underlying(ty) => vec![ty],
            ExprKind::Slice(subject, bounds) => [subject].into_iter().chain(bounds.iter().flatten()).collect(),
            ExprKind::Assertion(always, perhaps) | ExprKind::ArrayType(perhaps, always) => {
                [always].into_iter().chain(perhaps).collect()
            }
            ExprKind::Unary(_, inner) | ExprKind::SliceType(inner) | ExprKind::ChannelType(_, inner) => vec![inner],
            ExprKind::Chain(first, rest) => {
                [first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect()
            }
            ExprKind::FunctionType(signature) => {
                signature.parameters.iter().chain(&signature.results).map(|group| &group.ty).collect()
            }
            ExprKind::StructType(fields) => fields.iter().map(|(group, _)| &group.ty).collect(),
            ExprKind::InterfaceType(members) => members.iter().map(|member| &member.ty).collect(),
        };
        parts.into_iter().for_each(|part| self.expression(part));
    }

    fn selector(&mut self, whole: &Expr<'a>, Name { text, span }: Name<'a>) {
        match self.package_member(whole) {
            Some(("os", "Exit")) => self.survey.exits.push((whole.span, "int")),
            Some(("log", "Fatal" | "Fatalln")) => self.survey.exits.push((whole.span, "...any")),
            Some(("log", "Fatalf")) => self.survey.exits.push((whole.span, "string, ...any")),
            Some(("os", "Args")) => self.note("os.Args", span, None),
            Some(_) => {}
            None => {
                let is_given = |member: &Definition| (self.is_given)(member.spans[0]);
                let members = self.members.get(text).map_or(&[][..], |members| members);
                let member = if (self.is_given)(span) {
                    let overrider = self.overriders.get(text).filter(|method| !is_given(method));
                    overrider.or(members.iter().find(|member| is_given(member)))
                } else {
                    members.first().filter(|_| members.len() == 1 && !self.library_members.contains(text))
                };
                member.copied().into_iter().for_each(|member| self.note(text, span, Some(member)));
            }
        }
    }
}
