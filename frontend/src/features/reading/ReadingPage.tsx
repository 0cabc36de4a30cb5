import { Button } from "@mantine/core";
import { type ComponentProps, type RefObject, useEffect, useMemo, useRef, useState } from "react";
import { Link } from "react-router";
import { placeOf } from "../../domain/geometry";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { EmptyState } from "../../ui/EmptyState";
import { useSelector } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useMe } from "../accounts/SignedIn";
import { FindingsPanel } from "../findingsReview/FindingsPanel";
import { findingMarks } from "../findingsReview/useFindingPins";
import { Page, TopBar } from "../layout/Page";
import { OriginalReport } from "./OriginalReport";
import { marksOf, samePlace } from "./pins";
import { ReadingBar } from "./ReadingBar";
import type { Opened, OpenedList } from "./ReadingSession";
import { TracePanel } from "./TracePanel";
import { useReadingSession } from "./useReadingSession";
import "./reading.css";

export function ReadingPage() {
  const view = useView(useMe().pseudonym);
  const { opened, list, error, ...ways } = useReadingSession();
  if (list) return <Answering view={view} list={list} lost={error?.message} {...ways} />;
  if (opened) return <Reading view={view} opened={opened} lost={error?.message} {...ways} />;
  if (!error) return <TopBar title="Reading" />;
  return (
    <Page title="Reading">
      <EmptyState
        title="This trace cannot be opened"
        hint={
          error.transient ? `${error.message} The trace will open when the server responds.` : error.message
        }
      >
        <Button component={Link} to="/queue">
          Go to your queue
        </Button>
      </EmptyState>
    </Page>
  );
}

interface Props {
  view: ViewerStore;
  lost?: string;
  open(id: number): void;
  openFindings(id: number): void;
  next(): void;
  reveal(): void;
  back(): void;
}

function Answering({
  view,
  list: { assignment, draft, visit },
  lost,
  next,
  openFindings,
}: Props & { list: OpenedList }) {
  const pinRef = useRef<() => void>(null);
  const pinned = useSelector(draft, ({ work }) => JSON.stringify(findingMarks(work)));
  return (
    <div className="workspace">
      <ReadingBar batch={assignment.batch} lists={assignment.lists} draft={draft} lost={lost} />
      <ReadingViewer {...{ view, assignment, pinned, pinRef }} />
      <FindingsPanel
        key={visit}
        {...{ assignment, draft, view, next, pinRef }}
        reload={() => openFindings(assignment.id)}
      />
    </div>
  );
}

function Reading({ view, opened: { assignment, draft, visit }, lost, ...ways }: Props & { opened: Opened }) {
  const [reportOpen, setReportOpen] = useState<boolean | null>(null);
  const showsReport = reportOpen ?? !!assignment.report;
  const toggleReport = (): void => setReportOpen(!showsReport);
  const pinRef = useRef<() => void>(null);
  const ofFindings = assignment.findings?.pins.map((pin) => ({ place: placeOf(pin), number: "F" })) ?? [];
  const pinned = useSelector(draft, ({ work }) => {
    const own = marksOf(work);
    const others = ofFindings.filter(
      ({ place }, at) => ![...own, ...ofFindings.slice(0, at)].some((one) => samePlace(one.place, place)),
    );
    return JSON.stringify([...own, ...others]);
  });
  useKeys({ report: () => assignment.has_report && toggleReport() });
  return (
    <div className="workspace">
      <ReadingBar batch={assignment.batch} draft={draft} lost={lost} />
      <ReadingViewer
        {...{ view, assignment, pinned, pinRef }}
        imageSet={assignment.record.figures}
        end={
          assignment.has_report && (
            <KeyButton
              command="report"
              hint={false}
              className="quiet"
              pressed={showsReport}
              onClick={toggleReport}
            >
              Report
            </KeyButton>
          )
        }
      />
      <TracePanel
        key={visit}
        {...{ assignment, draft, view, pinRef, ...ways }}
        report={<OriginalReport assignment={assignment} open={showsReport} />}
      />
    </div>
  );
}

interface ViewerProps extends Pick<ComponentProps<typeof Viewer>, "view" | "imageSet" | "end"> {
  assignment: Pick<Opened["assignment"], "scans" | "batch" | "next_scan">;
  /** The marks as JSON, so that typing does not make the viewer draw again. */
  pinned: string;
  pinRef: RefObject<(() => void) | null>;
}

function ReadingViewer({ assignment, pinned, pinRef, ...props }: ViewerProps) {
  const { view } = props;
  const { batch, scans } = assignment;
  const pinning = useSelector(view, (state) => !!state.pinRequest);
  const pins = useMemo(() => JSON.parse(pinned), [pinned]);
  useEffect(() => view.volumes.expect(assignment.next_scan?.id ?? null), [view, assignment]);
  if (!scans[0]) return null;
  return (
    <Viewer
      {...props}
      scan={scans[0]}
      pins={pins}
      pinButton={
        <KeyButton command="pin" pressed={pinning} onClick={() => pinRef.current?.()}>
          Pin
        </KeyButton>
      }
      advice={
        batch.allow_missing_scans ? (
          <p className="remark">You are judging from the text alone, and your review will record that.</p>
        ) : (
          <Button component={Link} to={`/read?batch=${batch.id}`} variant="default">
            Go to the next trace that can be read
          </Button>
        )
      }
    />
  );
}
