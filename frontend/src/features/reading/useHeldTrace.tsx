/** A trace against its reader's findings: what is grey, what conflicts, and the quick ways to correct it. */

import { useState } from "react";
import { type Offer, placed, takeOffers } from "../../domain/readOnce";
import { changeStage, finalText, type StageState, type } from "../../domain/reviewRules";
import { changesBetween, overlaps, type Span } from "../../domain/textDiff";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS } from "../../keymap/keymap";
import type { Handlers } from "../../keymap/useKeys";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { type Note, StageText } from "../traces/StageText";
import { PinChip, samePlace } from "./pins";
import type { Assignment } from "./reviewDraft";
import type { ReviewEditor } from "./useReviewEditor";

type Held = NonNullable<Assignment["findings"]>;
type Conflict = Held["conflicts"][number];

/** Those that are still in the stage as it now stands. */
export function conflictsIn(held: Held | null, stage: StageState): Conflict[] {
  if (!held || stage.verdict === "reject") return [];
  const text = finalText(stage);
  // A correction that only adds words leaves the sentence that it was proposed for.
  const isTaken = ({ start, end, replacement }: Conflict): boolean =>
    !!replacement && replacement.length > end - start && text.startsWith(replacement, start);
  return placed(held.conflicts, stage, held.texts[stage.key]).filter((one) => !isTaken(one));
}

const asOffer = (
  span: Span & { stage: string },
  replacement: string,
  reasons: Offer["reasons"] = [],
): Offer => ({
  ...span,
  replacement,
  reasons,
  significant: false,
});

export type HeldTrace = ReturnType<typeof useHeldTrace>;

export function useHeldTrace(
  { findings: held, record }: Assignment,
  editor: ReviewEditor,
  view: ViewerStore,
) {
  const { work, cursor } = editor;
  /** The sentence that the reader has pointed at, by where it starts in the text that was read. */
  const [pointed, setPointed] = useState<{ at: number; start: number } | null>(null);
  const stages = work.stages.map((stage) => {
    const from = held?.texts[stage.key];
    const conflicts = conflictsIn(held, stage);
    const sentences = placed(
      (held?.sentences ?? []).map((one) => ({ ...one, id: one.start })),
      stage,
      from,
    );
    const proposals = conflicts.flatMap((one) =>
      one.replacement === null ? [] : asOffer(one, one.replacement, one.reasons),
    );
    return { conflicts, proposals, sentences, agreed: placed(held?.agreed ?? [], stage, from) };
  });
  const chosenIn = (at: number) =>
    pointed?.at === at && cursor.at === at
      ? stages[at]?.sentences.find(({ id }) => id === pointed.start)
      : undefined;

  const correct = (at: number, offers: Offer[], assisted: StageState["assisted"]): void => {
    setPointed(null);
    editor.amend(changeStage(takeOffers(work, at, offers), at, { assisted }), at);
  };
  const take = (at: number): void => correct(at, stages[at]?.proposals ?? [], "proposal");
  const strike = (at: number, sentence = chosenIn(at) ?? stages[at]?.conflicts[0]): void => {
    const cause = sentence && stages[at]?.conflicts.find((one) => overlaps(one, sentence));
    // Nothing would be left of the stage.
    if (sentence && stages[at]?.sentences.length === 1) editor.reject(at);
    else if (sentence)
      correct(at, [asOffer(sentence, "", cause?.reasons)], work.stages[at]?.assisted || "findings");
  };
  const point = (by: number): void => {
    const { sentences = [] } = stages[cursor.at] ?? {};
    const now = sentences.findIndex(({ id }) => id === chosenIn(cursor.at)?.id);
    const next = sentences.at(now < 0 ? Math.min(by, 0) : (now + by) % sentences.length);
    if (next) setPointed({ at: cursor.at, start: next.id });
  };
  /** A click in a stage's text points at its sentence, and a second click lets go of it. */
  const pointAt = (at: number, offset: number): void => {
    const sentence = stages[at]?.sentences.find(({ start, end }) => start <= offset && offset < end);
    setPointed(sentence && sentence !== chosenIn(at) ? { at, start: sentence.id } : null);
  };

  const optionsOf = (at: number) => {
    const stage = record.stages[at];
    return held && stage?.key.startsWith("answer") ? (record.questions[stage.turn]?.options ?? []) : [];
  };
  const optionText = ({ letter, text }: { letter: string; text: string }): string => `(${letter}) ${text}`;
  const pickedIn = (at: number): number =>
    optionsOf(at).findIndex((one) => optionText(one) === finalText(work.stages[at] as StageState));
  const pick = (at: number, position: number, stay = false): void => {
    const [option, stage] = [optionsOf(at)[position], work.stages[at]];
    if (!option || !stage || editor.locked) return;
    const causes =
      held?.conflicts.filter((one) => one.stage === stage.key).flatMap(({ reasons }) => reasons) ?? [];
    const reasons = stage.reasons.length
      ? stage.reasons
      : [...new Set(causes.length ? causes : (["does_not_follow"] as const))];
    const typed = type(work, at, optionText(option));
    editor.amend(typed.stages[at]?.verdict === "edit" ? changeStage(typed, at, { reasons }) : typed, at);
    if (!stay) editor.goOn(at);
  };
  // The number keys are the viewer's, unless the answer is marked and still to be judged.
  const choosing =
    cursor.mode === "reading" &&
    optionsOf(cursor.at).length > 0 &&
    !!stages[cursor.at]?.conflicts.length &&
    !work.stages[cursor.at]?.verdict;

  const keys: Handlers = held
    ? {
        strike: () => strike(cursor.at),
        nextSentence: () => point(1),
        previousSentence: () => point(-1),
        nextOption: () => pick(cursor.at, (pickedIn(cursor.at) + 1) % optionsOf(cursor.at).length, true),
        ...(choosing && { choose: (position: number) => pick(cursor.at, position) }),
      }
    : {};

  const pinsIn = (at: number) => {
    const stage = work.stages[at] as StageState;
    return placed(held?.pins ?? [], stage, held?.texts[stage.key]);
  };
  const notesOn = (at: number): Note[] => {
    const stage = work.stages[at] as StageState;
    return pinsIn(at)
      .filter((pin) => !stage.pins.some((own) => samePlace(own, pin)))
      .map((pin) => ({
        ...pin,
        chip: <PinChip key={`${pin.start} ${pin.points}`} view={view} place={pin} />,
      }));
  };

  const under = (at: number, hasKey: boolean) => {
    const { conflicts = [], proposals = [] } = stages[at] ?? {};
    const [active, chosen] = [cursor.at === at, chosenIn(at)];
    const text = finalText(work.stages[at] as StageState);
    if (active && cursor.mode !== "reading") return null;
    return (
      <>
        {conflicts.map((one, position) => (
          <div key={one.start} className="conflict">
            {one.message !== conflicts[position - 1]?.message && <b>{one.message}</b>}
            <div>
              {one.replacement === null ? (
                <q className="dim one-line">{text.slice(one.start, one.end).replaceAll("*", "")}</q>
              ) : (
                <ProposedText was={text.slice(one.start, one.end)} now={one.replacement} />
              )}
              <KeyButton
                command="strike"
                hint={active && !chosen && position === 0 ? undefined : false}
                className="quiet"
                disabled={editor.locked}
                onClick={() => strike(at, one)}
              >
                {stages[at]?.sentences.length === 1 ? "Reject the stage" : "Strike it"}
              </KeyButton>
            </div>
          </div>
        ))}
        {(proposals.length > 0 || chosen) && (
          <div className="chips">
            {proposals.length > 0 && (
              <KeyButton
                command="takeOffer"
                hint={hasKey ? undefined : false}
                className="outlined"
                disabled={editor.locked}
                onClick={() => take(at)}
              >
                Take {proposals.length > 1 ? `these ${proposals.length} corrections` : "this correction"}
              </KeyButton>
            )}
            {chosen && (
              <KeyButton
                command="strike"
                className="outlined"
                disabled={editor.locked}
                onClick={() => strike(at)}
              >
                Strike the chosen sentence
              </KeyButton>
            )}
          </div>
        )}
        {(active || conflicts.length > 0) && optionsOf(at).length > 0 && (
          <fieldset className="choice" aria-label="The right option">
            <span className="dim">
              Change the answer to: {active && !choosing && <kbd aria-hidden>Q</kbd>}
            </span>
            {optionsOf(at).map((option, position) => (
              <KeyButton
                key={option.letter}
                className="outlined"
                hint={active && choosing && CHOICE_KEYS[position]}
                pressed={position === pickedIn(at)}
                disabled={editor.locked}
                onClick={() => pick(at, position)}
              >
                {optionText(option)}
              </KeyButton>
            ))}
          </fieldset>
        )}
      </>
    );
  };
  return { stages, keys, take, chosenIn, pointAt, pinsIn, notesOn, under };
}

/** A sentence with what a correction would change in it. */
export function ProposedText({ was, now }: { was: string; now: string }) {
  // A sentence that is mostly rewritten is easier to read whole than word by word.
  const changed = changesBetween(was, now).reduce(
    (sum, change) => sum + change.removed.length + change.end - change.start,
    0,
  );
  if (now && (changed < 0.8 * was.length || now.startsWith(was)))
    return <StageText text={now} original={was} />;
  return (
    <div className="stage-text">
      <div className="line">
        <del>{was}</del>
        {now && <ins>{now}</ins>}
      </div>
    </div>
  );
}
