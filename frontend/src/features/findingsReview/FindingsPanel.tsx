import { Alert } from "@mantine/core";
import { type Ref, useImperativeHandle, useState } from "react";
import { sentOf } from "../../domain/findingsWork";
import { count, type SkipReason, when } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { useSelector, useStore } from "../../ui/useStore";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { DraftAlerts } from "../drafts/DraftAlerts";
import { uuid } from "../drafts/DraftStore";
import { SkipDialog } from "../reading/SkipDialog";
import { useActiveTime } from "../reading/useActiveTime";
import { useComment } from "../reading/useComment";
import { AnswerDifferences, AnswerList } from "./AnswerList";
import type { FindingsAssignment, FindingsDraft } from "./findingsDraft";
import { useFindingPins } from "./useFindingPins";
import { useFindingsEditor } from "./useFindingsEditor";

interface Props {
  assignment: FindingsAssignment;
  draft: FindingsDraft;
  view: ViewerStore;
  next(): void;
  reload(): void;
  /** Lets the viewer's toolbar start a pin. */
  pinRef: Ref<() => void>;
}

/** The first step on an examination: the reader answers its list of findings. */
export function FindingsPanel({ assignment, draft, view, next, reload, pinRef }: Props) {
  const { findings: rows, review, batch } = assignment;
  const editor = useFindingsEditor(draft, rows);
  const pinning = useFindingPins(view, editor);
  const { work, left, locked } = editor;
  const { conflict, fault } = useStore(draft);
  const [skipping, setSkipping] = useState(false);
  const comment = useComment(work.comment, (text) => editor.apply({ ...work, comment: text }, "comment"));
  const scan = assignment.scans[0];
  const shown = useSelector(view, (state) => (state.scanId === scan?.id ? state.shown : null));
  const unshowable = useSelector(view, (state) => state.scanId === scan?.id && state.unshowable);
  const seen = !!shown || (unshowable && batch.allow_missing_scans);
  const ready = !left.length && !conflict && !locked && seen && !editor.adding;
  const unchanged = !!review && !draft.unamended && !conflict;

  const sent = () => ({ request_id: uuid(), base_revision: draft.revision, comment: work.comment });
  const submit = (): void => {
    if (unchanged) next();
    else if (!ready) editor.move(left[0]);
    else
      draft.send({
        ...sent(),
        ...sentOf(work),
        active_seconds: Math.round(draft.seconds * 10) / 10,
        scan_content: shown ?? "",
        without_scan: !shown,
        slices_seen: view.seen.size,
        coverage: view.coverage.summary(),
      });
  };
  const skip = (reason: SkipReason): void => {
    setSkipping(false);
    draft.send({ ...sent(), reason });
  };
  useImperativeHandle(pinRef, () => pinning.toggle);
  useActiveTime(draft, view);
  useKeys({ submit, skipScan: () => setSkipping(!locked && !conflict) });

  const waitingFor = conflict
    ? "Choose a version first"
    : left.length
      ? `${left.length} left`
      : !seen && "Waiting for the scan";
  return (
    <main className="panel" data-examination={assignment.examination}>
      <div className="panel-title findings-title">
        <h1>Findings</h1>
        <span className="dim">stated in this examination's {count(assignment.traces, "trace")}</span>
      </div>
      <AnswerList
        {...{ editor, pinning, view }}
        notesUnseen={!review}
        notUnderstood={assignment.not_understood}
        lead={
          review && (
            <p className="amending">
              Submitted {when(review.submitted_at)}. If you change an answer, the traces that it affects come
              back to you.
            </p>
          )
        }
      />
      <footer className="panel-footer">
        {batch.state === "closed" && !fault && (
          <Alert>This batch is closed, so nothing more can be submitted.</Alert>
        )}
        <DraftAlerts
          draft={draft}
          noun="list"
          differences={(other) => <AnswerDifferences mine={work} other={other} rows={rows} />}
          onChosen={reload}
        />
        {comment.field}
        <div>
          <KeyButton
            command="skipScan"
            className="quiet"
            disabled={locked || !!conflict}
            onClick={() => setSkipping(true)}
          >
            Can't judge…
          </KeyButton>
          {comment.button}
          <span className="spacer" />
          <span className="dim">{waitingFor}</span>
          <KeyButton command="submit" className="submit" disabled={!ready && !unchanged} onClick={submit}>
            {unchanged
              ? "Go on reading"
              : review
                ? "Amend and go on"
                : batch.read === "findings-only"
                  ? "Submit and next"
                  : "Read the traces"}
          </KeyButton>
        </div>
        {skipping && (
          <SkipDialog noun="examination" loses={null} onSkip={skip} onClose={() => setSkipping(false)} />
        )}
      </footer>
    </main>
  );
}
