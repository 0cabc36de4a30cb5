import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fromField, inField, offsetInField, offsetInText } from "./lineEnds";
import { layOut } from "./markup";
import { changesBetween, follow, sameText } from "./textDiff";

const textsOf = (parts: string[], maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...parts), maxLength, size: "max" });

const shown = (text: string) =>
  layOut(text).map(({ kind, cells }) => [
    kind,
    ...cells.map((spans) => spans.map((span) => text.slice(span.start, span.end)).join("")),
  ]);

test("headings, lists, labels and tables are recognised", () => {
  expect(
    shown("## Chest\n- **Lungs:** clear\nPleura: dry\n2. Second\n**Impression:**\n|a|b|\n|---|---|"),
  ).toEqual([
    ["heading", "Chest"],
    ["labelled", "Lungs", "clear"],
    ["labelled", "Pleura", "dry"],
    ["item", "2. ", "Second"],
    ["heading", "Impression"],
    ["row", "a", "b"],
  ]);
});

test("one colon is only a sentence, and measurements keep their signs", () => {
  for (const text of ["In short: a nodule.", "5*4*3 mm, <10 mm, -20 HU", "valid_1_a_1 and a_b_c", "-5 HU"]) {
    expect(shown(text)).toEqual([["text", text]]);
  }
});

test("no letter or digit is ever hidden, repeated or moved", () => {
  const parts = [
    "**",
    "*",
    "_",
    "`",
    "# ",
    "- ",
    "1. ",
    "\n",
    "\r\n",
    " ",
    "|",
    ":",
    "<b>",
    "[x](y)",
    "Lung",
    "é",
    "7",
    "\\",
    "&amp;",
    "\t",
  ];
  const words = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const property = fc.property(textsOf(parts, 25), (text) => {
    const cells = shown(text).flatMap(([, ...cells]) => cells);
    expect(words(cells.join(""))).toBe(words(text));
  });
  return fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a diff is of whole words and whole numbers", () => {
  const after = "A 3.5 cm mass, left lower lobe.";
  const changes = changesBetween("A 3.1 cm mass, right upper lobe.", after);
  expect(changes.map(({ start, end, removed }) => [removed, after.slice(start, end)])).toEqual([
    ["3.1", "3.5"],
    ["right upper", "left lower"],
  ]);
});

test("undoing a diff's changes gives the original back", () => {
  const texts = textsOf(["left", "right", " ", " ", "\n", ".", "5"], 12);
  const property = fc.property(texts, texts, (before, after) => {
    const undone = changesBetween(before, after).reduceRight(
      (sofar, { start, end, removed }) => sofar.slice(0, start) + removed + sofar.slice(end),
      after,
    );
    expect(undone).toBe(before);
  });
  return fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ["There is a small nodule here.", "small nodule"],
  ["A very small nodule, seen here.", "small nodule"],
  ["A large nodule here.", "large nodule"],
  ["A small solid mass here.", "small solid mass"],
  ["A here.", ""],
])("a pinned phrase follows the edit to %j", (after, phrase) => {
  const { start, end } = follow({ start: 2, end: 14 }, changesBetween("A small nodule here.", after), after);
  expect(after.slice(start, end)).toBe(phrase);
});

test("texts are the same apart from white space and Unicode form, and nothing looser", () => {
  expect(sameText(" caf\u00e9\n x", "cafe\u0301 x")).toBe(true);
  expect(sameText("Left", "left")).toBe(false);
});

test.each(["\r\n", "\r", "\n"])("a field keeps the characters and the line ends of a text with %j", (end) => {
  const text = ["One.", "", "Two words."].join(end);
  const [inText, shown] = [text.indexOf("words"), inField(text).indexOf("words")];
  expect([offsetInField(text, inText), offsetInText(text, shown)]).toEqual([shown, inText]);
  expect(fromField(`${inField(text)}\nThree.`, text)).toBe(`${text}${end}Three.`);
});
