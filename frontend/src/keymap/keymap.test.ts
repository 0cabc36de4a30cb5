import { expect, test } from "vitest";
import { codesOf, REASONS } from "../domain/vocabulary";
import { CHOICE_KEYS, spell } from "./keymap";

const NONE = { ctrlKey: false, metaKey: false, shiftKey: false, altKey: false };

test("every reason has a key", () => {
  expect(CHOICE_KEYS).toHaveLength(codesOf(REASONS).length);
});

test.each([
  ["Caps Lock", { key: "A", code: "KeyA" }, "A"],
  ["a Mac", { key: "Enter", code: "Enter", metaKey: true }, "Ctrl+Enter"],
  ["a French layout", { key: "é", code: "Digit2" }, "2"],
  ["a Russian layout", { key: "ф", code: "KeyA" }, "A"],
  ["a German layout", { key: "[", code: "Digit8", ctrlKey: true, altKey: true }, "["],
  ["a number pad with Num Lock off", { key: "ArrowUp", code: "Numpad8" }, "ArrowUp"],
  ["Shift on a digit", { key: "#", code: "Digit3", shiftKey: true }, "Shift+3"],
  ["Shift for a sign", { key: "?", code: "Slash", shiftKey: true }, "?"],
])("keys work with %s", (_, press, spelt) => {
  expect(spell({ ...NONE, ...press })).toBe(spelt);
});
