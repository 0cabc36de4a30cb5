/** What the mouse and the trackpad do in a pane. */

import type { Pair, ScreenTransform } from "../domain/camera";
import { clamp, lengthOf, type Place, type Plane, pointAt } from "../domain/geometry";
import { reslice, slabRange } from "../domain/reslice";
import type { ViewerStore } from "./ViewerStore";
import type { Scan } from "./Volume";

export const MOUSE = [
  ["Scroll slices", ["Wheel", "Two fingers"]],
  ["Window", ["Drag"]],
  ["Pan", ["Middle drag", "Shift drag"]],
  ["Zoom", ["Right drag", "Pinch"]],
  ["Show a point in every plane", ["Click"]],
  ["Enlarge a view", ["Double click"]],
] as const;

export interface PaneContext {
  view: ViewerStore;
  scan: Scan;
  plane: Plane;
  index: number;
  transform: ScreenTransform;
  picture: Int16Array | null;
}

export interface Drag {
  move(to: Pair): void;
  end(): void;
}

const CLICK_PIXELS = 4;
const TRACKPAD_PIXELS = 24;
let wheel = { at: 0, rest: 0 };

export function onWheel(
  { view, plane, transform }: Pick<PaneContext, "view" | "plane" | "transform">,
  event: WheelEvent,
  at: Pair,
  scroll = (steps: number) => view.scroll(steps, plane),
): void {
  event.preventDefault();
  // Browsers report a pinch as the wheel with Ctrl held.
  if (event.ctrlKey) {
    view.setCamera(plane, transform.zoomed(Math.exp(-clamp(event.deltaY, -20, 20) / 100), at));
    return;
  }
  // A notch is one slice, however far the system says it went. A trackpad's small steps add up.
  const notch = event.deltaMode !== 0 || Math.abs(event.deltaY) >= 50 || event.timeStamp - wheel.at > 150;
  const steps = notch ? Math.sign(event.deltaY) : Math.trunc((wheel.rest + event.deltaY) / TRACKPAD_PIXELS);
  wheel = { at: event.timeStamp, rest: notch ? 0 : wheel.rest + event.deltaY - steps * TRACKPAD_PIXELS };
  if (steps) scroll(steps);
}

/** On a projection, the point is on the slice that the pixel's value came from. */
function pointUnder({ view, scan, plane, index, transform, picture }: PaneContext, at: Pair): number[] {
  const [x, y] = transform.inside(transform.toPixel(at));
  const pixel = Math.round(y) * transform.grid.width + Math.round(x);
  const [first, last] =
    view.state.projection === "slice" ? [0, -1] : slabRange(scan, plane, index, view.state.slab);
  for (let source = first; source <= last; source++) {
    if (reslice(scan, plane, source)?.[pixel] === picture?.[pixel]) return pointAt(scan, plane, source, x, y);
  }
  return pointAt(scan, plane, index, x, y);
}

function placeOf({ view, scan, plane }: PaneContext, kind: Place["kind"], points: number[][]): Place {
  const rounded = points.map((point) => point.map((value) => Math.round(value * 1000) / 1000));
  return { scan: scan.id, content: scan.content, kind, points: rounded, plane, ...view.state.window };
}

/** Draws a new measurement, or moves one end of `held`. */
export function startMeasuring(context: PaneContext, from: Pair, held?: { place: Place; end: number }): Drag {
  const { view, scan, plane, index, transform } = context;
  const under = (at: Pair): number[] =>
    pointAt(scan, plane, index, ...transform.inside(transform.toPixel(at)));
  const kind = held?.place.kind ?? (view.state.tool === "region" ? "region" : "length");
  const others = view.state.measurements.filter((other) => other !== held?.place);
  let place = held?.place ?? placeOf(context, kind, [under(from), under(from)]);
  return {
    move(to) {
      place = placeOf(
        context,
        kind,
        place.points.map((point, end) => (end === (held?.end ?? 1) ? under(to) : point)),
      );
      view.set({ measurements: [...others, place] });
    },
    end() {
      if (lengthOf(place) * transform.perMillimetre >= CLICK_PIXELS) view.offer(place);
      else view.set({ measurements: others });
    },
  };
}

export function startDrag(context: PaneContext, event: PointerEvent, from: Pair): Drag {
  const { view, transform, picture } = context;
  const { tool } = view.state;
  const onPicture = !movesCamera(event) && !!picture && transform.holds(transform.toPixel(from));
  if (onPicture && (tool === "length" || tool === "region")) return startMeasuring(context, from);
  return startLooking(context, event, from, () => {
    if (!onPicture) return;
    const point = pointUnder(context, from);
    view.goTo(point);
    if (tool === "point") view.offer(placeOf(context, "point", [point]));
  });
}

function movesCamera(event: PointerEvent): "pan" | "zoom" | null {
  if (event.button === 1 || event.shiftKey) return "pan";
  return event.button === 2 || event.altKey || event.ctrlKey ? "zoom" : null;
}

/** Pans, zooms or sets the window. A plain press that does not move is a click. */
export function startLooking(
  { view, plane, transform }: Pick<PaneContext, "view" | "plane" | "transform">,
  event: PointerEvent,
  from: Pair,
  click: () => void,
): Drag {
  const { window } = view.state;
  const motion = movesCamera(event);
  let moved = false;
  return {
    move(to) {
      const [right, down] = [to[0] - from[0], to[1] - from[1]];
      moved ||= Math.hypot(right, down) >= CLICK_PIXELS;
      if (!moved) return;
      if (motion === "pan") view.setCamera(plane, transform.panned([right, down]));
      else if (motion === "zoom") view.setCamera(plane, transform.zoomed(Math.exp(-down / 200), from));
      else {
        const rate = clamp(window.width / 400, 0.5, 6);
        const center = clamp(Math.round(window.center + down * rate), -32000, 32000);
        view.set({ window: { center, width: clamp(Math.round(window.width + right * rate), 2, 64000) } });
      }
    },
    end() {
      if (!moved && !motion) click();
    },
  };
}
