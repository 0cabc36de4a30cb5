import { expect, test } from "vitest";
import { parseNumber } from "./parseNumber";

test("a decimal is read with a point or a comma", () => {
  const read = ["7.5", "7,5", " 7. ", ".05", "7.5.1", "", "-1", "11"].map((text) =>
    parseNumber(text, { max: 10 }),
  );
  expect(read).toEqual([7.5, 7.5, 7, 0.05, null, null, null, null]);
});

test("a decimal is refused as a whole number, and never read as another", () => {
  const read = ["2.5", "2,5", "1.000", "0,500", "1,000", "25"].map((text) =>
    parseNumber(text, { whole: true }),
  );
  expect(read).toEqual([null, null, null, null, 1000, 25]);
});
