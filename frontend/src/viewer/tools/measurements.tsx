/** Shared by the tools that mark a place in the patient. */

import type { Pair } from "../../domain/camera";
import { lengthOf, pointAt } from "../../domain/geometry";
import { reslice, slabRange } from "../../domain/reslice";
import type { Measurement } from "../ViewerStore";
import { CLICK_PIXELS, type Drag, type Outline, type PaneContext } from "./tool";

export const millimetres = (length: number): string => `${length.toFixed(length < 10 ? 1 : 0)} mm`;

/** The point in the patient under the pointer. On a MIP or MinIP it lies on the slice that gave the pixel its value. */
export function pointUnder(
  { view, scan, plane, index, transform, picture }: PaneContext,
  at: Pair,
): number[] {
  const [x, y] = transform.inside(transform.toPixel(at));
  const pixel = Math.round(y) * transform.grid.width + Math.round(x);
  const [first, last] =
    view.state.projection === "slice" ? [0, -1] : slabRange(scan, plane, index, view.state.slab);
  for (let source = first; source <= last; source++) {
    if (reslice(scan, plane, source)?.[pixel] === picture?.[pixel]) return pointAt(scan, plane, source, x, y);
  }
  return pointAt(scan, plane, index, x, y);
}

export function measurementOf(
  { view, scan, plane }: PaneContext,
  kind: string,
  points: number[][],
): Measurement {
  const rounded = points.map((point) => point.map((value) => Math.round(value * 1000) / 1000));
  return { scan: scan.id, content: scan.content, kind, points: rounded, plane, ...view.state.window };
}

function pointOnSlice({ scan, plane, index, transform }: PaneContext, at: Pair): number[] {
  return pointAt(scan, plane, index, ...transform.inside(transform.toPixel(at)));
}

/** Starts a measurement of two points: one where the drag begins, and one that follows the pointer. */
export function drawMeasurement(context: PaneContext, kind: string, from: Pair): Drag {
  const start = pointOnSlice(context, from);
  return dragPoint(context, measurementOf(context, kind, [start, start]), 1);
}

/** Moves one point of a measurement. A measurement that ends up too small to see is dropped. */
export function dragPoint(context: PaneContext, original: Measurement, moved: number): Drag {
  const { view, transform } = context;
  const others = view.state.measurements.filter((other) => other !== original);
  let current = original;
  return {
    move(to) {
      const points = current.points.map((point, at) => (at === moved ? pointOnSlice(context, to) : point));
      current = measurementOf(context, current.kind, points);
      view.set({ measurements: [...others, current] });
    },
    end() {
      if (lengthOf(current) * transform.perMillimetre >= CLICK_PIXELS) view.finishMeasurement(current);
      else view.set({ measurements: others });
    },
  };
}

export const circleAround = ([x, y]: Pair, radius: number): Outline => ({
  shape: <circle cx={x} cy={y} r={radius} />,
  box: { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius },
  radius,
});
