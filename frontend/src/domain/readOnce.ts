/** What a reader has settled on this scan already, placed in the text as it now stands. */

import { inUnitsOf } from "./codePoints";
import { changeStage, finalText, type ReviewState, type StageState, type } from "./reviewRules";
import { withoutSentence } from "./sentenceRemoval";
import { type Change, changesBetween, follow, type Span } from "./textDiff";
import type { Reason } from "./vocabulary";

export interface StageSpan extends Span {
  stage: string;
}

export interface Offer extends StageSpan {
  replacement: string;
  reasons: Reason[];
  significant: boolean;
}

function countBefore(changes: readonly Change[], offset: number): number {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((changes[middle]?.was ?? offset) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The server counts code points of the text that it read, `from`. A span whose words have since been changed is dropped. */
export function placed<T extends StageSpan>(
  spans: readonly T[],
  stage: StageState,
  from = stage.original,
): T[] {
  const own = spans.filter((span) => span.stage === stage.key);
  if (!own.length) return [];
  const text = finalText(stage);
  const inUnits = inUnitsOf(from);
  const changes = changesBetween(from, text);
  return own.flatMap((span) => {
    const was = inUnits(span);
    // Of the changes before a span, only the last decides where it is now.
    const near = changes.slice(
      Math.max(0, countBefore(changes, was.start) - 1),
      countBefore(changes, was.end + 1),
    );
    const now = follow(was, near, text);
    return text.slice(now.start, now.end) === from.slice(was.start, was.end) ? now : [];
  });
}

export const offersOn = (offers: readonly Offer[], stage: StageState): Offer[] =>
  stage.verdict === "reject" ? [] : placed(offers, stage);

/** `offers` are as `placed` gives them. The stage becomes an edit, with the reasons given the first time. */
export function takeOffers(work: ReviewState, at: number, offers: readonly Offer[]): ReviewState {
  const stage = work.stages[at];
  if (!stage || !offers.length) return work;
  const text = [...offers]
    .sort((one, other) => other.start - one.start)
    .reduce((sofar, offer, index, all) => {
      const { start, end, replacement } = offer;
      const plainly = sofar.slice(0, start) + replacement + sofar.slice(end);
      const tidied = replacement ? plainly : withoutSentence(sofar, offer);
      // A heading may be on offer itself, and must still be there when its turn comes.
      return tidied.startsWith(sofar.slice(0, all[index + 1]?.end ?? 0)) ? tidied : plainly;
    }, finalText(stage));
  return changeStage(type(work, at, text), at, {
    reasons: [...new Set([...stage.reasons, ...offers.flatMap(({ reasons }) => reasons)])],
    significant: stage.significant || offers.some(({ significant }) => significant),
    assisted: "correction",
  });
}
