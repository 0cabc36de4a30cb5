import { expect, test } from "vitest";
import { percent } from "./vocabulary";

test("a share is never rounded to none or all of it", () => {
  const shown = [0, 1e-15, 0.0002, 0.044, 1 / 3, 0.9996, 1 - 1e-15, 1].map(percent);
  expect(shown).toEqual(["0%", "0%", "<0.1%", "4.4%", "33%", ">99.9%", "100%", "100%"]);
});
