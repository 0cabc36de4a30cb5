import { type ReactNode, type Ref, useImperativeHandle, useRef } from "react";
import { comparison } from "../../domain/practice";
import { offersOn } from "../../domain/readOnce";
import { count, SKIP_REASONS, type SkipReason, when } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { useStore } from "../../ui/useStore";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useStageAnatomy } from "../anatomy/useStageAnatomy";
import { Flags, Scores } from "../traces/flagsAndScores";
import { StageVerdict } from "../traces/StageVerdict";
import { TraceBody } from "../traces/TraceBody";
import { assistanceOn } from "./assistance";
import { Comparison } from "./Comparison";
import { PinBar, usePinning } from "./pins";
import { ReadingFooter } from "./ReadingFooter";
import type { Opened } from "./ReadingSession";
import { StageCard } from "./StageCard";
import { TraceSquares } from "./TraceSquares";
import { useActiveTime } from "./useActiveTime";
import { conflictsIn, useHeldTrace } from "./useHeldTrace";
import { useReviewEditor } from "./useReviewEditor";

const SCROLL_PIXELS = 120;

interface Props extends Omit<Opened, "visit"> {
  view: ViewerStore;
  open(id: number): void;
  openFindings(id: number): void;
  next(): void;
  reveal(): void;
  back(): void;
  report: ReactNode;
  /** Lets the viewer's toolbar start a pin. */
  pinRef: Ref<() => void>;
}

export function TracePanel({
  assignment,
  draft,
  view,
  open,
  openFindings,
  next,
  reveal,
  back,
  report,
  pinRef,
}: Props) {
  const editor = useReviewEditor(
    draft,
    view,
    (stage) =>
      offersOn(assignment.read_once?.offers ?? [], stage).length +
        conflictsIn(assignment.findings, stage).length >
      0,
  );
  const { pinning, toggle, notesOn } = usePinning(view, editor);
  const held = useHeldTrace(assignment, editor, view);
  const anatomy = useStageAnatomy(view, editor, {
    findingPins: held.pinsIn,
    notesUnseen: !assignment.findings && !assignment.review,
  });
  const assistance = assistanceOn(assignment, editor, held);
  const { nextReady } = useStore(view.volumes);
  const body = useRef<HTMLDivElement>(null);
  const { same_scan: tracesOnScan, record, review, expected, findings } = assignment;
  const conflicts = held.stages.flatMap((stage) => stage.conflicts).length;
  const toFindings = (): void => void (findings && openFindings(findings.id));
  const position = tracesOnScan.findIndex(({ id }) => id === assignment.id);
  const step = (by: number): void => {
    const neighbour = tracesOnScan[position + by];
    if (neighbour) open(neighbour.id);
  };
  useImperativeHandle(pinRef, () => toggle);
  useActiveTime(draft, view);
  useKeys({
    ...held.keys,
    ...editor.keys,
    findings: toFindings,
    pin: toggle,
    takeOffer: assistance.take,
    takeOfferAndGoOn: assistance.takeAndGoOn,
    previousTrace: () => step(-1),
    nextTrace: () => step(1),
    back,
    textDown: () => body.current?.scrollBy(0, SCROLL_PIXELS),
    textUp: () => body.current?.scrollBy(0, -SCROLL_PIXELS),
  });
  return (
    <main className="panel" data-trace={record.id}>
      <nav className="trace-nav" aria-label="Traces on this scan">
        <span>
          Trace <b>{position + 1}</b> of {tracesOnScan.length}
          <span className="if-wide">
            {" "}
            on this{" "}
            {record.figures
              ? record.figures.length === 1 && !record.held_back
                ? "picture"
                : "case"
              : "scan"}
          </span>
        </span>
        <TraceSquares tracesOnScan={tracesOnScan} current={assignment.id} open={open} />
        {nextReady && <span className="dim if-wide">Next scan ready</span>}
        {findings && (
          <KeyButton command="findings" hint={false} className="quiet" onClick={toFindings}>
            Your findings
          </KeyButton>
        )}
        {assignment.batch.done > 0 && (
          <KeyButton command="back" className="quiet" onClick={back}>
            Back
          </KeyButton>
        )}
      </nav>
      {assignment.comparison && <Comparison assignment={assignment} open={open} />}
      {report}
      <div ref={body} className="panel-body">
        {expected && (
          <p className="amending" role="status">
            {comparison(review?.verdicts ?? [], expected)}
          </p>
        )}
        {review && !expected && (
          <p className="amending">
            {review.skip_reason
              ? `You skipped this trace (${SKIP_REASONS[review.skip_reason as SkipReason].toLowerCase()}). You can still judge it.`
              : assignment.state === "open"
                ? "You submitted this earlier, and have since changed an answer that bears on it. Check it and submit it again."
                : assignment.read_once?.to_amend.includes(assignment.id)
                  ? "You submitted this earlier. It contains a statement that you corrected in another trace."
                  : `Submitted ${when(review.submitted_at)}. If you change anything, choose Amend to submit the change.`}
          </p>
        )}
        {conflicts > 0 && (
          <p className="conflict-count">
            {count(conflicts, "sentence")} {conflicts > 1 ? "conflict" : "conflicts"} with your findings.
          </p>
        )}
        <Scores scores={assignment.scores} />
        <TraceBody
          trace={record}
          stage={(stage, at) => (
            <StageCard
              stages={record.stages}
              at={at}
              editor={editor}
              anatomy={anatomy}
              pins={[...notesOn(at), ...held.notesOn(at)]}
              marks={assistance.under(at)}
              onPoint={(offset) => held.pointAt(at, offset)}
              highlights={assistance.highlightsOn(at)}
              lead={
                <div className="lead">
                  {assistance.offersFor(at)}
                  <Flags flags={assignment.flags} stage={stage.key} />
                </div>
              }
            >
              {expected && <StageVerdict by="The answer key" verdicts={expected} stage={stage} />}
            </StageCard>
          )}
        />
        <small className="dim record-id">
          Id {record.id}
          {findings
            ? " · Grey text agrees with your findings, or you have already accepted it on this scan."
            : !!assignment.read_once?.accepted.length &&
              " · Grey text is what you have already accepted on this scan."}
        </small>
      </div>
      <PinBar view={view} pinning={pinning} earlier={assignment.earlier_pins} />
      <ReadingFooter
        assignment={assignment}
        draft={draft}
        view={view}
        editor={editor}
        next={next}
        reveal={reveal}
        reload={() => open(assignment.id)}
      />
    </main>
  );
}
