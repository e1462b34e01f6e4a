import type { ReportProps } from "../shell/engine";
import { ReportCard } from "../shell/views/Card";
import { LocationCard } from "./LocationCard";
import { MetamodelCard } from "./MetamodelCard";
import { MutationCard } from "./MutationCard";
import { RepairCard } from "./RepairCard";
import { RunCard } from "./RunCard";
import { SavedCard } from "./Saved";

export function ReportView({ report, ...context }: ReportProps) {
  if (report.type === "alloy-run") return <RunCard {...context} report={report} />;
  if (report.type === "alloy-repair") return <RepairCard {...context} report={report} />;
  if (report.type === "alloy-location") return <LocationCard {...context} report={report} />;
  if (report.type === "alloy-mutation") return <MutationCard {...context} report={report} />;
  if (report.type === "alloy-saved") return <SavedCard {...context} report={report} />;
  if (report.type === "alloy-metamodel") return <MetamodelCard {...context} report={report} />;
  return <ReportCard {...context} report={report} />;
}
