import { expect, test } from "vitest";
import { BINDINGS } from "../../keymap/keymap";
import { VIEWER_KEYS } from ".";

test("no key is given to two tools, or to a tool and a review command", () => {
  const commands = new Set(BINDINGS.flatMap(([, { keys }]) => keys));
  const keys = [...VIEWER_KEYS.flatMap(({ keys }) => keys), ...commands];
  expect(keys.filter((key, at) => keys.indexOf(key) !== at)).toEqual([]);
});
