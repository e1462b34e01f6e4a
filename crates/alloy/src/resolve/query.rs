//! An expression that is read in the scope of a model's root module.

use smallscope_alloy_syntax::{ast, parse_expression};

use super::{Rejected, Resolved, Resolver};
use crate::load::reload;
use crate::model::{ExprId, Model, Type, VariableId};

/// What diagnostics call the text of a query.
const FILE_NAME: &str = "<expression>";

pub(crate) struct Query {
    pub body: ExprId,
    /// One for each of the names that it was given.
    pub variables: Vec<VariableId>,
}

impl Model {
    /// The same model, with all its ids, and one more expression in which `names` are variables.
    pub(crate) fn with_query(&self, text: &str, names: &[(String, Type)]) -> Result<(Self, Query), Rejected> {
        let (mut sources, files) = reload(&self.sources);
        let syntax = parse_expression(sources.add(FILE_NAME, text.to_owned()), text, self.syntax.dialect);
        let (files, syntax) = match files.and_then(|files| Ok((files, syntax?))) {
            Ok(parsed) => parsed,
            Err(diagnostic) => return Err(Rejected { sources, diagnostics: vec![diagnostic] }),
        };
        let mut resolver = Resolver::new(&files, sources);
        match resolver.resolve().and_then(|()| resolver.query(&syntax, names)) {
            Ok(query) => Ok((resolver.model, query)),
            Err(diagnostic) => Err(Rejected { sources: resolver.model.sources, diagnostics: vec![diagnostic] }),
        }
    }
}

impl<'a> Resolver<'a> {
    fn query(&mut self, syntax: &'a ast::Expr, names: &'a [(String, Type)]) -> Resolved<Query> {
        self.enter(0);
        let mut variables = Vec::new();
        for (name, ty) in names {
            variables.push(self.new_variable(name, syntax.span, ty.clone()));
            self.bind_local(name, variables[variables.len() - 1])?;
        }
        let draft = self.draft(syntax)?;
        let body = if self.drafts[draft].ty.is_formula { self.formula(syntax)? } else { self.relation(syntax)? };
        Ok(Query { body, variables })
    }
}
