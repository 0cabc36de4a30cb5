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

/**
 * The lines between unlike pixels, by marching squares, as an SVG path in half pixels.
 * With `only`, it is the outline of those codes taken together.
 */
export function outlineOf(section: Uint8Array, width: number, only?: readonly number[]): string {
  const kinds = Uint8Array.from({ length: 256 }, (_, code) => (only ? Number(only.includes(code)) : code));
  const height = section.length / width;
  let [above, below] = [new Uint8Array(width + 2), new Uint8Array(width + 2)];
  let path = "";
  for (let y = 0; y <= height; y++) {
    [above, below] = [below, above];
    if (y === height) below.fill(0);
    else for (let x = 0; x < width; x++) below[x + 1] = kinds[section[y * width + x] as number] as number;
    for (let x = 0; x <= width; x++) {
      const a = above[x];
      const b = above[x + 1];
      const c = below[x + 1];
      const d = below[x];
      if (a === b && b === c && c === d) continue;
      const cuts = [a !== b, b !== c, c !== d, d !== a];
      const ends = EDGES.filter((_, at) => cuts[at]).map(([dx, dy]) => `${2 * x - 1 + dx} ${2 * y - 1 + dy}`);
      path +=
        ends.length === 2
          ? `M${ends[0]} ${ends[1]}`
          : ends.map((end) => `M${2 * x - 1} ${2 * y - 1} ${end}`).join("");
    }
  }
  return path;
}
