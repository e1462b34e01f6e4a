//! The list of all verbs. A line names one in jobs, its options, its type, and how its result goes into a report:
//! `-> NAME(RESULT)` declares a variant of [`Details`], and `=>` uses one that is there.

use crate::registry::engines;

engines! {
    "alloy": Alloy(AlloyTask) in alloy {
        Outline by OutlineVerb -> AlloyOutline(alloy::Outline),
        Mark(Range) by MarkVerb => |edits| Details::Edits { edits },
        Describe(Cursor) by DescribeVerb -> AlloySymbols(alloy::Symbols),
        Complete(Cursor) by CompleteVerb => Details::AlloySymbols,
        References(Cursor) by ReferencesVerb -> AlloyReferences(alloy::References),
        Rename(Renaming) by RenameVerb -> AlloyRenamed(alloy::Renamed),
        Contents by ContentsVerb -> AlloyContents(alloy::Contents),
        Run(RunOptions) by RunVerb -> AlloyRun(Box<alloy::Run>),
        Eval(EvalOptions) by EvalVerb -> AlloyEvaluation(alloy::Evaluation),
        Show(ShowOptions) by ShowVerb -> AlloySaved(alloy::SavedInstance),
        Metamodel(MetamodelOptions) by MetamodelVerb -> AlloyMetamodel(alloy::Metamodel),
        Repair(RepairOptions) by RepairVerb -> AlloyRepair(Box<alloy::Repair>),
        Check(RepairOptions) by CheckVerb -> AlloyCheck(alloy::Check),
        Locate(RepairOptions) by LocateVerb -> AlloyLocation(alloy::Location),
        Mutants(MutantOptions) by MutantsVerb -> AlloyMutation(alloy::Mutation),
        Tests(TestOptions) by TestsVerb -> AlloyTests(alloy::CounterexampleTests),
    }
    "traces": Traces(TracesTask) in traces {
        Outline by OutlineVerb -> Traces(traces::TracesDetails),
        Analyze(AnalyzeOptions) by AnalyzeVerb => Details::Traces,
        Explore(ExploreOptions) by ExploreVerb => Details::Traces,
        Slice(SliceOptions) by SliceVerb => Details::Traces,
        Mutate(MutateOptions) by MutateVerb => Details::Traces,
        Draw(DrawOptions) by DrawVerb => Details::Traces,
        Infer(InferOptions) by InferVerb => Details::Traces,
        Experiment(ExperimentOptions) by ExperimentVerb => Details::Traces,
        Plot(PlotOptions) by PlotVerb => Details::Traces,
    }
    "threads": Threads(ThreadsTask) in threads {
        Outline by OutlineVerb -> Threads(threads::ThreadsDetails),
        Verify(ThreadsVerifyOptions) by VerifyVerb => Details::Threads,
        Repair(ThreadsRepairOptions) by RepairVerb => Details::Threads,
    }
    "go": Go(GoTask) in go {
        Inspect by InspectVerb -> Go(go::GoDetails),
        Check(GoCheckOptions) by CheckVerb => Details::Go,
        Synth(GoSynthOptions) by SynthVerb => Details::Go,
    }
    "alpha": Alpha(AlphaTask) in alpha {
        Outline(AlphaProgramOptions) by OutlineVerb -> Alpha(alpha::AlphaDetails),
        Run(AlphaRunOptions) by RunVerb => Details::Alpha,
        Query(AlphaQueryOptions) by QueryVerb => Details::Alpha,
        Check(AlphaCheckOptions) by CheckVerb => Details::Alpha,
        Repair(AlphaRepairOptions) by RepairVerb => Details::Alpha,
        Mutants(AlphaMutantsOptions) by MutantsVerb => Details::Alpha,
        Rules(AlphaProgramOptions) by RulesVerb => Details::Alpha,
        Graph(AlphaGraphOptions) by GraphVerb => Details::Alpha,
    }
}
