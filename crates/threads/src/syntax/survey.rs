//! What a program's names mean, and where it tests and exits, for a judge that must tell a student's lines from a
//! teacher's. Variables and functions are as the parser resolved them. Macros, enumerators and type names leave no
//! trace in the tree, so they are found among the tokens, and count from their declaration to the end of the program.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, Span};

use super::ast::{Definition, Expr, ExprKind, Function, Initializer, StatementId, StatementKind, Unit};
use super::lexer::{Kind, Token, tokens};
use super::{Program, parse};

#[derive(Default)]
#[non_exhaustive]
pub struct Survey {
    pub uses: Vec<Use>,
    /// Each assertion and each `if` that can fail, and whether the given lines lead to it under no condition.
    pub tests: Vec<(Span, bool)>,
    /// The body of `main`.
    pub main: Option<Span>,
    /// Each mention of the library's `exit`.
    pub exits: Vec<Span>,
}

#[non_exhaustive]
pub struct Use {
    pub name: String,
    pub span: Span,
    /// Its name and its end there. Absent if it is built in.
    pub definition: Option<[Span; 2]>,
    pub is_function: bool,
}

struct Surveyor<'a> {
    unit: &'a Unit,
    is_given: &'a dyn Fn(Span) -> bool,
    survey: Survey,
    /// The function being read, and whether a call of it is sure to get to the present place.
    function: &'a str,
    is_certain: bool,
    /// How many failures and given jumps have been read.
    failures: usize,
    jumps: usize,
    /// For each test, the function that is sure to get to it. For each sure call or start, its caller and its callee.
    testers: Vec<Option<&'a str>>,
    calls: Vec<(&'a str, &'a str)>,
}

/// `is_given` tells the teacher's text from the student's.
pub fn survey(program: &Program, is_given: &dyn Fn(Span) -> bool) -> Result<Survey, Diagnostic> {
    let unit = &parse(program)?;
    let survey = Default::default();
    let testers = Default::default();
    let calls = Default::default();
    let mut surveyor =
        Surveyor { unit, is_given, survey, function: "", is_certain: false, failures: 0, jumps: 0, testers, calls };
    surveyor.definitions(&unit.statics);
    for function in &unit.functions {
        surveyor.function = &function.name;
        surveyor.is_certain = true;
        surveyor.statement(function.body);
    }
    let sources = program.sources().iter().enumerate();
    let all: Vec<Token> = sources.flat_map(|(index, source)| tokens(FileId::from_index(index), &source.text)).collect();
    surveyor.words(&all);
    Ok(surveyor.finish())
}

impl<'a> Surveyor<'a> {
    fn function_named(&self, name: &str) -> Option<&'a Function> {
        self.unit.functions.iter().find(|function| function.name == name)
    }

    fn note_function(&mut self, name: &str, span: Span) {
        let definition = self.function_named(name).map(|function| [function.span, self.unit[function.body].span]);
        self.survey.uses.push(Use { name: name.to_owned(), span, definition, is_function: true });
    }

    fn note(&mut self, name: &str, span: Span, definition: Span) {
        self.survey.uses.push(Use {
            name: name.to_owned(),
            span,
            definition: Some([definition; 2]),
            is_function: false,
        });
    }

    fn definitions(&mut self, definitions: &'a [Definition]) {
        let mut pending: Vec<&Initializer> = definitions.iter().filter_map(|each| each.value.as_ref()).collect();
        while let Some(initializer) = pending.pop() {
            match initializer {
                Initializer::Value(value) => self.expression(value),
                Initializer::List(items, _) => pending.extend(items.iter().map(|(_, item)| item)),
            }
        }
    }

    fn uncertain(&mut self, read: impl FnOnce(&mut Self)) {
        let was_certain = std::mem::replace(&mut self.is_certain, false);
        read(self);
        self.is_certain = was_certain;
    }

    fn statement(&mut self, id: StatementId) {
        let span = self.unit[id].span;
        let failures = self.failures;
        let jumps = self.jumps;
        let mut is_test = false;
        match &self.unit[id].kind {
            StatementKind::Empty | StatementKind::Case(_) => {}
            StatementKind::Expression(expr) => {
                self.expression(expr);
                let is_constant = |argument: &Expr| matches!(argument.kind, ExprKind::Number(..));
                is_test = matches!(&expr.kind, ExprKind::Call(_, arguments) if !arguments.iter().all(is_constant));
            }
            StatementKind::Declaration { definitions, .. } => self.definitions(definitions),
            StatementKind::Block(statements, _) => {
                let was_certain = self.is_certain;
                for &statement in statements {
                    self.statement(statement);
                    self.is_certain &= self.jumps == jumps;
                }
                self.is_certain = was_certain;
            }
            StatementKind::If(condition, then, otherwise) => {
                self.expression(&condition.value);
                self.uncertain(|inner| [then].into_iter().chain(otherwise).for_each(|&branch| inner.statement(branch)));
                is_test = true;
            }
            StatementKind::Switch(condition, body) => {
                self.expression(&condition.value);
                self.uncertain(|inner| inner.statement(*body));
            }
            StatementKind::Loop(repetition) => {
                repetition.start.into_iter().chain([repetition.body]).for_each(|part| self.statement(part));
                [&repetition.condition.value]
                    .into_iter()
                    .chain(&repetition.advance)
                    .for_each(|expr| self.expression(expr));
            }
            StatementKind::Return(Some(Expr { kind: ExprKind::Number(1.., _), .. })) if self.function == "main" => {
                self.failures += 1;
            }
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value));
                self.jumps += usize::from((self.is_given)(span));
            }
            StatementKind::Break | StatementKind::Continue => self.jumps += usize::from((self.is_given)(span)),
        }
        if is_test && self.failures > failures {
            self.survey.tests.push((span, false));
            self.testers.push(Some(self.function).filter(|_| self.is_certain && (self.is_given)(span)));
            // A jump that follows a failure is taken by no right answer.
            self.jumps = jumps;
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Number(..) | ExprKind::Text(_) => {}
            ExprKind::Variable(id) => self.note(&self.unit[*id].name, expr.span, self.unit[*id].span),
            ExprKind::Name(name) => {
                self.note_function(name, expr.span);
                self.failures += usize::from(matches!(&**name, "assert" | "asserta" | "assertd" | "abort"));
                self.calls.extend((self.is_certain && (self.is_given)(expr.span)).then_some((self.function, &**name)));
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.expression(condition);
                self.uncertain(|inner| [then, otherwise].into_iter().for_each(|branch| inner.expression(branch)));
            }
            ExprKind::Binary(_, first, second)
            | ExprKind::Comma(first, second)
            | ExprKind::Index(first, second)
            | ExprKind::Assign { target: first, value: second, .. } => {
                [first, second].into_iter().for_each(|part| self.expression(part));
            }
            ExprKind::Cast(_, inner)
            | ExprKind::AddressOf(inner)
            | ExprKind::Dereference(inner)
            | ExprKind::Field(inner, _) => {
                self.expression(inner);
            }
            ExprKind::Call(callee, arguments) => {
                [&**callee].into_iter().chain(arguments).for_each(|part| self.expression(part));
                let is_exit = matches!(&callee.kind, ExprKind::Name(name) if name == "exit");
                match &arguments[..] {
                    [status] if is_exit && status.is_zero() => self.jumps += usize::from((self.is_given)(expr.span)),
                    _ => self.failures += usize::from(is_exit),
                }
            }
        }
    }

    fn words(&mut self, tokens: &[Token<'_>]) {
        let declared = declarations(tokens);
        let used = self.survey.uses.iter().filter(|used| !used.is_function).map(|used| used.span);
        let variables: FxHashSet<Span> = used.chain(self.unit.variables.iter().map(|variable| variable.span)).collect();
        let resolved = std::mem::take(&mut self.survey.uses);
        let mut students_macros = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let is_macro = matches!(line, [hash, keyword, ..] if hash.text == "#" && keyword.text == "define");
            for (index, token) in line.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name) {
                let is_field = index > 0 && matches!(line[index - 1].text, "." | "->");
                let is_plain = !is_field && !variables.contains(&token.span);
                // `NDEBUG` decides what `assert` is.
                let names = [token.text].into_iter().chain((token.text == "assert").then_some("NDEBUG"));
                for (name, found) in
                    names.flat_map(|name| declared.get(name).into_iter().flatten().map(move |found| (name, found)))
                {
                    let is_in_force =
                        is_macro || found.span.file != token.span.file || found.span.start < token.span.start;
                    if is_in_force && found.span != token.span && (found.is_macro || is_plain) {
                        self.note(name, token.span, found.span);
                        students_macros.extend((found.is_macro && !(self.is_given)(found.span)).then_some(token.span));
                    }
                }
                if token.text == "exit" && is_plain && self.function_named("exit").is_none() {
                    self.survey.exits.push(token.span);
                }
                // What a student's macro names is the student's doing, wherever it is expanded.
                if is_macro && !(self.is_given)(token.span) && self.function_named(token.text).is_some() {
                    self.note_function(token.text, token.span);
                }
            }
        }
        let is_expansion =
            |span: Span| (self.is_given)(span) && students_macros.iter().any(|&name| span.contains(name));
        self.survey.uses.extend(resolved.into_iter().filter(|used| !is_expansion(used.span)));
    }

    fn finish(mut self) -> Survey {
        let mut reached = vec!["main"];
        while let Some((_, callee)) =
            self.calls.iter().find(|call| reached.contains(&call.0) && !reached.contains(&call.1))
        {
            reached.push(callee);
        }
        for ((_, is_certain), tester) in self.survey.tests.iter_mut().zip(&self.testers) {
            *is_certain = tester.is_some_and(|function| reached.contains(&function));
        }
        Survey { main: self.function_named("main").map(|main| self.unit[main.body].span), ..self.survey }
    }
}

struct Declared {
    span: Span,
    is_macro: bool,
}

/// Each `#define`, `#undef`, enumerator and `typedef`, by the name that it is of.
fn declarations<'s>(tokens: &[Token<'s>]) -> FxHashMap<&'s str, Vec<Declared>> {
    let mut declared: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        let names: Vec<&Token> = match (token.text, rest) {
            ("#", [keyword, name, ..]) if token.starts_line && matches!(keyword.text, "define" | "undef") => vec![name],
            ("enum", [open, members @ ..] | [_, open, members @ ..]) if open.text == "{" => {
                let members = members.split(|next| next.text == "}").next().unwrap_or_default();
                members.split(|next| next.text == ",").filter_map(<[_]>::first).collect()
            }
            ("typedef", _) => {
                let mut depth = 0;
                let outer = rest.iter().filter(|next| {
                    depth += i32::from(matches!(next.text, "{" | "[")) - i32::from(matches!(next.text, "}" | "]"));
                    depth == 0
                });
                // The name of a pointer to a function comes before the first `)`.
                let names =
                    outer.take_while(|next| !matches!(next.text, ";" | ")")).filter(|next| next.kind == Kind::Name);
                Vec::from_iter(names.last())
            }
            _ => continue,
        };
        for name in names {
            declared.entry(name.text).or_default().push(Declared { span: name.span, is_macro: token.text == "#" });
        }
    }
    declared
}
