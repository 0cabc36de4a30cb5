import { Alert, Textarea } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { rest, unfinished, verdictsOf } from "../../domain/reviewRules";
import { storable } from "../../domain/storableText";
import { count, type SkipReason } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { usePicked, useStore } from "../../ui/useStore";
import type { View } from "../../viewer/ViewerStore";
import { DraftAlerts } from "../drafts/DraftAlerts";
import { uuid } from "../drafts/DraftStore";
import { withAssistance } from "./assistance";
import type { Opened } from "./ReadingSession";
import { RubricScores, unscored } from "./RubricScores";
import { SkipDialog } from "./SkipDialog";
import type { Judging } from "./useReviewEditor";

const COMMENT_LIMIT = 10_000;

interface Props extends Omit<Opened, "visit"> {
  view: View;
  judging: Judging;
  next(): void;
  reveal(): void;
  reload(): void;
}

export function Footer({ assignment, sheet, view, judging, next, reveal, reload }: Props) {
  const { work, conflict, fault } = useStore(sheet);
  const [skipping, setSkipping] = useState(false);
  const [commenting, setCommenting] = useState(false);
  const comment = useRef<HTMLTextAreaElement>(null);
  const scan = assignment.scans[0];
  const shown = usePicked(view, (state) => (state.scanId === scan?.id ? state.shown : null));
  const unshowable = usePicked(view, (state) => state.scanId === scan?.id && state.unshowable);
  const withoutScan = !shown && unshowable && assignment.batch.allow_missing_scans;
  const left = unfinished(work);
  const { rubric, read_once: earlier } = assignment;
  const toScore = rubric ? unscored(rubric, work.scores).length : 0;
  const { held_back: heldBack, figures } = assignment.record;
  const seen = !!shown || withoutScan || heldBack > 0;
  const ready = !left.length && !toScore && !conflict && !judging.locked && seen;
  const revisiting = !!earlier?.to_amend.includes(assignment.id);
  // They are here to be shown something, and need not send anything.
  const debriefed = (!!assignment.expected || revisiting) && !sheet.unamended;

  const circumstances = () => ({
    request_id: uuid(),
    base_revision: sheet.revision,
    comment: work.comment,
    active_seconds: Math.round(sheet.seconds * 10) / 10,
    scan_content: shown ?? "",
    without_scan: !shown,
    slices_seen: figures ? null : view.seen.size,
  });
  const submit = (): void => {
    if (debriefed) next();
    else if (ready && heldBack) reveal();
    else if (ready)
      sheet.send({
        ...circumstances(),
        verdicts: verdictsOf(withAssistance(work, earlier)),
        scores: work.scores,
      });
    else if (left[0] !== undefined) judging.move(left[0]);
  };
  const skip = (reason: SkipReason): void => {
    setSkipping(false);
    sheet.send({ ...circumstances(), reason });
  };
  const begun = work.stages.some(
    ({ verdict, pins, typed, original }) => verdict || pins.length || typed !== original,
  );
  const loses = assignment.review && !assignment.review.skip_reason ? "review" : begun ? "draft" : null;
  const startComment = (): void => {
    setCommenting(true);
    comment.current?.focus();
  };
  useEffect(() => {
    if (commenting) comment.current?.focus();
  }, [commenting]);
  useKeys({
    submit: () => (judging.cursor.mode === "editing" ? judging.finishEditing() : submit()),
    skip: () => setSkipping(!judging.locked && !conflict),
    comment: startComment,
    leave: () => document.activeElement === comment.current && comment.current?.blur(),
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
      <DraftAlerts draft={sheet} onChosen={reload} />
      {rubric && !left.length && judging.cursor.mode === "reading" && (
        <RubricScores
          rubric={rubric}
          scores={work.scores ?? {}}
          onScore={(key, value) => judging.apply({ ...work, scores: { ...work.scores, [key]: value } })}
        />
      )}
      {(commenting || work.comment) && (
        <Textarea
          ref={comment}
          aria-label="Comment"
          placeholder="A comment for the admin"
          autosize
          maxRows={5}
          maxLength={COMMENT_LIMIT}
          spellCheck={false}
          value={work.comment}
          onChange={({ target }) => judging.apply({ ...work, comment: storable(target.value) }, "comment")}
          // Only a key puts an empty box away: on a click, the buttons would move from under the pointer.
          onKeyDown={({ key }) => key === "Escape" && setTimeout(() => setCommenting(false))}
        />
      )}
      <div>
        <KeyButton
          command="skip"
          className="quiet"
          disabled={judging.locked || !!conflict}
          onClick={() => setSkipping(true)}
        >
          Can't judge…
        </KeyButton>
        <KeyButton command="comment" className="quiet" onClick={startComment}>
          Comment
        </KeyButton>
        <span className="spacer" />
        {rest(work).length > 1 ? (
          <KeyButton command="acceptRest" onClick={judging.acceptRest}>
            Accept the rest
          </KeyButton>
        ) : (
          <span className="dim">{waitingFor}</span>
        )}
        <KeyButton command="submit" className="submit" disabled={!ready && !debriefed} onClick={submit}>
          {debriefed
            ? revisiting
              ? "Leave it and next"
              : "Next trace"
            : heldBack
              ? "Show the next step"
              : assignment.revision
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
