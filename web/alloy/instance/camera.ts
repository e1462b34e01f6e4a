// Panning, zooming and dragging in a picture, by pointer, wheel and keyboard.

import { computed, signal } from "@preact/signals";
import { MARGIN, type Point } from "./geometry";

export const ZOOM_STEP = 1.5;
/** As a share of the size at which the picture fits. */
const LEAST_SCALE = 0.25;
/** In pixels to a unit of the layout. */
const GREATEST_MAGNIFICATION = 4;
const KEY_STEP_PIXELS = 60;
const WHEEL_PIXELS_PER_STEP = 100;
const FITTED = { x: 0, y: 0, scale: 1 };

/** Takes how far something has been dragged, in the units of the layout. */
type Drag = (by: Point) => void;

/** The `viewBox` of the picture always holds the whole layout. What moves is the scene within it. */
export class Camera {
  readonly picture: { current: SVGSVGElement | null } = { current: null };
  private readonly view = signal(FITTED);
  readonly transform = computed(() => {
    const { x, y, scale } = this.view.value;
    return `translate(${x} ${y}) scale(${scale})`;
  });
  readonly isZoomed = computed(() => this.view.value.scale > 1);
  /** Those that are pressed, each where it was last, and with what it holds. */
  private readonly pointers = new Map<number, Point & { drag?: Drag }>();

  constructor(private readonly size: { width: number; height: number }) {}

  /** Shows the whole layout, and any part of the scene that has been dragged out of it. */
  fit() {
    const { width, height } = this.size;
    const scene = this.picture.current?.querySelector<SVGGElement>(".scene")?.getBBox() ?? new DOMRect();
    const left = scene.x < 0 ? scene.x - MARGIN : 0;
    const top = scene.y < 0 ? scene.y - MARGIN : 0;
    const right = scene.x + scene.width > width ? scene.x + scene.width + MARGIN : width;
    const bottom = scene.y + scene.height > height ? scene.y + scene.height + MARGIN : height;
    const scale = Math.min(width / (right - left), height / (bottom - top));
    this.view.value = { x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2, scale };
  }

  reset() {
    this.view.value = FITTED;
  }

  /** What is under `fixed` stays there. */
  zoom(factor: number, fixed: Point = { x: this.size.width / 2, y: this.size.height / 2 }) {
    const { x, y, scale } = this.view.value;
    const greatest = Math.max(1, GREATEST_MAGNIFICATION * this.unitsPerPixel());
    const next = Math.min(greatest, Math.max(Math.min(scale, LEAST_SCALE), scale * factor));
    const change = next / scale;
    this.view.value = { x: fixed.x + (x - fixed.x) * change, y: fixed.y + (y - fixed.y) * change, scale: next };
  }

  press(event: PointerEvent, drag?: Drag) {
    if (event.button !== 0 || this.pointers.has(event.pointerId)) return;
    this.picture.current?.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, { ...this.pointOf(event), drag });
  }

  move(event: PointerEvent) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const now = this.pointOf(event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== last);
    this.pointers.set(event.pointerId, { ...last, ...now });
    const { scale } = this.view.value;
    if (other) {
      const gap = ({ x, y }: Point) => Math.hypot(x - other.x, y - other.y) || 1;
      this.pan((now.x - last.x) / 2, (now.y - last.y) / 2);
      this.zoom(gap(now) / gap(last), { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
    } else if (last.drag) {
      last.drag({ x: (now.x - last.x) / scale, y: (now.y - last.y) / scale });
    } else {
      this.pan(now.x - last.x, now.y - last.y);
    }
  }

  release({ pointerId }: PointerEvent) {
    this.pointers.delete(pointerId);
  }

  /** The bare wheel scrolls the page, unless the picture has the screen to itself. A touchpad's pinch comes with Ctrl. */
  wheel(event: WheelEvent) {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    const steps = event.deltaMode === event.DOM_DELTA_PIXEL ? event.deltaY / WHEEL_PIXELS_PER_STEP : event.deltaY;
    this.zoom(ZOOM_STEP ** -Math.max(-1, Math.min(1, steps)), this.pointOf(event));
  }

  key(event: KeyboardEvent) {
    const step = KEY_STEP_PIXELS * this.unitsPerPixel();
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => this.pan(step, 0),
      ArrowRight: () => this.pan(-step, 0),
      ArrowUp: () => this.pan(0, step),
      ArrowDown: () => this.pan(0, -step),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      "0": () => this.fit(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  private pan(dx: number, dy: number) {
    const { x, y, scale } = this.view.value;
    this.view.value = { x: x + dx, y: y + dy, scale };
  }

  private frame() {
    return this.picture.current?.getBoundingClientRect() ?? new DOMRect(0, 0, 1, 1);
  }

  private unitsPerPixel() {
    const { width, height } = this.frame();
    return Math.max(this.size.width / width, this.size.height / height);
  }

  /** In the units of the `viewBox`, which is centred in its element. */
  private pointOf({ clientX, clientY }: MouseEvent): Point {
    const { x, y, width, height } = this.frame();
    const units = this.unitsPerPixel();
    return {
      x: this.size.width / 2 + (clientX - x - width / 2) * units,
      y: this.size.height / 2 + (clientY - y - height / 2) * units,
    };
  }
}
