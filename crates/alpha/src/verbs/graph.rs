//! `alpha graph`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, Status, Usage, Verb, Verdict, counted, locate};

use super::case::Case;
use super::{
    AlphaDetails, AlphaEdge, AlphaGraph, AlphaNode, AlphaProgramOptions, AlphaProgress, FILES, Report, Runner,
};
use crate::typeset::latex;
use crate::typeset::picture::{Arrow, Picture, Term};
use crate::{Action, Graph, Halt};

const EXAMPLES: &str = "\
Examples:
  smallscope alpha graph lambda.apl --term 'app(lam(x\\var(x)),yes)'              List the terms that it reduces to
  smallscope alpha graph pi.apl --step reduce --term 'par(zero,zero)' --svg      Draw them, for another relation";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaGraphOptions {
    pub program: AlphaProgramOptions,
    /// The term to start from.
    #[option(value = "TEXT", required)]
    pub term: String,
    /// The predicate that relates a term to the next.
    #[option(default = "step".to_owned(), value = "NAME")]
    pub step: String,
    /// The most terms to show.
    #[option(default = 50, range = 1..=10_000)]
    pub terms: u32,
}

impl AlphaGraphOptions {
    /// The text that diagnostics about [`GOAL_FILE`](super::GOAL_FILE) refer to.
    pub fn goal(&self) -> String {
        format!("{}(({}),Next'term)", self.step, self.term.trim().trim_end_matches('.'))
    }
}

/// One report.
pub struct GraphVerb;

impl Verb for GraphVerb {
    type Options = AlphaGraphOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Show the reduction graph of a term", FILES, EXAMPLES);

    fn run(options: &AlphaGraphOptions, runner: &Runner<'_>) {
        Case::open(&options.program, Some(&options.goal()), runner, |case| case.runner.report(graph(case, options)));
    }

    fn operands(options: &AlphaGraphOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

fn graph(case: &Case<'_>, options: &AlphaGraphOptions) -> Report {
    let [crate::Item { action: Action::Query(query), .. }] = &case.program.items[..] else {
        return Report::unreadable(case.file, "a graph needs one term and the name of one predicate");
    };
    let graph = case.program.graph(query, options.terms as usize, &case.runner.budget());
    let details = describe(case, &graph);
    let size =
        format!("{} and {}", counted(graph.nodes.len() as u64, "term"), counted(graph.edges.len() as u64, "step"));
    let report = match &graph.halt {
        Some(Halt::Refused(fault)) => {
            return Report::error(case.file, locate(&case.program.sources, std::slice::from_ref(fault)));
        }
        Some(Halt::Stopped(stop)) => case.runner.stopped(case.file, *stop, &format!("{size} so far.")),
        None if graph.nodes.iter().all(|node| node.is_explored) => {
            let normal = counted(details.nodes.iter().filter(|node| node.is_normal).count() as u64, "normal form");
            case.report(Verdict::Generated, Status::Success, format!("The graph has {size}, with {normal}."))
        }
        None => case.report(Verdict::Unknown, Status::Undecided, format!("The graph goes on after these {size}.")),
    };
    report.with(AlphaDetails::Graph(Box::new(details)))
}

fn describe(case: &Case<'_>, graph: &Graph) -> AlphaGraph {
    let mut places = case.places(&graph.edges.iter().filter_map(|edge| edge.rule).collect::<Vec<_>>()).into_iter();
    let edges = graph.edges.iter().map(|edge| AlphaEdge {
        from: edge.from as u32,
        to: edge.to as u32,
        clause: edge.rule.and_then(|_| places.next()),
    });
    let edges: Vec<AlphaEdge> = edges.collect();
    let takes_a_step = |at: usize| graph.edges.binary_search_by_key(&at, |edge| edge.from).is_ok();
    let terms = graph.nodes.iter().enumerate().map(|(at, node)| Term {
        text: &node.text,
        row: node.distance,
        is_normal: node.is_explored && !takes_a_step(at),
        is_explored: node.is_explored,
    });
    let terms: Vec<Term<'_>> = terms.collect();
    let mut steps: Vec<_> =
        edges.iter().map(|it| (it.from, it.to, it.clause.as_ref().map(|it| it.range.line))).collect();
    steps.sort_unstable();
    let arrows = steps.chunk_by(|this, that| (this.0, this.1) == (that.0, that.1)).map(|same| {
        let lines: Vec<String> = same.iter().filter_map(|(.., line)| Some(line.as_ref()?.to_string())).collect();
        Arrow { from: same[0].0 as usize, to: same[0].1 as usize, label: lines.join(", ") }
    });
    let arrows: Vec<Arrow> = arrows.collect();
    let picture = Picture::new(&terms, &arrows);
    let node = |term: &Term<'_>| AlphaNode {
        term: term.text.to_owned(),
        is_normal: term.is_normal,
        is_explored: term.is_explored,
    };
    AlphaGraph {
        nodes: terms.iter().map(node).collect(),
        edges,
        svg: picture.svg(),
        latex: format!("{}\\noindent\\fitted{{{}}}\n", latex::opening("amsmath,tikz"), picture.tikz().trim_end()),
    }
}
