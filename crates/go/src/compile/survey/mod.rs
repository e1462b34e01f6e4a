//! What a program's names mean, and where it tests, fails and exits, for a judge that must tell a student's lines from
//! a teacher's. Only the syntax is read, so a field or a method is known by its name alone.

mod expressions;
mod statements;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

use super::FIRST_FILE;
use crate::fault::Fault;
use crate::load::library::PACKAGES;
use crate::syntax::ast::{Declaration, ExprKind, File, Function, Name, TypeDeclaration};
use crate::syntax::parse;

#[derive(Default)]
#[non_exhaustive]
pub struct Survey {
    pub uses: Vec<Use>,
    /// Each `if` statement that can fail, and whether the given lines lead to it under no condition.
    pub tests: Vec<(Span, bool)>,
    /// `main` and the test functions, from the name to the last statement.
    pub entries: Vec<Span>,
    /// The first statement of each.
    pub starts: Vec<Span>,
    /// Each mention of a function that ends the program, with the parameters of its type.
    pub exits: Vec<(Span, &'static str)>,
    /// Statements under a condition that report a failure without a panic, such as `t.Error()`.
    pub complaints: Vec<Span>,
    /// The `for` statements that nothing leaves.
    pub endless_loops: Vec<Span>,
}

#[non_exhaustive]
pub struct Use {
    /// Of a package, its path.
    pub name: String,
    pub span: Span,
    /// Its name and its end there. Absent if it is predeclared or a package.
    pub definition: Option<[Span; 2]>,
    pub is_function: bool,
}

#[derive(Clone, Copy)]
struct Definition {
    spans: [Span; 2],
    is_function: bool,
    /// It is a parameter of type `*testing.T`.
    is_test: bool,
}

impl Definition {
    fn at(name: Name<'_>) -> Self {
        Self { spans: [name.span; 2], is_function: false, is_test: false }
    }

    fn of(function: &Function<'_>) -> Self {
        let end = function.body.iter().flatten().last().map_or(function.name.span, |last| last.span);
        Self { spans: [function.name.span, end], is_function: true, is_test: false }
    }
}

struct Surveyor<'a> {
    file: &'a File<'a>,
    is_given: &'a dyn Fn(Span) -> bool,
    /// Innermost last.
    names: Vec<(&'a str, Definition)>,
    /// The fields and methods of the file, and the names of the library's.
    members: FxHashMap<&'a str, Vec<Definition>>,
    library_members: FxHashSet<&'a str>,
    /// The methods of given types with embedded fields, which hide those fields' methods of the same names.
    overriders: FxHashMap<&'a str, Definition>,
    survey: Survey,

    /// The name of the function being read, and whether a call of it is sure to get to the present place.
    function: Span,
    is_certain: bool,
    is_conditional: bool,
    /// How many failures and jumps have been read, and how many of the jumps are given.
    failures: usize,
    jumps: usize,
    given_jumps: usize,
    /// For each test, the function that is sure to get to it. For each sure call, its caller and its callee.
    testers: Vec<Option<Span>>,
    calls: Vec<(Span, Span)>,
}

/// `is_given` tells the teacher's text from the student's.
pub fn survey(text: &str, is_given: &dyn Fn(Span) -> bool) -> Result<Survey, Fault> {
    let file = &parse(FIRST_FILE, text)?;
    let library = modelled_imports(file)?;
    let mut surveyor = Surveyor {
        file,
        is_given,
        names: Vec::new(),
        members: FxHashMap::default(),
        library_members: library.iter().flat_map(members).map(|(name, _)| name).collect(),
        overriders: FxHashMap::default(),
        survey: Survey::default(),
        function: file.package.span,
        is_certain: false,
        is_conditional: false,
        failures: 0,
        jumps: 0,
        given_jumps: 0,
        testers: Vec::new(),
        calls: Vec::new(),
    };
    surveyor.declare_package();
    file.declarations.iter().for_each(|declaration| surveyor.declaration(declaration));
    file.functions.iter().for_each(|function| surveyor.function(function));
    Ok(surveyor.finish())
}

/// The files of the model that a file needs.
fn modelled_imports(file: &File) -> Result<Vec<File<'static>>, Fault> {
    let mut wanted: Vec<&str> = file.imports.iter().map(|import| import.path.text).chain(["builtin"]).collect();
    let mut unread = PACKAGES.to_vec();
    let mut files = Vec::new();
    while let Some(index) = unread.iter().position(|(path, _)| wanted.contains(path)) {
        let file = parse(FIRST_FILE, unread.remove(index).1)?;
        wanted.extend(file.imports.iter().map(|import| import.path.text));
        files.push(file);
    }
    Ok(files)
}

/// The methods of a file, and the fields and methods in the types that it declares.
fn members<'a>(file: &'a File<'a>) -> impl Iterator<Item = (&'a str, Definition)> {
    let fields = file.declarations.iter().flat_map(|declaration| match declaration {
        Declaration::Type(TypeDeclaration { definition, .. }) => match &*definition.kind {
            ExprKind::StructType(fields) => fields.iter().map(|(group, _)| group).collect(),
            ExprKind::InterfaceType(members) => members.iter().collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    });
    let methods = file.functions.iter().filter(|function| function.receiver.is_some());
    let fields = fields.flat_map(|fields| &fields.names).map(|name| (name.text, Definition::at(*name)));
    methods.map(|method| (method.name.text, Definition::of(method))).chain(fields)
}

fn declared_names<'a>(declaration: &Declaration<'a>) -> Vec<Name<'a>> {
    match declaration {
        Declaration::Constants(group) => group.iter().flat_map(|line| line.names.iter().copied()).collect(),
        Declaration::Variables(line) => line.names.clone(),
        Declaration::Type(declaration) => vec![declaration.name],
    }
}

impl<'a> Surveyor<'a> {
    fn declare_package(&mut self) {
        let file = self.file;
        file.declarations.iter().flat_map(declared_names).for_each(|name| self.declare(name));
        members(file).for_each(|(name, definition)| self.members.entry(name).or_default().push(definition));
        let embeds = |owner: Name<'_>| {
            file.declarations.iter().any(|declaration| {
                let Declaration::Type(TypeDeclaration { name, definition, .. }) = declaration else { return false };
                let ExprKind::StructType(fields) = &*definition.kind else { return false };
                name.text == owner.text
                    && (self.is_given)(name.span)
                    && fields.iter().any(|(field, _)| field.names.is_empty())
            })
        };
        for function in &file.functions {
            let entry = (function.name.text, Definition::of(function));
            match function.receiver.as_ref().and_then(|receiver| receiver.ty.type_name()) {
                None => self.names.push(entry),
                Some(owner) => self.overriders.extend(embeds(owner).then_some(entry)),
            }
        }
    }

    fn declare(&mut self, name: Name<'a>) {
        self.names.push((name.text, Definition::at(name)));
    }

    fn function(&mut self, function: &'a Function<'a>) {
        let Name { text, span } = function.name;
        let outer = self.names.len();
        let [_, end] = Definition::of(function).spans;
        if function.receiver.is_none() && (text == "main" || text.starts_with("Test")) {
            self.survey.entries.push(span.to(end));
            self.survey.starts.extend(function.body.iter().flatten().next().map(|first| first.span));
        }
        self.function = span;
        self.is_certain = true;
        self.parameters(&function.type_parameters);
        self.parameters(function.receiver.as_slice());
        self.body(&function.signature, function.body.as_deref().unwrap_or_default());
        self.names.truncate(outer);
    }

    fn finish(mut self) -> Survey {
        let mut reached: Vec<u32> = self.survey.entries.iter().map(|entry| entry.start).collect();
        while let Some((_, callee)) = self
            .calls
            .iter()
            .find(|(caller, callee)| reached.contains(&caller.start) && !reached.contains(&callee.start))
        {
            reached.push(callee.start);
        }
        for ((_, is_certain), tester) in self.survey.tests.iter_mut().zip(self.testers) {
            *is_certain = tester.is_some_and(|function| reached.contains(&function.start));
        }
        self.survey
    }
}
