import { expect, test } from "vitest";
import { ScreenTransform } from "./camera";
import { decodeChunk } from "./chunk";
import { crossing, meetingPoint, nearestIndex, pixelOf, pointAt, sideOf } from "./geometry";
import { OUTSIDE, project, regionValues, reslice, slabRange, type Voxels } from "./reslice";

const [LEFT, BACK, DOWN] = [
  [0.5, 0, 0],
  [0, 1, 0],
  [0, 0, -2],
];
const origin = [-10, -20, 30];

/** Three slices of two rows and four columns. Each value spells its slice, row and column. */
const voxels: Voxels = {
  grids: {
    axial: { width: 4, height: 2, count: 3, origin, right: LEFT, down: BACK, step: DOWN },
    coronal: { width: 4, height: 3, count: 2, origin, right: LEFT, down: DOWN, step: BACK },
    sagittal: { width: 2, height: 3, count: 4, origin, right: BACK, down: DOWN, step: LEFT },
  },
  positions: [30, 28, 26].map((z) => [-10, -20, z]),
  usual_step: 2,
  gaps: [],
  aligned: true,
  slices: [0, 100, 200].map((slice) =>
    Int16Array.from([0, 1, 2, 3, 10, 11, 12, 13], (value) => slice + value),
  ),
};
const listed = (picture: Int16Array | null) => picture && [...picture];

test("each plane is cut with the head up and the right or the front on the left", () => {
  expect(listed(reslice(voxels, "coronal", 1))).toEqual([
    10, 11, 12, 13, 110, 111, 112, 113, 210, 211, 212, 213,
  ]);
  expect(listed(reslice(voxels, "sagittal", 3))).toEqual([3, 13, 103, 113, 203, 213]);
});

test("resampling an even volume gives its own voxels", () => {
  for (const plane of ["coronal", "sagittal"] as const) {
    expect(reslice({ ...voxels, aligned: false }, plane, 1)).toEqual(reslice(voxels, plane, 1));
  }
});

test("resampling blends uneven slices and leaves a gap blank", () => {
  const sagittal = { ...voxels.grids.sagittal, height: 5 };
  const positions = [30, 28, 22].map((z) => [-10, -20, z]);
  const uneven = { ...voxels, aligned: false, positions, grids: { ...voxels.grids, sagittal } };
  const firstColumn = (given: Voxels) =>
    listed(reslice(given, "sagittal", 0))?.filter((_, at) => at % 2 === 0);
  expect(firstColumn(uneven)).toEqual([0, 100, 133, 167, 200]);
  expect(firstColumn({ ...uneven, gaps: [1] })).toEqual([0, 100, OUTSIDE, OUTSIDE, 200]);
});

test("a projection is never made from part of its slab", () => {
  const partial = { ...voxels, slices: voxels.slices.map((slice, at) => (at === 2 ? undefined : slice)) };
  expect(slabRange(voxels, "axial", 0, 4)).toEqual([0, 1]);
  expect(project(partial, "axial", [0, 1], "mip")).toEqual(voxels.slices[1]);
  expect(project(partial, "axial", [0, 2], "mip")).toBeNull();
  expect(listed(project(partial, "sagittal", [1, 3], "minip"))).toEqual([1, 11, 101, 111, OUTSIDE, OUTSIDE]);
});

test("projections hold at the ends of the 16-bit range, and ignore places with no data", () => {
  const slices = [
    [-32767, 32767, OUTSIDE, 5],
    [32767, -32767, 7, OUTSIDE],
  ].map((row) => Int16Array.from([...row, ...row]));
  const first = (projection: "mip" | "minip") =>
    listed(project({ ...voxels, slices }, "axial", [0, 1], projection))?.slice(0, 4);
  expect(first("mip")).toEqual([32767, 32767, 7, 5]);
  expect(first("minip")).toEqual([-32767, -32767, 7, 5]);
});

test("a region's mean is of the pixels centred in it, by millimetres", () => {
  const picture = voxels.slices[0] as Int16Array;
  expect(regionValues(picture, voxels.grids.axial, [1, 0], 0.6)?.mean).toBe(1);
  expect(regionValues(picture, voxels.grids.axial, [1, 0], 1)?.mean).toBe((0 + 1 + 2 + 3 + 11) / 5);
});

test("a pixel and its place in the patient lead back to each other on a tilted scan", () => {
  const axial = { ...voxels.grids.axial, down: [0, 0.8, -0.6] };
  const tilted = { ...voxels, grids: { ...voxels.grids, axial } };
  const point = pointAt(tilted, "axial", 2, 3, 1);
  expect(point).toEqual([-8.5, -19.2, 25.4]);
  expect(nearestIndex(tilted, "axial", point)).toBe(2);
  expect(pixelOf(tilted, "axial", 2, point)).toEqual([expect.closeTo(3), expect.closeTo(1)]);
});

test("the planes cross where their indices say", () => {
  const indices = { axial: 2, coronal: 1, sagittal: 3 };
  expect(meetingPoint(voxels, indices)).toEqual([-8.5, -19, 26]);
  expect(crossing(voxels, indices, "coronal", "axial")).toEqual([
    [-0.5, 2],
    [3.5, 2],
  ]);
});

test("side letters come from directions in the patient", () => {
  expect([LEFT, [-1, 0, 0], BACK, DOWN, [0, -0.95, 0.32]].map(sideOf)).toEqual(["L", "R", "P", "I", "AS"]);
});

test("zooming keeps the pixel under the pointer, and proportions stay true", () => {
  const transform = new ScreenTransform(voxels.grids.coronal, { zoom: 1.5, x: 0.3, y: -1 }, [400, 600]);
  const zoomed = new ScreenTransform(transform.grid, transform.zoomed(2, [120, 80]), transform.size);
  expect(zoomed.toPixel([120, 80])).toEqual(
    transform.toPixel([120, 80]).map((value) => expect.closeTo(value)),
  );
  const [[left, top], [right, bottom]] = [transform.toScreen([0, 0]), transform.toScreen([1, 1])];
  expect((bottom - top) / (right - left)).toBeCloseTo(4);
});

test("a chunk's differences wrap round as 16-bit numbers do", () => {
  expect([...decodeChunk(Uint8Array.of(0xff, 0x01, 0x04, 0xff, 0x00, 0x00))]).toEqual([
    -32768, 32767, -32767,
  ]);
});
