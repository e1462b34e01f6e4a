//! What each statement of a program refers to, for a judge that must tell a student's clauses from a teacher's.

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, Span};

use crate::derive::Request;
use crate::program::{Goal, Role, Symbol, Term};
use crate::syntax::{Declaration, Identifier, Notation, Parser, TypeKind};
use crate::{Action, Program};

#[non_exhaustive]
pub struct Survey {
    /// Of every constructor, predicate and function. Statements refer to them by index.
    pub definitions: Vec<Definition>,
    pub statements: Vec<Statement>,
    /// Each `infixl`, `infixr` and `infixn`, with its operator.
    pub fixities: Vec<(String, Span)>,
}

#[non_exhaustive]
pub struct Definition {
    pub name: String,
    /// Absent if it is derived, or built into the engine.
    pub declaration: Option<Span>,
    pub clauses: Vec<Span>,
    /// The goal that asks for any answer of it, unless it is a constructor.
    pub most_general_goal: Option<String>,
}

/// A clause, a query or a check.
#[non_exhaustive]
pub struct Statement {
    pub span: Span,
    /// What a clause is for.
    pub head: Option<usize>,
    /// A use of `not_p` is one of `p`.
    pub uses: Vec<usize>,
    /// Those of them that are in the hypotheses of a check.
    pub premises: Vec<usize>,
}

impl Program {
    pub fn survey(&self) -> Survey {
        let complements = self.definitions.derived.iter().filter_map(|(request, &derived)| match request {
            Request::Complement(symbol, _) => Some((derived, *symbol)),
            _ => None,
        });
        let complements: FxHashMap<Symbol, Symbol> = complements.collect();
        let uses = |terms: &[Term], goals: &[&Goal]| -> Vec<usize> {
            let symbols = symbols_in(terms, goals).into_iter();
            symbols.map(|symbol| complements.get(&symbol).unwrap_or(&symbol).index()).collect()
        };
        let clauses = self.definitions.clauses.iter().filter_map(|clause| {
            let uses = [vec![clause.symbol.index()], uses(&clause.head, &[&clause.body])].concat();
            Some(Statement { span: clause.span?, head: Some(clause.symbol.index()), uses, premises: Vec::new() })
        });
        let goals = self.items.iter().filter_map(|item| {
            let (hypotheses, goal) = match &item.action {
                Action::Query(query) => (Vec::new(), &query.goal),
                Action::Check(check) => (check.property.hypotheses.iter().collect(), &check.property.conclusion),
                Action::Type(_) | Action::Help => return None,
            };
            let premises = uses(&[], &hypotheses);
            Some(Statement {
                span: item.span,
                head: None,
                uses: [&premises[..], &uses(&[], &[goal])].concat(),
                premises,
            })
        });
        let statements: Vec<Statement> = clauses.chain(goals).collect();

        let notation = self.definitions.notation.clone();
        let mut reader = Reader { program: self, notation, next_file: 0, names: Vec::new(), fixities: Vec::new() };
        while reader.next_file < self.sources.iter().count() {
            reader.read_next_file();
        }
        Survey { definitions: self.described(reader.names, &statements), statements, fixities: reader.fixities }
    }

    /// `names` are those that were declared, in order.
    fn described(&self, names: Vec<Identifier>, statements: &[Statement]) -> Vec<Definition> {
        let symbols = &self.definitions.symbols;
        let mut names = names.into_iter().peekable();
        let mut described = Vec::<Definition>::new();
        let mut latest = FxHashMap::default();
        for (index, symbol) in symbols.iter().enumerate() {
            let is_derived = self.definitions.derived.values().any(|derived| derived.index() == index);
            let is_next = |name: &Identifier| !is_derived && symbol.name.rsplit('.').next() == Some(&name.text);
            let declared = names.next_if(|name| !matches!(symbol.role, Role::Builtin(_)) && is_next(name));
            // To repeat a declaration that nothing has used changes nothing.
            let repeated = latest.insert(&symbol.name, index).filter(|&earlier| {
                let other = &symbols[earlier];
                (other.role, &other.arguments, &other.result) == (symbol.role, &symbol.arguments, &symbol.result)
                    && symbol.role != Role::Constructor
                    && statements.iter().all(|statement| !statement.uses.contains(&earlier))
            });
            let operands = vec!["_"; symbol.arguments.len()].join(",");
            let name = if symbol.name.ends_with(crate::syntax::is_operator_character) {
                format!("({})", symbol.name)
            } else {
                symbol.name.clone()
            };
            let call = if operands.is_empty() { name } else { format!("{name}({operands})") };
            described.push(Definition {
                name: symbol.name.clone(),
                declaration: repeated
                    .and_then(|earlier| described[earlier].declaration)
                    .or(declared.map(|name| name.span)),
                clauses: symbol.clauses.iter().filter_map(|&clause| self.definitions[clause].span).collect(),
                most_general_goal: match symbol.role {
                    Role::Predicate => Some(format!("{call}.")),
                    Role::Function => Some(format!("{call} = _.")),
                    Role::Constructor | Role::Builtin(_) => None,
                },
            });
        }
        described
    }
}

fn symbols_in(terms: &[Term], goals: &[&Goal]) -> Vec<Symbol> {
    let mut terms = Vec::from_iter(terms);
    let mut symbols = Vec::new();
    for goal in goals {
        goal.visit(&mut |goal| {
            terms.extend(goal.terms());
            symbols.extend(if let Goal::Call(symbol, ..) = goal { Some(*symbol) } else { None });
        });
    }
    for term in terms {
        term.visit(&mut |term| symbols.extend(if let Term::Apply(symbol, _) = term { Some(*symbol) } else { None }));
    }
    symbols
}

/// Parses the sources again, in the order in which they were read, for the places of their declarations.
struct Reader<'a> {
    program: &'a Program,
    notation: Notation,
    next_file: usize,
    names: Vec<Identifier>,
    fixities: Vec<(String, Span)>,
}

impl Reader<'_> {
    fn read_next_file(&mut self) {
        let sources = &self.program.sources;
        let file = FileId::from_index(self.next_file);
        self.next_file += 1;
        let Ok(mut parser) = Parser::new(file, &sources[file].text) else { return };
        while let Ok(Some((declaration, span))) = parser.declaration(&self.notation) {
            match declaration {
                Declaration::Constant(name, ty) => {
                    let is_type = matches!(ty.uncurry().1.kind, TypeKind::Type | TypeKind::NameType);
                    self.names.extend((!is_type).then_some(name));
                }
                Declaration::Defined(name, ..) => self.names.push(name),
                Declaration::Context(grammar) => {
                    self.names.extend([grammar.name.clone()].into_iter().chain(grammar.constructors()));
                }
                Declaration::Infix(name, level, side) => {
                    self.notation.infix.insert(name.text.clone(), (level, side));
                    self.fixities.push((name.text, span));
                }
                Declaration::Use(path) => {
                    let next = sources.iter().nth(self.next_file);
                    if next.is_some_and(|next| next.name.rsplit('/').next() == path.rsplit('/').next()) {
                        self.read_next_file();
                    }
                }
                Declaration::Quit => return,
                _ => {}
            }
        }
    }
}
