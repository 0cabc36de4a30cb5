import { expect, test } from "vitest";
import * as rules from "./findingsWork";

const row = (key: string, finding: string, status: string, more = {}): rules.ListedRow => ({
  ...{ key, finding, status, side: null, lobes: [], size_mm: null, number: null, degree: null },
  disagreements: [],
  ...more,
});
const denies = (key: string) => ({ disagreements: [{ kind: "presence", row: key }] });
const ROWS = [
  row("nodule", "lung nodule", "present", {
    side: "right",
    lobes: ["middle"],
    size_mm: 8,
    ...denies("clear"),
  }),
  row("effusion", "pleural effusion", "present", { side: "right", ...denies("dry") }),
  row("dry", "pleural effusion", "absent", denies("effusion")),
  row("clear", "lung abnormality", "absent", denies("nodule")),
  row("heart", "cardiomegaly", "absent"),
];
const START = rules.initialFindings(ROWS);
const answers = (work: rules.FindingsWork) => work.entries.map(({ answer }) => answer);

test("nothing is answered at first", () => {
  expect(rules.sentOf(START)).toEqual({ answers: [], added: [] });
});

test("confirming a finding answers its own denial, for as long as it stays confirmed", () => {
  const confirmed = rules.giveAnswer(
    rules.giveAnswer(START, ROWS, "nodule", "confirm"),
    ROWS,
    "effusion",
    "confirm",
  );
  expect(answers(confirmed)).toEqual(["confirm", "confirm", "not_there", null, null]);
  expect(answers(rules.giveAnswer(confirmed, ROWS, "effusion", "not_there"))[2]).toBeNull();
});

test("normal rows are confirmed together only where no finding speaks against them", () => {
  const denied = rules.giveAnswer(
    rules.giveAnswer(START, ROWS, "nodule", "confirm"),
    ROWS,
    "effusion",
    "not_there",
  );
  expect(answers(rules.confirmTogether(START, ROWS))).toEqual([null, null, null, null, "confirm"]);
  expect(
    rules.sentOf(rules.confirmTogether(denied, ROWS)).answers.filter(({ together }) => together),
  ).toMatchObject([{ finding: "dry" }, { finding: "heart" }]);
});

test("a correction holds only what differs from the row, and the left lung has no middle lobe", () => {
  const moved = rules.setDetails(START, ROWS, "nodule", { side: "left", size_mm: 8 });
  expect(moved.entries[0]).toMatchObject({ answer: "correct", details: { side: "left", lobes: [] } });
  const back = rules.setDetails(moved, ROWS, "nodule", { lobes: ["middle"] });
  expect([back.entries[0]?.answer, back.entries[0]?.details]).toEqual([null, {}]);
});

test("details are sent only with a correction, and what was sent opens as it was", () => {
  const corrected = rules.setDetails(START, ROWS, "nodule", { size_mm: 12 });
  const work = { ...corrected, entries: [...corrected.entries, rules.addedEntry("new", { text: "Odd." })] };
  expect(rules.sentOf(rules.initialFindings(ROWS, rules.sentOf(work)))).toEqual(rules.sentOf(work));
  expect(rules.sentOf(rules.giveAnswer(work, ROWS, "nodule", "confirm")).answers[0]).not.toHaveProperty(
    "size_mm",
  );
});
