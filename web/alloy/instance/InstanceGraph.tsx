import { signal, useSignal } from "@preact/signals";
import { Scan, Undo2, ZoomIn, ZoomOut } from "lucide-preact";
import { useEffect, useId, useMemo } from "preact/hooks";
import { messageOf } from "../../shell/format";
import { Camera, ZOOM_STEP } from "./camera";
import { type Box, directRoutes, type Layout, type Point } from "./geometry";
import type { Graph } from "./graph";
import { place } from "./placing";
import { tool } from "./tools";

/** A step of the golden angle keeps any number of hues apart. */
const hueOf = (family: number) => (170 + family * 137.5) % 360;

interface Props {
  graph: Graph;
  /** That of the state before. What differs from it is drawn bold. */
  earlier?: Graph;
  /** Holds `graph` and all that may be shown in its place, so that nothing moves from one to the next. */
  frame: Graph;
  title?: string;
}

export function InstanceGraph(props: Props) {
  const { frame } = props;
  const layout = useSignal<Layout | undefined>(undefined);
  const failure = useSignal("");
  useEffect(() => {
    place(frame).then(
      (placed) => {
        layout.value = placed;
      },
      (error) => {
        failure.value = messageOf(error);
      },
    );
  }, [frame, layout, failure]);

  if (failure.value) return <p class="bad">The graph could not be drawn ({failure.value}).</p>;
  if (frame.nodes.length === 0) return <p class="muted">There are no atoms to draw.</p>;
  if (!layout.value) return <div class="graph" />;
  return <Picture {...props} layout={layout.value} />;
}

function Picture({ graph, earlier, frame, title = "The instance as a graph", layout }: Props & { layout: Layout }) {
  const arrow = useId();
  const camera = useMemo(() => new Camera(layout), [layout]);
  /** The boxes that the user has dragged out of this layout. */
  const dragged = useMemo(() => signal(new Map<string, Box>()), [layout]);
  const pointedAt = useSignal<string | undefined>(undefined);
  const drag = (key: string, by: Point) => {
    const box = dragged.value.get(key) ?? layout.boxes.get(key);
    if (box) dragged.value = new Map(dragged.value).set(key, { ...box, x: box.x + by.x, y: box.y + by.y });
  };
  const putBack = () => {
    dragged.value = new Map();
    camera.reset();
  };
  const pointAt = (key?: string) => {
    pointedAt.value = key;
  };

  const boxes = new Map([...layout.boxes, ...dragged.value]);
  const loosened = frame.edges.filter(({ from, to }) => dragged.value.has(from) || dragged.value.has(to));
  const routes = new Map([...layout.routes, ...directRoutes(loosened, boxes)]);
  const placed = <T extends { key: string }, P>(items: T[], places: Map<string, P>) =>
    items.flatMap((item) => (places.has(item.key) ? [{ ...item, ...(places.get(item.key) as P) }] : []));
  const textOf = ({ key, lines }: { key: string; lines: string[] }) => JSON.stringify([key, lines]);
  const unchanged = earlier && new Set([...earlier.nodes, ...earlier.edges].map(textOf));
  const isChanged = (key: string, lines: string[]) => unchanged && !unchanged.has(textOf({ key, lines }));
  const edges = placed(graph.edges, routes);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/noStaticElementInteractions: keys pan and zoom it.
    <div class="graph" tabIndex={0} onKeyDown={(event) => camera.key(event)}>
      <svg
        ref={camera.picture}
        viewBox={`0 0 ${layout.width} ${layout.height}`}
        style={{ "--height": `${layout.height}px` }}
        role="img"
        data-zoomed={camera.isZoomed.value}
        onPointerDown={(event) => camera.press(event)}
        onPointerMove={(event) => camera.move(event)}
        onPointerUp={(event) => camera.release(event)}
        onPointerCancel={(event) => camera.release(event)}
        onWheel={(event) => camera.wheel(event)}
      >
        <title>{title}</title>
        <marker
          id={arrow}
          viewBox="0 0 10 10"
          refX="9"
          refY="5"
          markerUnits="userSpaceOnUse"
          markerWidth="9"
          markerHeight="9"
          orient="auto"
        >
          <path d="M0,1 L10,5 L0,9 z" />
        </marker>
        <g class="scene" transform={camera.transform}>
          {edges.map(({ key, path, style, lines, from, to }) => (
            <path
              key={key}
              class="edge"
              d={path}
              data-colour={style.color}
              data-changed={isChanged(key, lines)}
              data-line={style.style}
              data-lit={pointedAt.value === from || pointedAt.value === to}
              marker-end={`url(#${arrow})`}
            />
          ))}
          {edges.map(({ key, x, y, lines }) => (
            <Lines key={key} x={x} y={y} lines={lines} />
          ))}
          {placed(graph.nodes, boxes).map(({ key, family, style, ...box }) => (
            <g
              key={key}
              class="atom"
              data-changed={isChanged(key, box.lines)}
              data-colour={style.color}
              style={{ "--family": String(hueOf(family)) }}
              onPointerDown={(event) => camera.press(event, (by) => drag(key, by))}
              onPointerEnter={() => pointAt(key)}
              onPointerLeave={() => pointAt()}
            >
              <Outline shape={style.shape ?? "Box"} {...box} />
              <Lines x={box.x} y={box.y} lines={box.lines} />
            </g>
          ))}
        </g>
      </svg>
      <div class="camera">
        {dragged.value.size > 0 && (
          <button {...tool("Undo dragging")} onClick={putBack}>
            <Undo2 />
          </button>
        )}
        <button {...tool("Zoom out")} onClick={() => camera.zoom(1 / ZOOM_STEP)}>
          <ZoomOut />
        </button>
        <button {...tool("Zoom in")} onClick={() => camera.zoom(ZOOM_STEP)}>
          <ZoomIn />
        </button>
        <button {...tool("Zoom to fit")} onClick={() => camera.fit()}>
          <Scan />
        </button>
      </div>
    </div>
  );
}

/** The Analyzer's many shapes, as the nearest of four that waste no room. */
function Outline({ shape, x, y, width, height }: Box & { shape: string }) {
  const [left, right, top, bottom, slant] = [x - width / 2, x + width / 2, y - height / 2, y + height / 2, 9];
  if (/Trapezoid|Triangle|House|Parallelogram/.test(shape)) {
    return <path d={`M${left},${bottom} L${left + slant},${top} H${right - slant} L${right},${bottom} z`} />;
  }
  if (/agon|Diamond/.test(shape)) {
    const upper = `M${left},${y} L${left + slant},${top} H${right - slant} L${right},${y}`;
    return <path d={`${upper} L${right - slant},${bottom} H${left + slant} z`} />;
  }
  return <rect x={left} y={top} width={width} height={height} rx={/Ellipse|Circle|Egg/.test(shape) ? 20 : 5} />;
}

function Lines({ x, y, lines }: { x: number; y: number; lines: string[] }) {
  return (
    <text y={y}>
      {lines.map((line, index) => (
        <tspan key={index} x={x} dy={`${(index === 0 ? (1 - lines.length) / 2 : 1) * 1.33}em`}>
          {line}
        </tspan>
      ))}
    </text>
  );
}
