//! What a program's names mean, and where it tests and exits, for a judge that must tell a student's lines from a
//! teacher's. Variables and functions are as the parser resolved them. Macros, enumerators and type names leave no
//! trace in the tree, so they are found among the tokens, and count from their declaration to the end of the program.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, Span};

use crate::Program;
use crate::code::Intrinsic;
use crate::preprocess::{Kind, Token, tokens};
use crate::syntax::ast::{Expr, ExprKind, Function, StatementId, StatementKind, Unit};
use crate::syntax::constant::fold;
use crate::syntax::{LIBRARY, parse};

/// The library's functions that end the process.
const EXITS: [&str; 3] = ["exit", "_exit", "_Exit"];

#[derive(Default)]
#[non_exhaustive]
pub struct Survey {
    pub uses: Vec<Use>,
    /// Each assertion and each `if` that can fail, and whether the given lines lead to it under no condition.
    pub tests: Vec<(Span, bool)>,
    /// The body of `main`.
    pub main: Option<Span>,
    /// Each mention of the library's `exit` and its kin.
    pub exits: Vec<Span>,
    /// Each word that changes what counts as a failure or as a run, or hides a name from this survey.
    pub loopholes: Vec<Span>,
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
    let mut surveyor = Surveyor {
        unit,
        is_given,
        survey: Survey::default(),
        function: "",
        is_certain: false,
        failures: 0,
        jumps: 0,
        testers: Vec::new(),
        calls: Vec::new(),
    };
    for variable in unit.variables.iter().filter(|variable| variable.span.file != LIBRARY) {
        variable.initial.iter().for_each(|item| surveyor.expression(&item.value));
    }
    for function in unit.functions.iter().filter(|function| function.span.file != LIBRARY) {
        surveyor.function = &function.name;
        surveyor.is_certain = true;
        function.body.into_iter().for_each(|body| surveyor.statement(body));
    }
    let sources = program.sources().iter().enumerate();
    let all: Vec<Token> = sources.flat_map(|(index, source)| tokens(FileId::from_index(index), &source.text)).collect();
    surveyor.words(&all);
    Ok(surveyor.finish())
}

impl<'a> Surveyor<'a> {
    /// The program's own, and its body.
    fn function_named(&self, name: &str) -> Option<(&'a Function, Span)> {
        let function = &self.unit[self.unit.function_named(name)?];
        Some((function, self.unit[function.body?].span)).filter(|_| function.span.file != LIBRARY)
    }

    fn note_function(&mut self, name: &str, span: Span) {
        let definition = self.function_named(name).map(|(function, body)| [function.span, body]);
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
            StatementKind::Empty | StatementKind::Label(_) => {}
            StatementKind::Expression(expr) => {
                self.expression(expr);
                let is_constant = |operand: &Expr| fold(self.unit, operand).is_some();
                is_test = match &expr.kind {
                    ExprKind::Call(_, arguments) => !arguments.iter().all(is_constant),
                    ExprKind::Select(parts) => !is_constant(&parts[0]),
                    _ => false,
                };
            }
            StatementKind::Declaration(_) => {
                self.unit[id].expressions().into_iter().for_each(|value| self.expression(value))
            }
            StatementKind::Block(statements) => {
                let was_certain = self.is_certain;
                for &statement in statements {
                    self.statement(statement);
                    self.is_certain &= self.jumps == jumps;
                }
                self.is_certain = was_certain;
            }
            StatementKind::If(..) | StatementKind::Switch(..) => {
                let conditions = self.unit[id].expressions();
                self.expression(conditions[0]);
                self.uncertain(|inner| {
                    conditions[1..].iter().for_each(|condition| inner.expression(condition));
                    inner.unit[id].children().into_iter().for_each(|branch| inner.statement(branch));
                });
                is_test = matches!(self.unit[id].kind, StatementKind::If(..));
            }
            StatementKind::Loop(_) => {
                self.unit[id].children().into_iter().for_each(|part| self.statement(part));
                self.unit[id].expressions().into_iter().for_each(|expr| self.expression(expr));
            }
            StatementKind::Return(Some(value)) if self.function == "main" && fold(self.unit, value) > Some(0) => {
                self.failures += 1
            }
            StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue | StatementKind::Goto(_) => {
                self.unit[id].expressions().into_iter().for_each(|value| self.expression(value));
                self.jumps += usize::from((self.is_given)(span));
            }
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
            ExprKind::Variable(id) => {
                let variable = &self.unit[*id];
                if !variable.name.is_empty() && variable.span.file != LIBRARY {
                    self.note(&variable.name, expr.span, variable.span);
                }
            }
            ExprKind::Function(id) => {
                let name = &*self.unit[*id].name;
                self.note_function(name, expr.span);
                self.failures +=
                    usize::from(matches!(name, "assert" | "asserta" | "assertd" | "abort" | "reach_error"));
                self.calls.extend((self.is_certain && (self.is_given)(expr.span)).then_some((self.function, name)));
            }
            ExprKind::Intrinsic(Intrinsic::Fail(_), _) => self.failures += 1,
            ExprKind::Select(parts) => {
                self.expression(&parts[0]);
                self.uncertain(|inner| parts[1..].iter().for_each(|branch| inner.expression(branch)));
            }
            ExprKind::Statements(block) => self.statement(*block),
            _ => {
                expr.operands(|operand| self.expression(operand));
                if let Some((name, [status])) = self.unit.library_call(expr)
                    && EXITS.contains(&name)
                {
                    match fold(self.unit, status) {
                        Some(0) => self.jumps += usize::from((self.is_given)(expr.span)),
                        _ => self.failures += 1,
                    }
                }
            }
        }
    }

    fn words(&mut self, tokens: &[Token<'_>]) {
        let declared = declarations(tokens);
        let is_loophole = |word: &str| {
            word.starts_with("__VERIFIER_")
                || matches!(word, "reach_error" | "##" | "smack" | "constructor" | "__constructor__" | "atexit")
        };
        self.survey.loopholes.extend(tokens.iter().filter(|token| is_loophole(token.text)).map(|token| token.span));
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
                if EXITS.contains(&token.text) && is_plain && self.function_named(token.text).is_none() {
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
        Survey { main: self.function_named("main").map(|(_, body)| body), ..self.survey }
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
