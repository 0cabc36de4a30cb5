import { Alert } from "@mantine/core";
import { useState } from "react";
import { acceptableTogether, sameReview, unfinishedStages, verdictsOf } from "../../domain/reviewRules";
import { count, type SkipReason } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { useSelector, useStore } from "../../ui/useStore";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { DraftAlerts, StageDifferences } from "../drafts/DraftAlerts";
import { uuid } from "../drafts/DraftStore";
import { withAssistance } from "./assistance";
import { Contradictions } from "./Contradictions";
import type { Opened } from "./ReadingSession";
import { RubricScores, unscored } from "./RubricScores";
import { SkipDialog } from "./SkipDialog";
import { useComment } from "./useComment";
import type { ReviewEditor } from "./useReviewEditor";

interface Props extends Omit<Opened, "visit"> {
  view: ViewerStore;
  editor: ReviewEditor;
  next(): void;
  reveal(): void;
  reload(): void;
}

export function ReadingFooter({ assignment, draft, view, editor, next, reveal, reload }: Props) {
  const { work, conflict, fault, asked } = useStore(draft);
  const [skipping, setSkipping] = useState(false);
  const comment = useComment(work.comment, (text) => editor.apply({ ...work, comment: text }, "comment"));
  const scan = assignment.scans[0];
  const shown = useSelector(view, (state) => (state.scanId === scan?.id ? state.shown : null));
  const unshowable = useSelector(view, (state) => state.scanId === scan?.id && state.unshowable);
  const withoutScan = !shown && unshowable && assignment.batch.allow_missing_scans;
  const left = unfinishedStages(work);
  const { rubric, read_once: earlier } = assignment;
  const toScore = rubric ? unscored(rubric, work.scores).length : 0;
  const { held_back: heldBack, figures } = assignment.record;
  const seen = !!shown || withoutScan || heldBack > 0;
  const ready = !left.length && !toScore && !conflict && !editor.locked && seen;
  const revisiting = assignment.state !== "open" && !!earlier?.to_amend.includes(assignment.id);
  // On an answer key or a revisited trace, the reader can move on without submitting.
  const canMoveOn = (!!assignment.expected || revisiting) && !draft.unamended;

  const circumstances = () => ({
    request_id: uuid(),
    base_revision: draft.revision,
    comment: work.comment,
    active_seconds: Math.round(draft.seconds * 10) / 10,
    scan_content: shown ?? "",
    without_scan: !shown,
    slices_seen: figures ? null : view.seen.size,
    coverage: figures ? undefined : view.coverage.summary(),
  });
  const send = (ifContradictory: "ask" | "overrule"): void =>
    draft.send({
      ...circumstances(),
      verdicts: verdictsOf(withAssistance(work, assignment)),
      scores: work.scores,
      if_contradictory: ifContradictory,
    });
  const submit = (): void => {
    if (canMoveOn) next();
    else if (ready && heldBack) reveal();
    else if (ready) send("ask");
    else if (left[0] !== undefined) editor.move(left[0]);
  };
  // Only the text that they were asked about can be submitted anyway. A comment may be added to say why.
  const mayOverrule = asked && ready && sameReview(asked.work, { ...work, comment: asked.work.comment });
  const overrule = mayOverrule ? () => send("overrule") : undefined;
  const skip = (reason: SkipReason): void => {
    setSkipping(false);
    draft.send({ ...circumstances(), reason });
  };
  const begun = work.stages.some(
    ({ verdict, pins, typed, original }) => verdict || pins.length || typed !== original,
  );
  const loses = assignment.review && !assignment.review.skip_reason ? "review" : begun ? "draft" : null;
  useKeys({
    submit: () => (editor.cursor.mode === "editing" ? editor.finishEditing() : submit()),
    overrule,
    skip: () => setSkipping(!editor.locked && !conflict),
  });

  const waitingFor = conflict
    ? "Choose a version first"
    : left.length
      ? `${count(left.length, "stage")} left`
      : toScore
        ? `${count(toScore, "score")} left`
        : heldBack
          ? `${count(heldBack, "step")} to come`
          : !seen && `Waiting for the ${figures ? "picture" : "scan"}`;
  return (
    <footer className="panel-footer">
      {assignment.batch.state === "closed" && !fault && (
        <Alert>This batch is closed, so nothing more can be submitted.</Alert>
      )}
      <DraftAlerts
        draft={draft}
        differences={(other) => <StageDifferences mine={work} other={other} />}
        onChosen={reload}
      />
      {asked && <Contradictions found={asked.contradictions} editor={editor} overrule={overrule} />}
      {rubric && !left.length && editor.cursor.mode === "reading" && (
        <RubricScores
          rubric={rubric}
          scores={work.scores ?? {}}
          onScore={(key, value) => editor.apply({ ...work, scores: { ...work.scores, [key]: value } })}
        />
      )}
      {comment.field}
      <div>
        <KeyButton
          command="skip"
          className="quiet"
          disabled={editor.locked || !!conflict}
          onClick={() => setSkipping(true)}
        >
          Can't judge…
        </KeyButton>
        {comment.button}
        <span className="spacer" />
        {acceptableTogether(work).length > 1 ? (
          <KeyButton command="acceptRest" onClick={editor.acceptRest}>
            Accept the rest
          </KeyButton>
        ) : (
          <span className="dim">{waitingFor}</span>
        )}
        <KeyButton command="submit" className="submit" disabled={!ready && !canMoveOn} onClick={submit}>
          {canMoveOn
            ? revisiting
              ? "Keep as is and next"
              : "Next trace"
            : heldBack
              ? "Show the next step"
              : assignment.revision && assignment.state !== "open"
                ? "Amend and next"
                : assignment.batch.practice
                  ? "Submit and compare"
                  : "Submit and next"}
        </KeyButton>
      </div>
      {skipping && <SkipDialog loses={loses} onSkip={skip} onClose={() => setSkipping(false)} />}
    </footer>
  );
}
