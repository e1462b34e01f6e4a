//! `alpha rules`.

use smallscope_verb::{File, Status, Usage, Verb, Verdict, counted};

use super::case::Case;
use super::{AlphaDetails, AlphaProgramOptions, AlphaProgress, AlphaRule, AlphaRules, FILES, Runner};
use crate::typeset::latex;

const EXAMPLES: &str = "\
Examples:
  smallscope alpha rules lambda.apl                       Show each clause as an inference rule
  smallscope alpha rules lambda.apl --latex > rules.tex   Set them for a paper";

/// One report.
pub struct RulesVerb;

impl Verb for RulesVerb {
    type Options = AlphaProgramOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Set a program's clauses as inference rules", FILES, EXAMPLES);

    fn run(options: &AlphaProgramOptions, runner: &Runner<'_>) {
        Case::open_with_syntax(options, runner, |case, _| {
            let rules = case.program.rules();
            let groups = rules.chunk_by(|this, that| this.subject == that.subject).map(|group| {
                latex::rules(&group[0].subject, group.iter().map(|rule| (&rule.premises[..], &rule.conclusion[..])))
            });
            let latex = latex::opening("amsmath,graphicx") + &groups.collect::<String>();
            let places = case.places(&rules.iter().map(|rule| rule.span).collect::<Vec<_>>());
            let message = format!("The program has {}.", counted(rules.len() as u64, "rule"));
            let rules = rules.into_iter().zip(places).map(|(rule, clause)| AlphaRule {
                subject: rule.subject,
                premises: rule.premises,
                conclusion: rule.conclusion,
                clause,
            });
            let details = AlphaDetails::Rules(Box::new(AlphaRules { rules: rules.collect(), latex }));
            case.runner.report(case.report(Verdict::Generated, Status::Success, message).with(details));
        });
    }

    fn operands(options: &AlphaProgramOptions, files: &[File]) -> Option<Vec<String>> {
        options.operands(files)
    }
}
