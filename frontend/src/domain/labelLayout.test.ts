import { expect, test } from "vitest";
import { arrange, type Box, leader, overlap } from "./labelLayout";

const at = (x: number, y: number) => ({ mark: { x, y, width: 10, height: 0 }, size: [150, 22] as const });

test.each([
  [0, 0],
  [150, 200],
  [295, 399],
])("labels of marks at %i, %i stay in the pane and cover nothing", (x, y) => {
  const letter = { x: 6, y: 190, width: 14, height: 18 };
  const boxes = arrange(Array(12).fill(at(x, y + 0.5)), [300, 400], [letter]) as Box[];
  for (const box of boxes) {
    expect(Math.min(box.x, box.y, 300 - box.x - box.width, 400 - box.y - box.height)).toBeGreaterThan(0);
    expect([letter, ...boxes].filter((other) => overlap(box, other))).toEqual([box]);
  }
});

test("a label is beside its mark, and goes when the mark is panned out of view", () => {
  expect(arrange([at(50, 100), at(-50, 100)], [300, 400], [])).toEqual([
    { x: 72, y: 89, width: 150, height: 22 },
    null,
  ]);
});

test("a line leads from a label to the edge of its own circle", () => {
  const [label, circle] = [
    { x: 0, y: 0, width: 200, height: 20 },
    { x: 90, y: 90, width: 20, height: 20 },
  ];
  expect(leader(label, circle, 10)).toEqual({ x1: 100, y1: 10, x2: 100, y2: 90 });
});
