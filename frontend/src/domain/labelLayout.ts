/** Where to put the labels of marks, so that each is whole and near its own. */

import type { Pair } from "./camera";
import { clamp } from "./geometry";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const GAP = 12;
const MARGIN = 3;

export const overlap = (one: Box, other: Box): boolean =>
  one.x < other.x + other.width &&
  other.x < one.x + one.width &&
  one.y < other.y + other.height &&
  other.y < one.y + one.height;

/** Beside the mark, and then ever further above and below it. */
function* placesFor(mark: Box, [width, height]: Pair, pane: Pair): Generator<Box> {
  const [lastX, lastY] = [pane[0] - width - GAP, pane[1] - height - MARGIN];
  const [right, left] = [mark.x + mark.width + GAP, mark.x - GAP - width];
  const columns = right > lastX ? [left, right] : [right, left];
  const level = clamp(mark.y + (mark.height - height) / 2, MARGIN, lastY);
  for (const xs of [columns, [MARGIN, lastX]]) {
    for (let away = 0; away < pane[1]; away += height + MARGIN) {
      for (const x of xs) {
        for (const y of [level + away, level - away]) {
          yield { x: Math.max(MARGIN, Math.min(x, lastX)), y: clamp(y, MARGIN, lastY), width, height };
        }
      }
    }
  }
}

/** A label has no place if its mark is out of the pane, or the pane is full. Earlier ones choose first. */
export function arrange(labels: { mark: Box; size: Pair }[], pane: Pair, fixed: Box[]): (Box | null)[] {
  const taken = [...fixed];
  return labels.map(({ mark, size }) => {
    if (!overlap(mark, { x: 0, y: 0, width: pane[0], height: pane[1] })) return null;
    // It covers a mark only when nothing else is left.
    for (const avoided of [[...taken, ...labels.map((one) => one.mark)], taken]) {
      for (const box of placesFor(mark, size, pane)) {
        if (avoided.some((other) => overlap(box, other))) continue;
        taken.push(box);
        return box;
      }
    }
    return null;
  });
}

/** From a label to the edge of its circle, or with no radius to the middle of its ruler. */
export function leader(label: Box, mark: Box, radius: number): Record<"x1" | "y1" | "x2" | "y2", number> {
  const [x, y] = [mark.x + mark.width / 2, mark.y + mark.height / 2];
  const [x1, y1] = [clamp(x, label.x + GAP, label.x + label.width - GAP), label.y + label.height / 2];
  const share = radius / (Math.hypot(x1 - x, y1 - y) || 1);
  return { x1, y1, x2: x + (x1 - x) * share, y2: y + (y1 - y) * share };
}
