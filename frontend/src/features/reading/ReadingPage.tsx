import { Button } from "@mantine/core";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link } from "react-router";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { Empty } from "../../ui/EmptyState";
import { usePicked } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { View } from "../../viewer/ViewerStore";
import { Page, TopBar } from "../layout/Page";
import { Report } from "./OriginalReport";
import { marksOf } from "./pins";
import { ReadingBar } from "./ReadingBar";
import type { Opened } from "./ReadingSession";
import { TracePanel } from "./TracePanel";
import { useTrace } from "./useReadingSession";
import "./reading.css";

export function ReadingPage() {
  const view = useView();
  const { opened, error, ...ways } = useTrace();
  if (opened) return <Reading view={view} opened={opened} lost={error?.message} {...ways} />;
  if (!error) return <TopBar title="Reading" />;
  return (
    <Page title="Reading">
      <Empty
        title="This trace cannot be opened"
        hint={error.passing ? `${error.message} It will open by itself once it can.` : error.message}
      >
        <Button component={Link} to="/queue">
          Go to your queue
        </Button>
      </Empty>
    </Page>
  );
}

interface Props {
  view: View;
  opened: Opened;
  lost?: string;
  open(id: number): void;
  next(): void;
  reveal(): void;
  back(): void;
}

function Reading({ view, opened: { assignment, sheet, visit }, lost, open, next, reveal, back }: Props) {
  const scan = assignment.scans[0];
  const [reportOpen, setReportOpen] = useState<boolean | null>(null);
  const showsReport = reportOpen ?? !!assignment.report;
  const toggleReport = (): void => setReportOpen(!showsReport);
  const pinning = usePicked(view, (state) => !!state.taker);
  const pinRef = useRef<() => void>(null);
  // Compared as text, so that typing does not make the viewer draw again.
  const pinned = usePicked(sheet, ({ work }) => JSON.stringify(marksOf(work)));
  const pins = useMemo(() => JSON.parse(pinned), [pinned]);
  useKeys({ report: () => assignment.has_report && toggleReport() });
  useEffect(() => view.volumes.expect(assignment.next_scan?.id ?? null), [view, assignment]);
  return (
    <div className="workspace">
      <ReadingBar batch={assignment.batch} sheet={sheet} lost={lost} />
      {scan && (
        <Viewer
          view={view}
          scan={scan}
          figures={assignment.record.figures}
          pins={pins}
          tools={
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
              <p className="remark">You are judging from the text alone, and the review will say so.</p>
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
        {...{ assignment, sheet, view, open, next, reveal, back, pinRef }}
        report={<Report assignment={assignment} open={showsReport} />}
      />
    </div>
  );
}
