import { expect, test } from "vitest";
import type { Pin } from "./pins";
import {
  acceptRest,
  changeStage,
  initialReview,
  isReviewOf,
  judge,
  type StageState,
  textError,
  type,
  unfinishedStages,
  verdictsOf,
} from "./reviewRules";

const trace = ["task", "observation", "reason", "answer"].map((key) => ({ key, text: `The ${key}.` }));
const accepted = acceptRest(initialReview(trace));
const edited = changeStage(type(accepted, 1, "Another observation."), 1, { reasons: ["wording"] });

test("an edit asks for every later verdict again, and the one key does not give them", () => {
  expect(unfinishedStages(accepted)).toEqual([]);
  expect(unfinishedStages(edited)).toEqual([2, 3]);
  expect(unfinishedStages(acceptRest(edited))).toEqual([2, 3]);
  const confirmed = judge(judge(edited, 2, "accept"), 3, "accept");
  expect(unfinishedStages(confirmed)).toEqual([]);
  expect(unfinishedStages(type(confirmed, 1, "A third observation."))).toEqual([2, 3]);
  expect(unfinishedStages(changeStage(confirmed, 1, { reasons: ["other"] }))).toEqual([]);
});

test("typing that changes only white space is no edit", () => {
  expect(type(initialReview(trace), 0, " The  task.\n").stages[0]?.verdict).toBeNull();
  expect(unfinishedStages(type(edited, 1, "The observation."))).toEqual([1]);
});

test("accepting an edited stage sends the original, and keeps the typing for a change of mind", () => {
  const work = judge(edited, 1, "accept");
  expect(verdictsOf(work)[1]).toEqual({
    stage: "observation",
    verdict: "accept",
    accepted_with_rest: false,
    pins: [],
  });
  expect(work.stages[1]?.typed).toBe("Another observation.");
});

test("a pin is sent in code points of the trimmed text, and comes back on the same phrase", () => {
  const pin = { start: 5, end: 9, kind: "point", points: [[0, 0, 0]] } as Pin;
  const work = changeStage(type(initialReview(trace), 0, "  🫁 mass "), 0, { pins: [pin] });
  const verdicts = verdictsOf(work);
  expect(verdicts[0]).toMatchObject({ text: "🫁 mass", pins: [{ start: 2, end: 6 }] });
  expect(initialReview(trace, { verdicts, comment: "" }).stages[0]?.pins).toMatchObject([
    { start: 3, end: 7 },
  ]);
});

test("a draft of some other trace, or of another shape, is not used", () => {
  expect(isReviewOf(edited, trace)).toBe(true);
  for (const draft of [
    null,
    "text",
    { stages: [null, null, null, null] },
    initialReview([{ key: "task", text: "Other." }, ...trace.slice(1)]),
  ]) {
    expect(isReviewOf(draft, trace)).toBe(false);
  }
});

test("an edit may keep a model's control token, but not add one", () => {
  const fault = (text: string) =>
    textError(
      type(initialReview([{ key: "reason", text: "<think>Right." }]), 0, text).stages[0] as StageState,
    );
  expect(fault("<think>Left, <5 mm.")).toBeNull();
  for (const token of ["<think>", "<IMAGE>", "</think>", "<|im_end|>"])
    expect(fault(`<think>Left.${token}`)).toContain(token);
});
