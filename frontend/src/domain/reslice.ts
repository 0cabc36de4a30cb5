/** Cuts pictures from the axial slices. The server's PNG pictures follow the same rules. */

import { along, depthsOf, dot, type Geometry, norm, normalOf, type Plane, pixelAxes } from "./geometry";

/** Marks a place with no data. No real value reaches it. */
export const OUTSIDE = -32768;

export type Projection = "slice" | "mip" | "minip";

export interface Voxels extends Geometry {
  /** A slice that has not arrived is undefined. */
  slices: readonly (Int16Array | undefined)[];
}

/** The first and last picture within half the thickness of this one. */
export function slabRange(
  geometry: Geometry,
  plane: Plane,
  index: number,
  millimetres: number,
): [number, number] {
  const depths = depthsOf(geometry, plane);
  const near = (depth: number): boolean => Math.abs(depth - (depths[index] ?? 0)) <= millimetres / 2 + 1e-3;
  return [depths.findIndex(near), depths.findLastIndex(near)];
}

/** One picture, or null when it is an axial slice that has not arrived. */
export function reslice(voxels: Voxels, plane: Plane, index: number): Int16Array | null {
  return project(voxels, plane, [index, index], "slice");
}

/** The highest or lowest value along a range of pictures. Never made from part of the range. */
export function project(
  voxels: Voxels,
  plane: Plane,
  [first, last]: readonly [number, number],
  projection: Projection,
): Int16Array | null {
  const { width, height } = voxels.grids[plane];
  const keep = projection === "minip" ? keepLowest : keepHighest;
  if (plane === "axial") {
    const slices = Array.from({ length: last - first + 1 }, (_, at) => voxels.slices[first + at]);
    if (!slices.every((slice) => slice !== undefined)) return null;
    if (slices.length === 1) return slices[0] ?? null;
    const picture = new Int16Array(width * height).fill(OUTSIDE);
    for (const slice of slices) keep(picture, 0, slice, 0, 1, picture.length);
    return picture;
  }
  const picture = new Int16Array(width * height).fill(OUTSIDE);
  if (!voxels.aligned) {
    for (let index = first; index <= last; index++) {
      keep(picture, 0, resample(voxels, plane, index), 0, 1, picture.length);
    }
    return picture;
  }
  const columns = voxels.grids.axial.width;
  const [perPicture, perPixel] = plane === "coronal" ? [columns, 1] : [1, columns];
  voxels.slices.forEach((slice, row) => {
    for (let index = first; slice && index <= last; index++) {
      keep(picture, row * width, slice, index * perPicture, perPixel, width);
    }
  });
  return picture;
}

function keepHighest(
  to: Int16Array,
  at: number,
  from: Int16Array,
  start: number,
  stride: number,
  count: number,
) {
  for (let read = start, write = at; write < at + count; write++, read += stride) {
    const gain = (from[read] as number) - (to[write] as number);
    // No branch: in noise the processor would guess it wrong half the time.
    to[write] = (from[read] as number) - (gain & (gain >> 31));
  }
}

function keepLowest(
  to: Int16Array,
  at: number,
  from: Int16Array,
  start: number,
  stride: number,
  count: number,
) {
  for (let read = start, write = at; write < at + count; write++, read += stride) {
    // Counting from just above OUTSIDE, modulo 2^16, makes it the highest value of all.
    const [next, held] = [
      ((from[read] as number) + 32767) & 0xffff,
      ((to[write] as number) + 32767) & 0xffff,
    ];
    to[write] = held + ((next - held) & ((next - held) >> 31)) - 32767;
  }
}

/** Blends the two slices on either side of each pixel, or takes the nearer. Where slices are missing it draws nothing. */
export function resample(
  voxels: Geometry & { slices: readonly (ArrayLike<number> | undefined)[] },
  plane: Plane,
  index: number,
  blends = true,
): Int16Array {
  const [grid, axial] = [voxels.grids[plane], voxels.grids.axial];
  const [normal, [toX, toY]] = [normalOf(axial), pixelAxes(axial)];
  const depths = Float64Array.from(depthsOf(voxels, "axial"));
  const startsX = Float64Array.from(voxels.positions, (position) => dot(position, toX));
  const startsY = Float64Array.from(voxels.positions, (position) => dot(position, toY));
  const broken = Uint8Array.from(depths, (_, at) => Number(voxels.gaps.includes(at)));
  const [depthStep, xStep, yStep] = [dot(grid.right, normal), dot(grid.right, toX), dot(grid.right, toY)];
  const picture = new Int16Array(grid.width * grid.height);
  const last = depths.length - 1;

  const read = (slice: number, x: number, y: number): number => {
    const column = Math.round(x - (startsX[slice] as number));
    const row = Math.round(y - (startsY[slice] as number));
    const values = voxels.slices[slice];
    if (!values || column < 0 || row < 0 || column >= axial.width || row >= axial.height) return OUTSIDE;
    return values[row * axial.width + column] as number;
  };

  for (let row = 0, above = 0; row < grid.height; row++) {
    const start = along(along(grid.origin, grid.step, index), grid.down, row);
    let [depth, x, y] = [dot(start, normal), dot(start, toX), dot(start, toY)];
    for (
      let at = row * grid.width;
      at < (row + 1) * grid.width;
      at++, depth += depthStep, x += xStep, y += yStep
    ) {
      while (above < last && (depths[above + 1] as number) <= depth) above++;
      while (above > 0 && (depths[above] as number) > depth) above--;
      const past = depth - (depths[above] as number);
      const ahead = above < last ? (depths[above + 1] as number) - depth : Number.POSITIVE_INFINITY;
      if (past <= 0 || above === last || broken[above]) {
        const near = Math.min(Math.abs(past), ahead) <= voxels.usual_step / 2;
        picture[at] = near ? read(past <= ahead ? above : above + 1, x, y) : OUTSIDE;
      } else if (!blends) {
        picture[at] = read(past <= ahead ? above : above + 1, x, y);
      } else {
        const upper = read(above, x, y);
        const lower = read(above + 1, x, y);
        const blended = Math.round(upper + ((lower - upper) * past) / (past + ahead));
        picture[at] = upper === OUTSIDE || lower === OUTSIDE ? OUTSIDE : blended;
      }
    }
  }
  return picture;
}

/** Mean and standard deviation of the pixels centred in a circle. Null if any of them has no data. */
export function regionValues(
  picture: Int16Array,
  { width, height, right, down }: Geometry["grids"][Plane],
  [centerX, centerY]: readonly [number, number],
  radius: number,
): { mean: number; deviation: number } | null {
  const [across, tall] = [norm(right), norm(down)];
  let [count, sum, squares] = [0, 0, 0];
  for (
    let y = Math.max(0, Math.ceil(centerY - radius / tall));
    y < height && (y - centerY) * tall <= radius;
    y++
  ) {
    const half = Math.sqrt(Math.max(0, radius ** 2 - ((y - centerY) * tall) ** 2)) / across;
    for (let x = Math.max(0, Math.ceil(centerX - half)); x < width && x <= centerX + half; x++) {
      const value = picture[y * width + x] as number;
      if (value === OUTSIDE) return null;
      count++;
      sum += value;
      squares += value * value;
    }
  }
  return count
    ? { mean: sum / count, deviation: Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2)) }
    : null;
}
