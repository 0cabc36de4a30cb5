/** Properties of any volume. geometry.test.ts has worked examples. */

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { along, nearestIndex, PLANES, type Plane, pixelOf, pointAt } from "./geometry";
import { OUTSIDE, project, reslice, slabRange, type Voxels } from "./reslice";

const SEEDED = { seed: 1, numRuns: 60 };
const ORIGIN = [-10, -20, 30];
const side = fc.integer({ min: 1, max: 5 });
const spacing = fc.constantFrom(0.5, 0.703125, 1, 2.5);
const value = fc.oneof(fc.integer({ min: -32767, max: 32767 }), fc.constant(OUTSIDE));

/** An untilted scan, whose axial slices run from the head down. */
const volumes = fc
  .tuple(side, side, side, spacing, spacing, spacing)
  .chain(([columns, rows, count, x, y, z]) => {
    const [left, back, feet] = [
      [x, 0, 0],
      [0, y, 0],
      [0, 0, -z],
    ];
    const slice = fc.array(value, { minLength: columns * rows, maxLength: columns * rows });
    return fc.array(slice, { minLength: count, maxLength: count }).map(
      (slices): Voxels => ({
        grids: {
          axial: { width: columns, height: rows, count, origin: ORIGIN, right: left, down: back, step: feet },
          coronal: {
            width: columns,
            height: count,
            count: rows,
            origin: ORIGIN,
            right: left,
            down: feet,
            step: back,
          },
          sagittal: {
            width: rows,
            height: count,
            count: columns,
            origin: ORIGIN,
            right: back,
            down: feet,
            step: left,
          },
        },
        positions: slices.map((_, at) => along(ORIGIN, feet, at)),
        usual_step: z,
        gaps: [],
        aligned: true,
        slices: slices.map((values) => Int16Array.from(values)),
      }),
    );
  });

/** A volume, and one picture in one of its planes. */
const pictures = fc
  .tuple(volumes, fc.constantFrom(...PLANES), fc.nat())
  .map(([voxels, plane, at]) => ({ voxels, plane, index: at % voxels.grids[plane].count }));

/** Looks a patient position up in the stored slices, without the code under test. */
function voxelAt({ grids: { axial }, slices }: Voxels, point: number[]): number | undefined {
  const [column = 0, row = 0, slice = 0] = [axial.right, axial.down, axial.step].map((step, axis) =>
    Math.round(((point[axis] as number) - (ORIGIN[axis] as number)) / (step[axis] as number)),
  );
  return slices[slice]?.[row * axial.width + column];
}

function pixelsOf(voxels: Voxels, plane: Plane): [number, number][] {
  const { width, height } = voxels.grids[plane];
  return Array.from({ length: width * height }, (_, at) => [at % width, Math.floor(at / width)]);
}

test("every pixel in every plane shows the voxel at its position in the patient", () => {
  const property = fc.property(pictures, ({ voxels, plane, index }) => {
    const expected = pixelsOf(voxels, plane).map(([x, y]) =>
      voxelAt(voxels, pointAt(voxels, plane, index, x, y)),
    );
    expect([...(reslice(voxels, plane, index) ?? [])]).toEqual(expected);
  });
  return fc.assert(property, SEEDED);
});

test("a pixel's position in the patient leads back to its picture and its pixel", () => {
  const property = fc.property(pictures, ({ voxels, plane, index }) => {
    for (const [x, y] of pixelsOf(voxels, plane)) {
      const point = pointAt(voxels, plane, index, x, y);
      expect(nearestIndex(voxels, plane, point)).toBe(index);
      expect(pixelOf(voxels, plane, index, point)).toEqual([expect.closeTo(x), expect.closeTo(y)]);
    }
  });
  return fc.assert(property, SEEDED);
});

test("resampling and direct reslicing agree on an even scan with no holes", () => {
  const property = fc.property(pictures, ({ voxels: given, plane, index }) => {
    const slices = given.slices.map((slice) => slice?.map((one) => (one === OUTSIDE ? 0 : one)));
    const voxels = { ...given, slices };
    expect(reslice({ ...voxels, aligned: false }, plane, index)).toEqual(reslice(voxels, plane, index));
  });
  return fc.assert(property, SEEDED);
});

test.each([
  ["mip", Math.max],
  ["minip", Math.min],
] as const)(
  "a %s is the extreme of the slices in its slab, ignoring places with no data",
  (kind, extreme) => {
    const property = fc.property(pictures, fc.nat(10), ({ voxels, plane, index }, millimetres) => {
      const step = Math.hypot(...voxels.grids[plane].step);
      const inSlab = [...Array(voxels.grids[plane].count).keys()].filter(
        (other) => Math.abs(other - index) * step <= millimetres / 2,
      );
      const expected = pixelsOf(voxels, plane).map(([x, y]) => {
        const values = inSlab
          .map((other) => voxelAt(voxels, pointAt(voxels, plane, other, x, y)) as number)
          .filter((one) => one !== OUTSIDE);
        return values.length ? extreme(...values) : OUTSIDE;
      });
      const range = slabRange(voxels, plane, index, millimetres);
      expect([...(project(voxels, plane, range, kind) ?? [])]).toEqual(expected);
    });
    fc.assert(property, SEEDED);
  },
);

test("a slice that has not loaded is blank in every plane, and never shows another's values", () => {
  const property = fc.property(pictures, fc.nat(), ({ voxels, plane, index }, at) => {
    const missing = at % voxels.slices.length;
    const partial = {
      ...voxels,
      slices: voxels.slices.map((one, slice) => (slice === missing ? undefined : one)),
    };
    const { width } = voxels.grids[plane];
    const whole = reslice(voxels, plane, index);
    const expected =
      plane !== "axial"
        ? whole?.fill(OUTSIDE, missing * width, (missing + 1) * width)
        : index === missing
          ? null
          : whole;
    expect(reslice(partial, plane, index)).toEqual(expected);
  });
  return fc.assert(property, SEEDED);
});
