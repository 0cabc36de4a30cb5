import { expect, test } from "vitest";
import { codesOf, REASONS, reasonsFor } from "../domain/vocabulary";
import { BINDINGS, CHOICE_KEYS, spell } from "./keymap";

const NONE = { ctrlKey: false, metaKey: false, shiftKey: false, altKey: false };

test("every reason has a key", () => {
  const offered = ["observation", "question", "step_1"].map(reasonsFor);
  expect(new Set(offered.flat())).toEqual(new Set(codesOf(REASONS)));
  expect(CHOICE_KEYS).toHaveLength(Math.max(...offered.map((own) => own.length)));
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

test("no key has two commands on one screen", () => {
  const elsewhere = (screen: string[], command: string, group: string): boolean =>
    screen.includes(group) || screen.includes(command);
  const screens = [
    ["Findings", "pick"],
    ["Findings", "nextOption"],
    ["accept", "edit", "reject", "acceptRest", "takeOffer", "significant", "pick", "nextOption", "skip"],
  ];
  for (const absent of screens) {
    const keys = BINDINGS.filter(([command, { group }]) => !elsewhere(absent, command, group)).flatMap(
      ([, { keys }]) => keys,
    );
    expect(keys.filter((key, at) => keys.indexOf(key) !== at)).toEqual([]);
  }
});
