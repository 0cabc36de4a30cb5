/** How the rows of a list of findings are arranged and worded. */

import type { Schemas } from "../../api/client";
import { inUnitsOf } from "../../domain/codePoints";
import type { Highlight } from "../traces/StageText";

export type Row = Schemas["FindingRow"];
type Mention = Row["mentions"][number];
type Linked = Pick<Row, "key"> & { disagreements: { row: string | null }[] };

/** Rows that disagree, directly or through a third, form one group. Groups and their rows keep the list's order. */
export function groupRivals<T extends Linked>(rows: readonly T[]): [T, ...T[]][] {
  const groupOf = new Map(rows.map(({ key }) => [key, key]));
  for (const { key, disagreements } of rows)
    for (const { row } of disagreements) {
      const [ours, theirs] = [groupOf.get(key), groupOf.get(row ?? key)];
      for (const [member, group] of groupOf) if (ours && group === theirs) groupOf.set(member, ours);
    }
  return groupBy(rows, ({ key }) => groupOf.get(key));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** Its place, size, number and degree. Several sizes that no trace disputes are those of several lesions. */
export function detailsOf(row: Pick<Row, "place" | "segments" | "sizes" | "number" | "degree">): string {
  const sizes = row.sizes.filter(({ disputed }) => !disputed).map(({ mm }) => `${mm}\u00a0mm`);
  const segments = row.segments.map((name) => (name.startsWith("lingula") ? name : `${name} segment`));
  return [row.place, segments.join(", "), sizes.join(", "), row.number && numberWords(row.number), row.degree]
    .filter(Boolean)
    .join(" · ");
}

export const numberWords = (number: string): string =>
  number === "1" ? "single" : number.replace(/^\d+$/, "$& of them");

/** A sentence of a trace. One that was not understood has no more than this. */
export type Said = Pick<Mention, "id" | "record" | "stage" | "text"> & Partial<Mention>;

export interface Wording {
  text: string;
  /** Given if it is the same wherever the sentence is said. */
  heading: string;
  highlights: Highlight[];
  /** One for each trace that says it. */
  sources: Said[];
}

const MARKED = { finding: "says-finding", side: "says-place", lobe: "says-place", size: "says-size" };

function highlightsOf({ text, start = 0, spans = {} }: Said): Highlight[] {
  return Object.entries(MARKED)
    .flatMap(([part, kind]) =>
      (spans[part] ?? []).map(([from = 0, to = 0]) => ({ start: from - start, end: to - start, kind })),
    )
    .map(inUnitsOf(text));
}

/** Identical sentences are shown once, and those that most traces use come first. */
export function wordingsOf(sentences: readonly Said[]): Wording[] {
  return groupBy(sentences, ({ text }) => text)
    .map(([first, ...others]) => ({
      text: first.text,
      heading: (others.every(({ heading }) => heading === first.heading) && first.heading) || "",
      highlights: highlightsOf(first),
      sources: groupBy([first, ...others], ({ record }) => record).map(([one]) => one),
    }))
    .sort((one, other) => other.sources.length - one.sources.length);
}
