/** Someone's answers to a list of findings, and the rules that apply before they are submitted. */

import type { Place } from "./geometry";

export type Answer = "confirm" | "correct" | "not_there" | "unsure";
export type Lobe = "upper" | "middle" | "lower";
export type Problem = "misread" | "two_lesions";

export interface Details {
  side?: "right" | "left" | "bilateral" | "" | null;
  lobes?: Lobe[];
  size_mm?: number | null;
  number?: (typeof NUMBERS)[number] | "" | null;
  degree?: (typeof DEGREES)[number] | "" | null;
}

export const NUMBERS = ["1", "2", "3", "4", "5", "6", "several", "multiple"] as const;
export const DEGREES = ["minimal", "small", "mild", "moderate", "large", "severe"] as const;
export const FINDING_PIN_LIMIT = 10;
export const ADDED_LIMIT = 100;
const DETAILS = ["side", "lobes", "size_mm", "number", "degree"] as const;

/** What these rules need of a row of the list. */
export interface ListedRow {
  key: string;
  finding: string;
  status: string;
  side: string | null;
  lobes: Lobe[];
  size_mm: number | null;
  number: string | null;
  degree: string | null;
  disagreements: { kind: string; row: string | null }[];
}

/** An answer to a row, or a finding that was added. */
export interface Entry {
  key: string;
  answer: Answer | null;
  /** Those that differ from the row's. They are kept when the answer changes, but count only in a correction. */
  details: Details;
  pins: Place[];
  /** A known finding's name, or free text. */
  added?: { finding?: string; text?: string };
  together?: boolean;
  problem?: Problem;
  /** The key of the row whose answer settled this one. */
  follows?: string;
}

export interface FindingsWork {
  entries: Entry[];
  comment: string;
}

export interface SentAnswer extends Details {
  finding: string;
  answer: Answer;
  pins?: Place[];
  together?: boolean;
  problem?: Problem | "" | null;
}

export interface SentAddition extends Details {
  finding?: string;
  text?: string;
  pins?: Place[];
}

export interface Sent {
  answers: SentAnswer[];
  added?: SentAddition[];
}

const detailsIn = (given: Details): Details =>
  Object.fromEntries(DETAILS.flatMap((name) => (given[name] == null ? [] : [[name, given[name]]])));

export const answerEntry = (key: string, given?: SentAnswer): Entry => ({
  key,
  answer: given?.answer ?? null,
  details: detailsIn(given ?? {}),
  pins: given?.pins ?? [],
  ...(given?.together && { together: true }),
  ...(given?.problem && { problem: given.problem }),
});

export const addedEntry = (key: string, given: SentAddition, answer: Answer | null = "confirm"): Entry => ({
  key,
  answer,
  details: detailsIn(given),
  pins: given.pins ?? [],
  added: given.finding ? { finding: given.finding } : { text: given.text },
});

/** Untouched work, or work that carries on from `given`. Each of the `contested` findings awaits an answer. */
export function initialFindings(
  rows: readonly ListedRow[],
  given?: (Sent & { comment?: string }) | null,
  contested: readonly SentAddition[] = [],
): FindingsWork {
  const answers = new Map(given?.answers.map((one) => [one.finding, one]));
  const entries = [
    ...rows.map(({ key }) => answerEntry(key, answers.get(key))),
    ...(given?.added ?? []).map((one, at) => addedEntry(`added ${at}`, one)),
    ...contested.map((one, at) => addedEntry(`contested ${at}`, one, null)),
  ];
  return { entries, comment: given?.comment ?? "" };
}

export function sentOf({ entries }: FindingsWork): Required<Sent> {
  return {
    answers: entries.flatMap(({ key, answer, details, pins, together, problem, added }) =>
      answer && !added
        ? { finding: key, answer, ...(answer === "correct" && detailsIn(details)), pins, together, problem }
        : [],
    ),
    added: entries.flatMap(({ added, answer, details, pins }) =>
      added && answer === "confirm" ? { ...added, ...detailsIn(details), pins } : [],
    ),
  };
}

/** A draft may have been saved by any client, so it is used only if it is of this very list. */
export function isWorkOn(draft: unknown, rows: readonly ListedRow[]): draft is FindingsWork {
  const entries = (draft as Partial<FindingsWork> | null)?.entries;
  return (
    Array.isArray(entries) &&
    rows.every(({ key }, at) => entries[at]?.key === key) &&
    entries.every((one) => one?.details && Array.isArray(one.pins))
  );
}

export const entryOf = (work: FindingsWork, key: string | null): Entry | undefined =>
  work.entries.find((one) => one.key === key);

export const changeEntry = (work: FindingsWork, key: string, change: Partial<Entry>): FindingsWork => ({
  ...work,
  entries: work.entries.map((one) => (one.key === key ? { ...one, ...change } : one)),
});

const isThere = (entry?: Entry): boolean => entry?.answer === "confirm" || entry?.answer === "correct";

/** The rows that say the opposite of this one about whether something is there. */
const opposites = (row: ListedRow, rows: readonly ListedRow[]): ListedRow[] =>
  rows.filter((other) =>
    [
      [row, other],
      [other, row],
    ].some(([one, two]) =>
      one?.disagreements.some(({ kind, row }) => kind === "presence" && row === two?.key),
    ),
  );

/** A finding that is there also answers an unanswered row that denies it, until its own answer changes. */
export function giveAnswer(
  work: FindingsWork,
  rows: readonly ListedRow[],
  key: string,
  answer: Answer | null,
): FindingsWork {
  const row = rows.find((one) => one.key === key);
  const entries = work.entries.map((one) => (one.follows === key ? answerEntry(one.key) : one));
  let changed = changeEntry({ ...work, entries }, key, { answer, together: undefined, follows: undefined });
  // A correction may have moved it to where the denial does not reach.
  const { side, lobes } = answer === "correct" ? (entryOf(work, key)?.details ?? {}) : {};
  if (row?.status !== "present" || !isThere(entryOf(changed, key))) return changed;
  for (const other of opposites(row, rows)) {
    const reaches = !(other.side || other.lobes.length) || (side === undefined && !lobes);
    if (other.finding === row.finding && reaches && !entryOf(changed, other.key)?.answer)
      changed = changeEntry(changed, other.key, { answer: "not_there", follows: key });
  }
  return changed;
}

/** Sets some details. A row is corrected for as long as any differs from its own. */
export function setDetails(
  work: FindingsWork,
  rows: readonly ListedRow[],
  key: string,
  change: Details,
): FindingsWork {
  const [row, entry] = [rows.find((one) => one.key === key), entryOf(work, key)];
  const merged = { ...entry?.details, ...change };
  const { side, lobes = [] } = { ...row, ...detailsIn(merged) };
  if (side === "left" && lobes.includes("middle")) {
    if (change.lobes) merged.side = "right";
    else merged.lobes = lobes.filter((lobe) => lobe !== "middle");
  }
  const details: Details = Object.fromEntries(
    Object.entries(detailsIn(merged)).filter(
      ([name, value]) => String(value) !== String(row?.[name as keyof Details] ?? ""),
    ),
  );
  const changed = changeEntry(work, key, { details });
  if (!row) return changeEntry(changed, key, { answer: "confirm" });
  const corrects = Object.keys(details).length > 0;
  return giveAnswer(
    changed,
    rows,
    key,
    corrects ? "correct" : entry?.answer === "correct" ? null : (entry?.answer ?? null),
  );
}

/** What speaks against a normal row: the keys of findings that it denies, which are there or not yet answered. */
export function against(work: FindingsWork, rows: readonly ListedRow[], row: ListedRow): Entry[] {
  const stated = opposites(row, rows).flatMap(({ key }) => entryOf(work, key) ?? []);
  const added = work.entries.filter((one) => one.added?.finding === row.finding);
  return [...stated, ...added].filter(({ answer }) => answer !== "not_there");
}

/** Whether the reader has said both that a finding is there and that it is absent. */
export const contradicts = (work: FindingsWork, rows: readonly ListedRow[], row: ListedRow): boolean =>
  row.status === "absent" &&
  entryOf(work, row.key)?.answer === "confirm" &&
  against(work, rows, row).some(isThere);

export const isExplained = (work: FindingsWork, rows: readonly ListedRow[], row: ListedRow): boolean =>
  against(work, rows, row).some(isThere);

/** The normal rows that one key may confirm: those with no answer yet, and nothing against them. */
export const confirmableTogether = (work: FindingsWork, rows: readonly ListedRow[]): ListedRow[] =>
  rows.filter(
    (row) => row.status === "absent" && !entryOf(work, row.key)?.answer && !against(work, rows, row).length,
  );

export const confirmTogether = (work: FindingsWork, rows: readonly ListedRow[]): FindingsWork =>
  confirmableTogether(work, rows).reduce(
    (sofar, { key }) => changeEntry(sofar, key, { answer: "confirm", together: true }),
    work,
  );
