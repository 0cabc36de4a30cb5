/** A reader's work on one trace, and the review rules that apply before it is submitted. */

import { placeOf } from "./geometry";
import { anchored, followPins, type Pin, type Pinned } from "./pins";
import { storableText } from "./storableText";
import { sameText } from "./textDiff";
import type { Reason } from "./vocabulary";

export type Verdict = "accept" | "edit" | "reject";

/** Its pins' offsets are into its final text. */
export interface StageState extends Pinned {
  key: string;
  original: string;
  verdict: Verdict | null;
  /** What was typed. It is kept when the verdict changes, but counts only in an edit. */
  typed: string;
  reasons: Reason[];
  significant: boolean;
  withRest: boolean;
  /** The help that the reader had: marks or a correction from reading once, or the same from their findings. */
  assisted?: "marks" | "correction" | "findings" | "proposal" | "";
  /** The changes to earlier stages that stood when the verdict was given. */
  basis: string;
}

export interface ReviewState {
  stages: StageState[];
  comment: string;
  /** By criterion, where the batch has a rubric. */
  scores?: Record<string, number>;
}

export interface SentVerdict {
  stage: string;
  verdict: Verdict;
  text?: string | null;
  reasons?: Reason[];
  significant?: boolean;
  accepted_with_rest?: boolean;
  assisted?: StageState["assisted"];
  pins?: Pin[];
}

export const TEXT_LIMIT = 100_000;
export const PIN_LIMIT = 50;
const STAGE_TAG = /<\/?(?:task|observation|reason|answer)\s*>/i;
const MODEL_TOKEN =
  /<(?:\/?image|provided|multiple_choice|(?:long|short)_answer|report_generation|\/?think|(?:start|end)_of_(?:turn|image)|[be]os|unused\d+|\|\w{1,30}\||\/s)>/gi;

export const isChanged = (stage: StageState): boolean =>
  stage.verdict === "edit" || stage.verdict === "reject";
export const finalText = (stage: StageState): string =>
  stage.verdict === "edit" ? stage.typed : stage.original;

export function hashOf(text: string): string {
  let hash = 0;
  for (const character of text) hash = (Math.imul(hash, 31) + (character.codePointAt(0) ?? 0)) | 0;
  return String(hash);
}

function basisOf(stages: readonly StageState[], at: number): string {
  const changed = stages.slice(0, at).filter(isChanged);
  return changed.length
    ? hashOf(changed.map((stage) => `${stage.key} ${stage.verdict} ${finalText(stage)}`).join())
    : "";
}

/** Whether the verdict was given before an earlier stage was last changed, and so is asked again. */
export function isStale(work: ReviewState, at: number): boolean {
  const stage = work.stages[at];
  return !!stage?.verdict && stage.basis !== basisOf(work.stages, at);
}

export function textError(stage: StageState): string | null {
  if (stage.verdict !== "edit") return null;
  if (!stage.typed.trim()) return "An edit needs text. To discard the stage, reject it.";
  const tag = STAGE_TAG.exec(stage.typed);
  if (tag) return `The text cannot contain the stage tag ${tag[0]}.`;
  const times = (text: string, token: string): number => text.toLowerCase().split(token.toLowerCase()).length;
  const added = [...new Set(stage.typed.match(MODEL_TOKEN))].find(
    (token) => times(stage.typed, token) > times(stage.original, token),
  );
  return added ? `An edit cannot add ${added}, because a model would read it as a control token.` : null;
}

export const lacksReason = (stage: StageState): boolean => isChanged(stage) && !stage.reasons.length;

/** The stages that still need something from the reader. */
export function unfinishedStages(work: ReviewState): number[] {
  return work.stages.flatMap((stage, at) =>
    !stage.verdict ||
    isStale(work, at) ||
    textError(stage) ||
    lacksReason(stage) ||
    stage.pins.some(({ lost }) => lost)
      ? at
      : [],
  );
}

export function changeStage(work: ReviewState, at: number, change: Partial<StageState>): ReviewState {
  const stages = work.stages.map((stage, index) => {
    if (index !== at) return stage;
    const next = { ...stage, ...change };
    const pinned = change.pins ? anchored(change.pins) : followPins(stage, finalText(stage), finalText(next));
    return { ...next, ...pinned };
  });
  return { ...work, stages };
}

export function judge(work: ReviewState, at: number, verdict: Verdict, withRest = false): ReviewState {
  const cleared = verdict === "accept" ? { reasons: [], significant: false } : {};
  return changeStage(work, at, { verdict, withRest, basis: basisOf(work.stages, at), ...cleared });
}

export function type(work: ReviewState, at: number, text: string): ReviewState {
  const stage = work.stages[at];
  if (!stage) return work;
  const typed = storableText(text);
  if (sameText(typed, stage.original)) {
    return changeStage(work, at, { typed, verdict: stage.verdict === "edit" ? null : stage.verdict });
  }
  return changeStage(work, at, { typed, verdict: "edit", withRest: false, basis: basisOf(work.stages, at) });
}

export function withLine(text: string, prefix: string, value: string): string {
  const lines = prefix ? text.split("\n") : [];
  const at = lines.findLastIndex((line) => line.startsWith(prefix));
  return (
    at < 0 ? [...lines, prefix + value] : lines.map((line, index) => (index === at ? prefix + value : line))
  ).join("\n");
}

/** Work on the first stages of a trace, carried on to those revealed since. */
export function withRevealedStages(
  work: ReviewState,
  trace: readonly { key: string; text: string }[],
): ReviewState {
  if (work.stages.length >= trace.length) return work;
  return { ...work, stages: [...work.stages, ...initialReview(trace.slice(work.stages.length)).stages] };
}

/** The stages that one key may accept: none that follows an edited or rejected one. */
export function acceptableTogether(work: ReviewState): number[] {
  const firstChanged = work.stages.findIndex(isChanged);
  return unfinishedStages(work).filter((at) => firstChanged < 0 || at < firstChanged);
}

/** Stops before the first stage for which `needsOwnVerdict` is true. */
export function acceptRest(work: ReviewState, needsOwnVerdict = (_stage: StageState) => false): ReviewState {
  const stages = acceptableTogether(work);
  const stop = stages.findIndex((at) => needsOwnVerdict(work.stages[at] as StageState));
  return stages
    .slice(0, stop < 0 ? undefined : stop)
    .reduce((sofar, at) => judge(sofar, at, "accept", true), work);
}

/** The API counts code points, and JavaScript counts UTF-16 units. */
function recounted(pins: readonly Pin[], convert: (offset: number) => number): Pin[] {
  return pins.map((pin) => ({ ...placeOf(pin), start: convert(pin.start), end: convert(pin.end) }));
}

export function verdictsOf(work: ReviewState): SentVerdict[] {
  return work.stages.flatMap((stage) => {
    const whole = finalText(stage);
    const text = stage.verdict === "edit" ? whole.trim() : whole;
    const dropped = whole.indexOf(text);
    const pins = recounted(stage.pins, (offset) => [...text.slice(0, Math.max(0, offset - dropped))].length);
    if (!stage.verdict) return [];
    const given = {
      stage: stage.key,
      verdict: stage.verdict,
      pins,
      ...(stage.assisted && { assisted: stage.assisted }),
    };
    if (stage.verdict === "accept") return { ...given, accepted_with_rest: stage.withRest };
    const { reasons, significant } = stage;
    return { ...given, reasons, significant, ...(stage.verdict === "edit" && { text }) };
  });
}

/** What submitting it would say, as text that can be compared. */
export const submissionKey = (work: ReviewState): string =>
  JSON.stringify([verdictsOf(work), work.comment, Object.entries(work.scores ?? {}).sort()]);

/** Unlike `submissionKey`, this also compares what was typed or pinned and does not count yet. */
export function sameReview(one: ReviewState, other: ReviewState): boolean {
  const whole = (work: ReviewState): string =>
    JSON.stringify([
      submissionKey(work),
      work.stages.map(({ typed, pins }) => [typed, recounted(pins, Number)]),
    ]);
  return whole(one) === whole(other);
}

/** Untouched work, or work that carries on from what was submitted. */
export function initialReview(
  trace: readonly { key: string; text: string }[],
  review?: { verdicts: SentVerdict[]; comment: string; scores?: ReviewState["scores"] | null } | null,
): ReviewState {
  const stages = trace.map(({ key, text }): StageState => {
    const given = review?.verdicts.find(({ stage }) => stage === key);
    const typed = given?.text || text;
    return {
      key,
      original: text,
      typed,
      verdict: given?.verdict ?? null,
      reasons: given?.reasons ?? [],
      significant: given?.significant ?? false,
      withRest: given?.accepted_with_rest ?? false,
      ...(given?.assisted && { assisted: given.assisted }),
      pins: recounted(given?.pins ?? [], (offset) => [...typed].slice(0, offset).join("").length),
      basis: "",
    };
  });
  return {
    stages: stages.map((stage, at) => ({ ...stage, basis: basisOf(stages, at) })),
    comment: review?.comment ?? "",
    ...(review?.scores && { scores: review.scores }),
  };
}

/** A draft may have been saved by any client, so it is used only if it is of this very trace, or of its start. */
export function isReviewOf(
  draft: unknown,
  trace: readonly { key: string; text: string }[],
): draft is ReviewState {
  const stages = (draft as Partial<ReviewState> | null)?.stages;
  return (
    Array.isArray(stages) &&
    stages.length > 0 &&
    trace
      .slice(0, stages.length)
      .every(({ key, text }, at) => stages[at]?.key === key && stages[at].original === text)
  );
}
