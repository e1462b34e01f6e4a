import { Network } from "lucide-preact";
import { useMemo, useRef } from "preact/hooks";
import type { DeclaredSig, Metamodel, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { ReportCard } from "../shell/views/Card";
import { type FieldEdge, type Graph, isTooLarge } from "./instance/graph";
import { InstanceGraph } from "./instance/InstanceGraph";
import { PictureTools } from "./instance/tools";

export function MetamodelCard(props: ReportProps<Report & Metamodel>) {
  const { bench, report } = props;
  const graph = useMemo(() => graphOf(report.sigs), [report]);
  const viewer = useRef<HTMLDivElement>(null);
  return (
    <ReportCard {...props} headline={{ icon: Network, title: "Metamodel" }}>
      {isTooLarge(graph) && <p class="note">That is too large to draw.</p>}
      {graph.nodes.length > 0 && !isTooLarge(graph) && (
        <div class="viewer" ref={viewer}>
          <div class="tools">
            <PictureTools viewer={viewer} fileName="metamodel.svg" notify={(message) => bench.notify(message)} />
          </div>
          <InstanceGraph graph={graph} frame={graph} title="The signatures and fields as a graph" />
        </div>
      )}
    </ReportCard>
  );
}

/** A signature has the colour of its hierarchy. What leads to no declared signature is a line in its box. */
function graphOf(sigs: DeclaredSig[]): Graph {
  const indices = new Map(sigs.map(({ name }, index) => [name, index]));
  const familyOf = (index: number): number => {
    const parent = indices.get(sigs[index]?.parents[0] ?? "");
    return parent === undefined ? index : familyOf(parent);
  };
  const edges = new Map<string, FieldEdge>();
  const nodes = sigs.map(({ name, qualifiers, link, parents, fields }, index) => {
    const lines = qualifiers.length > 0 ? [name, qualifiers.join(" ")] : [name];
    for (const to of parents) {
      const key = JSON.stringify([name, to, link]);
      if (!indices.has(to)) lines.push(`${link} ${to}`);
      else edges.set(key, { key, from: name, to, lines: [link], style: { style: "Dashed" }, isUpward: true });
    }
    for (const { declaration, targets } of fields) {
      if (targets.length === 0) lines.push(declaration);
      for (const to of targets) {
        const key = JSON.stringify([name, to]);
        edges.set(key, { key, from: name, to, lines: [...(edges.get(key)?.lines ?? []), declaration], style: {} });
      }
    }
    return { key: name, lines, family: familyOf(index), style: { shape: link === "extends" ? "Box" : "Ellipse" } };
  });
  return { nodes, edges: [...edges.values()] };
}
