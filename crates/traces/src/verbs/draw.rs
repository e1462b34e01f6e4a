//! `traces draw`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{Choice, File, Options, Usage, Verb};

use super::inputs::Reader;
use super::{Inputs, Refusable, Report, Runner, TracesDetails, TracesProgress, generated};
use crate::{Model, draw};

const EXAMPLES: &str = "\
Examples:
  smallscope traces draw sig.hsf model.hif --out model.svg
  smallscope traces draw flow.puml --format mermaid";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesDrawOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct DrawOptions {
    pub inputs: Inputs,
    /// The form of the diagram. A file that ends in .puml gets plantuml, and one in .mmd mermaid.
    #[option(value = "FORMAT")]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesFormat"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    #[default]
    Svg,
    Plantuml,
    Mermaid,
}

impl Format {
    pub(super) fn draw(self, model: &Model) -> String {
        match self {
            Self::Svg => draw::to_svg(model),
            Self::Plantuml => draw::to_plantuml(model),
            Self::Mermaid => draw::to_mermaid(model),
        }
    }
}

/// One report.
pub struct DrawVerb;

impl Verb for DrawVerb {
    type Options = DrawOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage =
        Usage { without: &["/inputs/columns"], ..Usage::making("Draw a model as a sequence diagram", "", EXAMPLES) };

    fn run(options: &DrawOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| diagram(reader, options).map(|report| runner.report(report)));
    }

    fn operands(options: &DrawOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.model_operands(files)
    }
}

fn diagram(reader: &Reader<'_>, options: &DrawOptions) -> Refusable<Report> {
    let model = reader.model(&options.inputs)?;
    let text = options.format.draw(&model);
    Ok(generated(reader.model_name(&options.inputs), "Drew the model.".to_owned(), TracesDetails::Diagram { text }))
}
