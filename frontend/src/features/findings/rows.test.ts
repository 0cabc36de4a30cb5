import { expect, test } from "vitest";
import { detailsOf, groupRivals, type Said, wordingsOf } from "./rows";

const row = (key: string, ...rivals: (string | null)[]) => ({
  key,
  disagreements: rivals.map((row) => ({ row })),
});
const grouped = (...rows: ReturnType<typeof row>[]) =>
  groupRivals(rows).map((group) => group.map(({ key }) => key));

test("a denial joins the row that it denies, and the other rows keep their order", () => {
  expect(
    grouped(row("mass", null), row("effusion", "no effusion"), row("cyst"), row("no effusion", "effusion")),
  ).toEqual([["mass"], ["effusion", "no effusion"], ["cyst"]]);
});

test("rows that disagree through a third are one group, and each is shown once", () => {
  expect(grouped(row("a", "normal"), row("b", "gone"), row("c"), row("normal", "a", "c"))).toEqual([
    ["a", "c", "normal"],
    ["b"],
  ]);
});

test("a disputed size is left out of a row's details, and a second lesion's is not", () => {
  const sizes = (disputed: boolean) =>
    [31, 13].map((mm) => ({ mm, dimensions: [mm], traces: 2, disputed: disputed && mm < 31 }));
  const mass = { place: "left", segments: [], number: null, degree: "large" };
  expect(detailsOf({ ...mass, sizes: sizes(false) })).toBe("left · 31\u00a0mm, 13\u00a0mm · large");
  expect(detailsOf({ ...mass, sizes: sizes(true) })).toBe("left · 31\u00a0mm · large");
});

test("a number is put in words that cannot be taken for a size", () => {
  const plain = { place: "", sizes: [], degree: null, segments: [] };
  expect(["1", "3", "multiple"].map((number) => detailsOf({ ...plain, number }))).toEqual([
    "single",
    "3 of them",
    "multiple",
  ]);
});

const said = (record: number, text: string, more: Partial<Said> = {}): Said => ({
  id: `t${record}`,
  record,
  stage: "observation",
  text,
  ...more,
});

test("identical sentences are one wording, which counts each trace once", () => {
  const wordings = wordingsOf([
    said(1, "A mass.", { heading: "Lungs" }),
    said(2, "A lump.", { heading: "Lungs" }),
    said(3, "A lump.", { heading: "Chest" }),
    said(3, "A lump.", { stage: "answer" }),
  ]);
  expect(wordings.map(({ text, heading, sources }) => [text, heading, sources.length])).toEqual([
    ["A lump.", "", 2],
    ["A mass.", "Lungs", 1],
  ]);
});

test("the words are marked from code points of the stage", () => {
  const text = "🫁 A 6 mm left nodule.";
  const spans = { finding: [[114, 120]], side: [[109, 113]], size: [[104, 108]], status: [[102, 103]] };
  const [wording] = wordingsOf([said(1, text, { start: 100, spans })]);
  expect(wording?.highlights.map(({ start, end }) => text.slice(start, end))).toEqual([
    "nodule",
    "left",
    "6 mm",
  ]);
});
