/** A map has a number for each voxel of a coarse grid, which says what structure lies there. */

import type { Pair } from "./camera";
import { contains, type Geometry, nearestIndex, type Plane, pixelOf, type Vector } from "./geometry";
import { resample } from "./reslice";

export interface RegionMap extends Geometry {
  slices: readonly Uint8Array[];
}

/** Zero where there is none. */
export function codeAt(map: RegionMap, point: Vector): number {
  const { width, height } = map.grids.axial;
  const index = nearestIndex(map, "axial", point);
  const [x = 0, y = 0] = pixelOf(map, "axial", index, point).map(Math.round);
  const inside = x >= 0 && y >= 0 && x < width && y < height && contains(map, point);
  return (inside && map.slices[index]?.[y * width + x]) || 0;
}

export function sectionOf(map: RegionMap, plane: Plane, index: number): Uint8Array {
  const { width, height } = map.grids[plane];
  if (plane === "axial") return map.slices[index] ?? new Uint8Array(width * height);
  // What lies outside the scan has a low byte of zero.
  if (!map.aligned) return new Uint8Array(resample(map, plane, index, false));
  const [section, columns] = [new Uint8Array(width * height), map.grids.axial.width];
  const [first, step] = plane === "coronal" ? [index * columns, 1] : [index, columns];
  map.slices.forEach((slice, row) => {
    for (let x = 0; x < width; x++) section[row * width + x] = slice[first + x * step] as number;
  });
  return section;
}

// From the middle of a cell to the middles of its top, right, bottom and left edges, in half pixels.
const EDGES: readonly Pair[] = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

/** For each set of cut edges, as bits: where its line starts, and the rest of its path. */
const CELLS = Array.from({ length: 16 }, (_, cuts) => {
  const [[x, y] = [0, 0], ...ends] = EDGES.filter((_, at) => cuts & (1 << at));
  const spokes = ends.map(([toX, toY]) => `l${toX} ${toY}m${-toX} ${-toY}`).join("");
  const [[toX, toY] = [0, 0]] = ends;
  return { x, y, rest: ends.length === 1 ? `l${toX - x} ${toY - y}` : `l${-x} ${-y}${spokes}` };
});
const [ACROSS, DOWN] = [0b1010, 0b0101];

/**
 * The lines between unlike pixels, by marching squares, as an SVG path in half pixels.
 * With `only`, it is the outline of those codes taken together.
 */
export function outlineOf(section: Uint8Array, width: number, only?: readonly number[]): string {
  const kinds = Uint8Array.from({ length: 256 }, (_, code) => (only ? Number(only.includes(code)) : code));
  const height = section.length / width;
  let [above, below] = [new Uint8Array(width + 2), new Uint8Array(width + 2)];
  // Straight lines are joined up, since the time to draw a path goes by its pieces.
  const downSince = new Int32Array(width + 1).fill(-1);
  let path = "";
  for (let y = 0; y <= height; y++) {
    [above, below] = [below, above];
    if (y === height) below.fill(0);
    else for (let x = 0; x < width; x++) below[x + 1] = kinds[section[y * width + x] as number] as number;
    for (let x = 0, last = 0, across = 0; x <= width; x++) {
      const a = above[x];
      const b = above[x + 1];
      const c = below[x + 1];
      const d = below[x];
      const cuts = Number(a !== b) | (Number(b !== c) << 1) | (Number(c !== d) << 2) | (Number(d !== a) << 3);
      if (!cuts) {
        last = 0;
        continue;
      }
      const since = downSince[x] as number;
      if (cuts === DOWN) downSince[x] = since < 0 ? y : since;
      else if (since >= 0) {
        path += `M${2 * x - 1} ${2 * since - 2}v${2 * (y - since)}`;
        downSince[x] = -1;
      }
      const cell = CELLS[cuts] as (typeof CELLS)[number];
      if (cuts === ACROSS) across = last === ACROSS ? across : x;
      else {
        if (last === ACROSS) path += `M${2 * across - 2} ${2 * y - 1}h${2 * (x - across)}`;
        if (cuts !== DOWN) path += `M${2 * x - 1 + cell.x} ${2 * y - 1 + cell.y}${cell.rest}`;
      }
      last = cuts;
    }
  }
  return path;
}
