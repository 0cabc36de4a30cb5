/** Pixels and patient positions. Vectors are millimetres toward the left, the back and the head (LPS). */

export const PLANES = ["axial", "coronal", "sagittal"] as const;
export type Plane = (typeof PLANES)[number];
export type Vector = readonly number[];

/** Pixel (x, y) of picture i is centred on origin + x·right + y·down + i·step. */
export interface Grid {
  width: number;
  height: number;
  count: number;
  origin: Vector;
  right: Vector;
  down: Vector;
  step: Vector;
}

export interface Geometry {
  grids: Record<Plane, Grid>;
  /** Where each axial slice really starts: they may be tilted, uneven or missing. */
  positions: readonly Vector[];
  usual_step: number;
  gaps: readonly number[];
  aligned: boolean;
}

/** The kinds of mark that the API accepts as a pin. */
export const PLACE_KINDS = ["point", "length", "region"] as const;

/** A point, the two ends of a length, or a region's centre and a point on its edge. */
export interface Place {
  scan: number;
  content: string;
  kind: (typeof PLACE_KINDS)[number];
  points: number[][];
  /** "figure" means a picture of an image set. Its point is x and y in pixels, then the picture's number. */
  plane: Plane | "figure";
  center: number;
  width: number;
}

/** Copies just the fields of a Place, for example from a pin. */
export const placeOf = ({ scan, content, kind, points, plane, center, width }: Place): Place => ({
  scan,
  content,
  kind,
  points,
  plane,
  center,
  width,
});

export const dot = (a: Vector, b: Vector): number =>
  a.reduce((sum, value, i) => sum + value * (b[i] ?? 0), 0);
export const norm = (a: Vector): number => Math.hypot(...a);
export const along = (from: Vector, step: Vector, times: number): number[] =>
  from.map((value, i) => value + times * (step[i] ?? 0));
export const clamp = (value: number, low: number, high: number): number =>
  Math.min(high, Math.max(low, value));

function cross([a = 0, b = 0, c = 0]: Vector, [x = 0, y = 0, z = 0]: Vector): number[] {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}

/** The unit normal of a plane's pictures, on the side where the index rises. */
export function normalOf(grid: Grid): number[] {
  const normal = cross(grid.right, grid.down);
  return along([0, 0, 0], normal, (dot(normal, grid.step) < 0 ? -1 : 1) / norm(normal));
}

/** Two vectors whose dot products with an offset give its x and y in pixels, even on a sheared grid. */
export function pixelAxes(grid: Grid): [Vector, Vector] {
  const normal = normalOf(grid);
  const dual = (axis: Vector, other: Vector): Vector => {
    const across = cross(other, normal);
    return along([0, 0, 0], across, 1 / dot(across, axis));
  };
  return [dual(grid.right, grid.down), dual(grid.down, grid.right)];
}

export function originOf(geometry: Geometry, plane: Plane, index: number): Vector {
  const grid = geometry.grids[plane];
  return (plane === "axial" && geometry.positions[index]) || along(grid.origin, grid.step, index);
}

export function pointAt(geometry: Geometry, plane: Plane, index: number, x: number, y: number): number[] {
  const grid = geometry.grids[plane];
  return along(along(originOf(geometry, plane, index), grid.right, x), grid.down, y);
}

/** How far each picture of a plane lies along its normal. */
export function depthsOf(geometry: Geometry, plane: Plane): number[] {
  const grid = geometry.grids[plane];
  const normal = normalOf(grid);
  return Array.from({ length: grid.count }, (_, index) => dot(originOf(geometry, plane, index), normal));
}

export function nearestIndex(geometry: Geometry, plane: Plane, point: Vector): number {
  const grid = geometry.grids[plane];
  const normal = normalOf(grid);
  const distance = (index: number): number =>
    dot(originOf(geometry, plane, index), normal) - dot(point, normal);
  let [low, high] = [0, grid.count - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (distance(middle) < 0) low = middle;
    else high = middle;
  }
  return Math.abs(distance(low)) <= Math.abs(distance(high)) ? low : high;
}

export function pixelOf(geometry: Geometry, plane: Plane, index: number, point: Vector): [number, number] {
  const [toX, toY] = pixelAxes(geometry.grids[plane]);
  const offset = along(point, originOf(geometry, plane, index), -1);
  return [dot(offset, toX), dot(offset, toY)];
}

/** The centre of a ruler is its midpoint. A region's first point is its centre, and the second is on its edge. */
export function centreOf({ kind, points: [from = [], to = from] }: Place): Vector {
  return kind === "length" ? along(from, along(to, from, -1), 0.5) : from;
}

/** A tilted scan's other planes show space around it. The server allows a little more than this. */
export function contains(geometry: Geometry, point: Vector): boolean {
  const grid = geometry.grids.axial;
  const depths = depthsOf(geometry, "axial");
  const depth = dot(point, normalOf(grid));
  const [x, y] = pixelOf(geometry, "axial", nearestIndex(geometry, "axial", point), point);
  const beyond = Math.max((depths[0] ?? 0) - depth, depth - (depths.at(-1) ?? 0)) / geometry.usual_step;
  return Math.max(beyond, -x, -y, x - grid.width + 1, y - grid.height + 1) <= 0.9;
}

export function lengthOf(place: Pick<Place, "points">): number {
  const [from = [], to = from] = place.points;
  return norm(along(to, from, -1));
}

/** The side of the patient that a direction points to. An oblique one gets a second letter. */
export function sideOf(direction: Vector): string {
  return direction
    .map((value, axis) => ({
      size: Math.abs(value) / norm(direction),
      letter: (value > 0 ? "LPS" : "RAI")[axis],
    }))
    .filter(({ size }) => size > 0.25)
    .sort((a, b) => b.size - a.size)
    .map(({ letter }) => letter)
    .join("");
}

/** Where a picture of another plane cuts this one: two pixels, at opposite edges. */
export function crossing(
  geometry: Geometry,
  indices: Record<Plane, number>,
  plane: Plane,
  other: Plane,
): [[number, number], [number, number]] {
  const grid = geometry.grids[plane];
  const normal = normalOf(geometry.grids[other]);
  const offset = along(
    originOf(geometry, other, indices[other]),
    originOf(geometry, plane, indices[plane]),
    -1,
  );
  const [a, b, c] = [dot(grid.right, normal), dot(grid.down, normal), dot(offset, normal)];
  const atX = (x: number): [number, number] => [x, (c - a * x) / b];
  const atY = (y: number): [number, number] => [(c - b * y) / a, y];
  return Math.abs(b) / norm(grid.down) > Math.abs(a) / norm(grid.right)
    ? [atX(-0.5), atX(grid.width - 0.5)]
    : [atY(-0.5), atY(grid.height - 0.5)];
}

/** Where the three pictures on screen meet. */
export function meetingPoint(geometry: Geometry, indices: Record<Plane, number>): number[] {
  const normals = PLANES.map((plane) => normalOf(geometry.grids[plane]));
  return PLANES.reduce(
    (sum, plane, at) => {
      const [own = [], next = [], last = []] = [0, 1, 2].map((step) => normals[(at + step) % 3]);
      const edge = cross(next, last);
      return along(sum, edge, dot(originOf(geometry, plane, indices[plane]), own) / dot(edge, own));
    },
    [0, 0, 0],
  );
}
