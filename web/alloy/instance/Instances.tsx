import { useSignal } from "@preact/signals";
import { Palette } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { File, Instance, Relation } from "../../generated/types";
import { useShown } from "../../shell/shown";
import { Pager } from "../../shell/views/Pager";
import { Drawing } from "./Drawing";
import { InstanceTables } from "./InstanceTables";
import { ThemePanel } from "./ThemePanel";
import { TraceStrip } from "./TraceStrip";
import { isThemeFile, Theme } from "./theme";
import { PictureTools, tool } from "./tools";
import { stateAt, traceOf } from "./trace";

/** Far more than anyone steps through by hand. */
const MOST_STEPS = 1000;
const VIEWS = ["Graph", "Tables", "Text"] as const;

/** Which instance is on show, and which step of its trace. */
export function usePosition() {
  return { instance: useShown("instance", 0), step: useShown("step", 0, (step: number) => step < MOST_STEPS) };
}

/** As much of a `Bench` as the viewer uses. The extension for VS Code has one too. */
export interface ViewerHost {
  files: { editors: { value: { name: string; text: { value: string } }[] }; write(file: File): void };
  notify(message: string): void;
}

interface Props {
  bench: ViewerHost;
  instances: Instance[];
  position: ReturnType<typeof usePosition>;
  /** What goes below the picture, in full screen too. */
  children?: ComponentChildren;
}

/** The visualiser. */
export function Instances({ bench, instances, position, children }: Props) {
  const index = Math.min(position.instance.value, instances.length - 1);
  const view = useShown<(typeof VIEWS)[number]>("view", "Graph", (view) => VIEWS.includes(view));
  const isTheming = useSignal(false);
  const viewer = useRef<HTMLDivElement>(null);
  const themeFile = bench.files.editors.value.find(({ name }) => isThemeFile(name));
  const themeText = themeFile?.text.value ?? "";
  const theme = useMemo(() => new Theme(themeText), [themeText]);
  const instance = instances[index];
  const trace = useMemo(() => instance && traceOf(instance), [instance]);
  const step = position.step.value;
  const relations = trace?.states[stateAt(trace, step)];
  if (!trace || !relations) return null;
  const before = step > 0 ? trace.states[stateAt(trace, step - 1)] : undefined;
  const moveTo = (to: number) => {
    position.step.value = to;
  };

  const saveTheme = (text: string) => bench.files.write({ name: themeFile?.name ?? "theme.thm", text });
  const toggleTheming = () => {
    isTheming.value = !isTheming.value;
  };
  return (
    <div class="viewer" ref={viewer}>
      <div class="row">
        <div class="tabs">
          {VIEWS.map((name) => (
            <button
              type="button"
              key={name}
              aria-pressed={view.value === name}
              onClick={() => {
                view.value = name;
              }}
            >
              {name}
            </button>
          ))}
        </div>
        <Pager
          noun="instance"
          index={index}
          length={instances.length}
          onTurn={(to) => {
            position.instance.value = to;
            moveTo(0);
          }}
        />
        {view.value === "Graph" && (
          <div class="tools">
            <button
              {...tool("Theme")}
              aria-expanded={isTheming.value}
              disabled={!theme.isReadable}
              onClick={toggleTheming}
            >
              <Palette />
            </button>
            <PictureTools viewer={viewer} fileName="instance.svg" notify={(message) => bench.notify(message)} />
          </div>
        )}
      </div>
      {instance?.trace && <TraceStrip trace={trace} position={step} onMove={moveTo} />}
      {view.value === "Graph" && (
        <>
          {!theme.isReadable && <p class="bad">{themeFile?.name} is not a theme's XML, so it is ignored.</p>}
          {theme.isReadable && isTheming.value && (
            <ThemePanel relations={relations} theme={theme} onChange={saveTheme} />
          )}
          <Drawing key={instance} states={trace.states} relations={relations} before={before} theme={theme} />
        </>
      )}
      {view.value === "Tables" && <InstanceTables relations={relations} />}
      {view.value === "Text" && <pre class="listing">{relations.map(asText).join("\n")}</pre>}
      {children}
    </div>
  );
}

function asText({ name, owner, tuples }: Relation) {
  return `${owner === null ? "" : `${owner}<:`}${name}={${tuples.map((tuple) => tuple.join("->")).join(", ")}}`;
}
