import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Windowing, writeGreys } from "./greys";

function bytesOf(values: number[], window: Windowing, inverted = false): number[] {
  const pixels = new Uint32Array(values.length);
  writeGreys(Int16Array.from(values), window, inverted, pixels);
  return [...new Uint8Array(pixels.buffer)];
}

test("a window one value wide is a threshold, as in DICOM's own example", () => {
  expect(bytesOf([-1, 0], { center: 0, width: 1 })).toEqual([0, 0, 0, 255, 255, 255, 255, 255]);
});

test("every value has the grey of DICOM's linear function, in windows that reach past 16 bits too", () => {
  const whole = (min: number, max: number) => fc.integer({ min, max });
  const windows = fc.record({
    center: whole(-80000, 80000).map((twice) => twice / 2),
    width: whole(2, 64000),
  });
  const property = fc.property(
    windows,
    fc.array(whole(-32768, 32767)),
    fc.boolean(),
    (window, values, inverted) => {
      const bytes = bytesOf(values, window, inverted);
      values.forEach((value, at) => {
        const share = Math.min(1, Math.max(0, (value - (window.center - 0.5)) / (window.width - 1) + 0.5));
        const [red = 0, ...rest] = bytes.slice(4 * at, 4 * at + 4);
        expect(Math.abs(red - 255 * (inverted ? 1 - share : share))).toBeLessThan(0.501);
        expect(rest).toEqual([red, red, 255]);
      });
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 200 });
});
