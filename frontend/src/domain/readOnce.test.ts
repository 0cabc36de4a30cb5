import { expect, test } from "vitest";
import { type Offer, offersOn, placed, takeOffers } from "./readOnce";
import { initialReview, type StageState, type, verdictsOf } from "./reviewRules";

const text = "🫁 Clear. A nodule on the right. No fluid.";
const offer: Offer = {
  stage: "observation",
  start: 9,
  end: 31,
  replacement: "A nodule on the left.",
  reasons: ["wrong_location"],
  significant: true,
};
const untouched = initialReview([{ key: "observation", text }]);
const offered = (work = untouched): Offer[] => offersOn([offer], work.stages[0] as StageState);

test("an offer follows its sentence through other typing, and is recorded when taken", () => {
  const typed = type(untouched, 0, text.replace("Clear.", "The lungs are clear."));
  expect(verdictsOf(takeOffers(typed, 0, offered(typed)))).toMatchObject([
    {
      text: "🫁 The lungs are clear. A nodule on the left. No fluid.",
      reasons: ["wrong_location"],
      significant: true,
      assisted: "correction",
    },
  ]);
});

test("an offer is withdrawn once the reader has changed that sentence", () => {
  expect(offered()).toHaveLength(1);
  expect(offered(type(untouched, 0, text.replace("A nodule", "A mass")))).toEqual([]);
  expect(offered(takeOffers(untouched, 0, offered()))).toEqual([]);
});

test("each of thousands of spans is placed after edits among them", () => {
  const sentences = Array.from({ length: 5000 }, (_, at) => `🫁 ${1000 + at}.`);
  const spans = sentences.map((_, at) => ({ stage: "reason", start: 8 * at, end: 8 * at + 7 }));
  const edited = sentences.map((one, at) => (at % 500 ? one : "🫁 something else.")).join(" ");
  const work = type(initialReview([{ key: "reason", text: sentences.join(" ") }]), 0, edited);
  const found = placed(spans, work.stages[0] as StageState).map(({ start, end }) => edited.slice(start, end));
  expect(found).toEqual(sentences.filter((_, at) => at % 500));
});
