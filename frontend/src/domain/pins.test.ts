import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Pin } from "./pins";
import {
  acceptRest,
  changeStage,
  finalText,
  initialReview,
  judge,
  type,
  unfinishedStages,
  verdictsOf,
} from "./reviewRules";

const TEXT = "A spiculated nodule of 31 mm lies in the right lung. The heart is normal. No effusion is seen.";

/** A stage with one pin, edited as a keyboard would. */
function pinned(phrase: string, original = TEXT) {
  const start = original.indexOf(phrase);
  const pin = { start, end: start + phrase.length, kind: "point", points: [[0, 0, 0]] } as Pin;
  let work = changeStage(acceptRest(initialReview([{ key: "s", text: original }])), 0, { pins: [pin] });
  const stage = () => work.stages[0] as (typeof work.stages)[0];
  const editor = {
    get text() {
      return stage().typed;
    },
    get work() {
      return work;
    },
    get phrase() {
      const { start, end, lost } = stage().pins[0] as Pin;
      return lost ? null : finalText(stage()).slice(start, end);
    },
    set(text: string) {
      // As it comes back after a reload.
      work = JSON.parse(JSON.stringify(changeStage(type(work, 0, text), 0, { reasons: ["other"] })));
      return editor;
    },
    splice: (at: number, length: number, put = "") =>
      editor.set(editor.text.slice(0, at) + put + editor.text.slice(at + length)),
    type(at: number, keys: string) {
      for (const [index, key] of [...keys].entries()) editor.splice(at + index, 0, key);
      return editor;
    },
    retype(old: string, keys: string) {
      const at = editor.text.indexOf(old);
      for (let left = old.length; left; left--) editor.splice(at + left - 1, 1);
      return editor.type(at, keys);
    },
    move(words: string, before: string) {
      editor.splice(editor.text.indexOf(words), words.length);
      return editor.splice(editor.text.indexOf(before), 0, words);
    },
  };
  return editor;
}

test.each(["large ", "non", "solid, ", "spiculated "])(
  "%j typed at a pin's edges stays outside it",
  (keys) => {
    const editor = pinned("spiculated nodule").type(TEXT.indexOf(" of"), " x");
    expect(editor.type(2, keys).phrase).toBe("spiculated nodule");
  },
);

test.each([
  ["31", "29"],
  ["31 mm", "29 mm"],
  ["nodule of 31", "nodule of 29"],
  ["of 31 mm", "of 29 mm"],
])("a number that is backspaced and typed again stays in %j", (phrase, after) => {
  expect(pinned(phrase).retype("31", "29").phrase).toBe(after);
});

test("words typed in front of a corrected phrase stay outside it too", () => {
  expect(pinned("31 mm").retype("31", "29").type(TEXT.indexOf("31"), "about ").phrase).toBe("29 mm");
  expect(pinned("right lung").retype("right", "left lower").phrase).toBe("left lower lung");
});

test("a pin never holds part of a number", () => {
  expect(pinned("31 mm").type(TEXT.indexOf("31"), "1").phrase).toBe("131 mm");
  expect(pinned("31").type(TEXT.indexOf(" mm"), ".5").phrase).toBe("31.5");
});

test("a pin stays where it is when two sides are swapped", () => {
  const editor = pinned("right", "A mass on the right. Fluid on the left.");
  expect(editor.retype("left", "right").retype("right", "left").phrase).toBe("left");
});

test("a pin goes with its words when they are cut and pasted, also after they were corrected", () => {
  expect(pinned("spiculated nodule").move("spiculated nodule ", "is seen").phrase).toBe("spiculated nodule");
  const sentence = "A spiculated nodule of 29 mm lies in the right lung. ";
  expect(pinned("31 mm").retype("31", "29").move(sentence, "No effusion").phrase).toBe("29 mm");
});

test("a pin comes back when the field's own undo restores its words", () => {
  for (const wiped of ["", "x", TEXT.replace("31 mm", "")]) {
    expect(pinned("31 mm").set(wiped).set(TEXT).phrase).toBe("31 mm");
  }
});

test("a pin whose phrase is gone holds the review back, and does not take other words", () => {
  for (const text of [TEXT.replace("31 mm", ""), "Both kidneys look quite ordinary today", TEXT.slice(53)]) {
    const { phrase, work } = pinned("31 mm").set(text);
    expect([phrase, unfinishedStages(work)]).toEqual([null, [0]]);
  }
  const { work } = pinned("31 mm").set(TEXT.slice(53));
  expect(verdictsOf(judge(work, 0, "accept"))[0]?.pins).toEqual([
    { start: 23, end: 28, kind: "point", points: [[0, 0, 0]] },
  ]);
});

const splices = fc.array(
  fc.record({
    position: fc.nat(),
    length: fc.oneof(fc.constant(0), fc.nat(22)),
    put: fc.constantFrom("", " ", "a", "mass ", ". ", "5", "🫁"),
  }),
  { minLength: 1, maxLength: 8 },
);
const SEEDED = { seed: 1, numRuns: 150 };

test("a pin keeps its phrase under any editing that does not touch it", () => {
  const phrase = "spiculated nodule";
  const property = fc.property(splices, (steps) => {
    const editor = pinned(phrase);
    for (const { position, length, put } of steps) {
      const [at, start] = [position % (editor.text.length + 1), editor.text.indexOf(phrase)];
      if (at + length > start && at < start + phrase.length) continue;
      expect(editor.splice(at, length, put).phrase, editor.text).toBe(phrase);
    }
  });
  return fc.assert(property, SEEDED);
});

test("under any editing a pin has words, or is known to be lost", () => {
  const property = fc.property(splices, (steps) => {
    const editor = pinned("spiculated nodule");
    for (const { position, length, put } of steps) {
      editor.splice(position % (editor.text.length + 1), length, put);
      expect(editor.phrase ?? "lost", editor.text).toMatch(/\w/);
    }
  });
  return fc.assert(property, SEEDED);
});
