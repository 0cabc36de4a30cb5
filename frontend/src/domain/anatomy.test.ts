import { expect, test } from "vitest";
import {
  type Anatomy,
  captionOf,
  type Link,
  misplacement,
  pinFaults,
  type Region,
  regionsOf,
} from "./anatomy";
import type { Place } from "./geometry";
import { outlineOf, type RegionMap, sectionOf } from "./regionMap";

const [X, Y, DOWN] = [
  [10, 0, 0],
  [0, 10, 0],
  [0, 0, -10],
];
const grid = (
  width: number,
  height: number,
  count: number,
  right: number[],
  down: number[],
  step: number[],
) => ({
  width,
  height,
  count,
  right,
  down,
  step,
  origin: [0, 0, 0],
});
/** Ten slices of 20 by 3 voxels: the right lung, and the left upper lobe above the left lower. */
const map: RegionMap = {
  grids: {
    axial: grid(20, 3, 10, X, Y, DOWN),
    coronal: grid(20, 10, 3, X, DOWN, Y),
    sagittal: grid(3, 10, 20, Y, DOWN, X),
  },
  positions: Array.from({ length: 10 }, (_, at) => [0, 0, -10 * at]),
  usual_step: 10,
  gaps: [],
  aligned: true,
  slices: Array.from({ length: 10 }, (_, at) =>
    Uint8Array.from({ length: 60 }, (_, voxel) =>
      voxel % 20 < 7 ? 200 : voxel % 20 < 13 ? 0 : at < 5 ? 10 : 11,
    ),
  ),
};
const region = (name: string, codes: number[], x: number): Region => ({
  name,
  codes,
  source: "mask",
  side: name.split(" ")[0] ?? "",
  lobe: name.endsWith("lobe") ? (name.split(" ")[1] ?? "") : "",
  point: [x, 10, -40],
  centre: [x, 10, -40],
  box: [
    [x - 35, -5, -95],
    [x + 35, 25, 5],
  ],
});
const anatomy: Anatomy = {
  map,
  candidates: [],
  regions: [
    region("right lung", [200], 30),
    region("left lung", [10, 11], 160),
    region("left upper lobe", [10], 160),
    region("left lower lobe", [11], 160),
  ],
};
const lobe = (side: string, which: "upper" | "lower"): Link => ({
  regions: [[`${side} ${which} lobe`, `${side} lung`]],
  window: "lung",
  candidates: null,
  side,
  lobes: [which],
  start: 0,
  end: 15,
});

test("a lobe with no mask falls back on its lung, and says so", () => {
  const link = lobe("right", "upper");
  expect(captionOf(link, regionsOf(link, anatomy))).toBe(
    "Right lung, from a mask. There is no mask of the right upper lobe.",
  );
});

test.each([
  ["left", [160, 10, -80], null],
  ["left", [160, 10, -42], null],
  ["left", [160, 10, -10], { side: "left", lobes: ["upper"] }],
  ["left", [30, 10, -80], { side: "right", lobes: [] }],
  ["left", [95, 10, -80], null],
  ["right", [30, 10, -10], null],
])("a pin on the %s lower lobe at %s", (side, point, correction) => {
  expect(misplacement(lobe(side, "lower"), point, anatomy)?.correction ?? null).toEqual(correction);
});

test("a ruler corrects the size and the place of its own sentence only", () => {
  const text = "Left lower lobe mass, 31 mm. No more.";
  const sentences = [
    { start: 0, end: 28, links: [lobe("left", "lower")], sizes: [{ start: 22, end: 27, mm: [31] }] },
  ];
  const ruler = {
    kind: "length",
    points: [
      [24, 10, -80],
      [36, 10, -80],
    ],
  } as Place;
  const offered = (start: number, end: number) =>
    pinFaults({ ...ruler, start, end }, text, sentences, anatomy).map(({ replacement }) => replacement);
  expect(offered(16, 20)).toEqual(["Right lung", "12 mm"]);
  expect(offered(29, 31)).toEqual([]);
});

test.each(["coronal", "sagittal"] as const)(
  "a %s section is the same when it has to be resampled",
  (plane) => {
    const index = plane === "coronal" ? 1 : 15;
    expect(sectionOf({ ...map, aligned: false }, plane, index)).toEqual(sectionOf(map, plane, index));
  },
);

test("an outline runs half way between the pixels, and closes at the picture's edge", () => {
  expect(outlineOf(Uint8Array.of(7, 9), 2, [9])).toBe("M2 -1l-1 1M3 0l-1 -1M1 0l1 1M3 0l-1 1");
  expect(outlineOf(new Uint8Array(9).fill(1), 3).match(/M[^M]*[hv]\d+/g)).toEqual([
    "M0 -1h4",
    "M-1 0v4",
    "M5 0v4",
    "M0 5h4",
  ]);
});
