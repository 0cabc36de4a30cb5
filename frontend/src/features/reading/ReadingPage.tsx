import { Button } from "@mantine/core";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link } from "react-router";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { EmptyState } from "../../ui/EmptyState";
import { useSelector } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { Page, TopBar } from "../layout/Page";
import { OriginalReport } from "./OriginalReport";
import { marksOf } from "./pins";
import { ReadingBar } from "./ReadingBar";
import type { Opened } from "./ReadingSession";
import { TracePanel } from "./TracePanel";
import { useReadingSession } from "./useReadingSession";
import "./reading.css";

export function ReadingPage() {
  const view = useView();
  const { opened, error, ...ways } = useReadingSession();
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
  opened: Opened;
  lost?: string;
  open(id: number): void;
  next(): void;
  reveal(): void;
  back(): void;
}

function Reading({ view, opened: { assignment, draft, visit }, lost, open, next, reveal, back }: Props) {
  const scan = assignment.scans[0];
  const [reportOpen, setReportOpen] = useState<boolean | null>(null);
  const showsReport = reportOpen ?? !!assignment.report;
  const toggleReport = (): void => setReportOpen(!showsReport);
  const pinning = useSelector(view, (state) => !!state.pinRequest);
  const pinRef = useRef<() => void>(null);
  // Compared as text, so that typing does not make the viewer draw again.
  const pinned = useSelector(draft, ({ work }) => JSON.stringify(marksOf(work)));
  const pins = useMemo(() => JSON.parse(pinned), [pinned]);
  useKeys({ report: () => assignment.has_report && toggleReport() });
  useEffect(() => view.volumes.expect(assignment.next_scan?.id ?? null), [view, assignment]);
  return (
    <div className="workspace">
      <ReadingBar batch={assignment.batch} draft={draft} lost={lost} />
      {scan && (
        <Viewer
          view={view}
          scan={scan}
          imageSet={assignment.record.figures}
          pins={pins}
          pinButton={
            <KeyButton command="pin" pressed={pinning} onClick={() => pinRef.current?.()}>
              Pin
            </KeyButton>
          }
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
          advice={
            assignment.batch.allow_missing_scans ? (
              <p className="remark">You are judging from the text alone, and your review will record that.</p>
            ) : (
              <Button component={Link} to={`/read?batch=${assignment.batch.id}`} variant="default">
                Go to the next trace that can be read
              </Button>
            )
          }
        />
      )}
      <TracePanel
        key={visit}
        {...{ assignment, draft, view, open, next, reveal, back, pinRef }}
        report={<OriginalReport assignment={assignment} open={showsReport} />}
      />
    </div>
  );
}
