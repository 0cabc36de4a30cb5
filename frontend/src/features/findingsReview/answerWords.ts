/** An answer to a finding, in words. */

import type { Answer, Details, Entry, Problem } from "../../domain/findingsWork";
import { capitalised } from "../../domain/vocabulary";
import { numberWords, type Row } from "../findings/rows";

export const PROBLEMS: Record<Problem, string> = {
  misread: "The wordings were misread",
  two_lesions: "It joins two lesions",
};

export const SIGNS: Record<Answer, string> = { confirm: "✓", correct: "✎", not_there: "✕", unsure: "?" };

function placeWords({ side, lobes = [] }: Details): string {
  if (!lobes.length) return side ?? "";
  const lobe = `${lobes.join(" and ")} lobe${lobes.length > 1 || side === "bilateral" ? "s" : ""}`;
  return `${side === "bilateral" ? "both" : (side ?? "")} ${lobe}`.trim();
}

export const detailWords = (details: Details): string =>
  [
    placeWords(details),
    details.size_mm && `${details.size_mm}\u00a0mm`,
    details.number && numberWords(details.number),
    details.degree,
  ]
    .filter(Boolean)
    .join(" · ");

/** The row's own details, with any that the entry changes. */
export const withChanges = (entry: Entry, row?: Row): Details => ({ ...(row as Details), ...entry.details });

export const titleOf = ({ added }: Entry, row?: Row): string =>
  row?.title ?? capitalised(added?.finding ?? added?.text ?? "");

export function answerWords(entry: Entry, row?: Row): string {
  const normal = row?.status === "absent";
  const words = {
    confirm: entry.added ? "added" : entry.together ? "confirmed with the other normal rows" : "confirmed",
    correct: normal ? "not so" : detailWords(withChanges(entry, row)) || "there, but not as described",
    not_there: entry.added ? "left out" : normal ? "not so" : "not there",
    unsure: "unsure",
  };
  const problem = entry.problem ? `. ${PROBLEMS[entry.problem]}` : "";
  return (entry.answer ? words[entry.answer] : "not answered") + problem;
}
