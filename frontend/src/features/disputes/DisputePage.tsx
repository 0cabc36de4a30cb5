import { Alert, Button, Modal, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { api, byId, call } from "../../api/client";
import * as rules from "../../domain/reviewRules";
import { count } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { EmptyState } from "../../ui/EmptyState";
import { useSelector, useStore } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useMe } from "../accounts/SignedIn";
import { useStageAnatomy } from "../anatomy/useStageAnatomy";
import { DraftAlerts, StageDifferences } from "../drafts/DraftAlerts";
import { SaveState } from "../drafts/SaveState";
import { Page, TopBar } from "../layout/Page";
import { Contradictions } from "../reading/Contradictions";
import { HelpButtons } from "../reading/ReadingBar";
import { StageCard } from "../reading/StageCard";
import { useReviewEditor } from "../reading/useReviewEditor";
import { PlainStage, TraceBody } from "../traces/TraceBody";
import { fetchDisputes } from "./DisputesPage";
import {
  type DecisionDraft,
  type Dispute,
  fetchDispute,
  openDecisionDraft,
  readersOf,
} from "./decisionDraft";
import { differ, ReaderVerdicts, take } from "./ReaderVerdicts";

export function DisputePage() {
  const view = useView();
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["dispute", id],
    queryFn: () => fetchDispute(id),
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  const dispute = query.data;
  const { pseudonym } = useMe();
  const draft = useMemo(() => dispute && openDecisionDraft(dispute, pseudonym), [dispute, pseudonym]);
  const readers = useMemo(() => (dispute ? readersOf(dispute) : []), [dispute]);
  const pins = useMemo(
    () =>
      readers.flatMap((work, at) =>
        work.stages.flatMap((stage) =>
          stage.pins.map((place) => ({ place, number: String.fromCharCode(65 + at) })),
        ),
      ),
    [readers],
  );
  if (query.error) {
    return (
      <Page title="Dispute">
        <EmptyState title="This dispute cannot be opened" hint="It may have been settled already.">
          <Button component={Link} to="/disputes">
            See the others
          </Button>
        </EmptyState>
      </Page>
    );
  }
  if (!dispute || !draft) return <TopBar title="Dispute" />;
  return (
    <div className="workspace">
      <TopBar title="Dispute">
        <Link to="/disputes">Disputes ›</Link>
        <span className="here spacer">{dispute.record.id}</span>
        <SaveState draft={draft} />
        <HelpButtons guidelines={dispute.guidelines} />
      </TopBar>
      <Viewer view={view} scan={dispute.scan} imageSet={dispute.record.figures} pins={pins} />
      <Panel key={dispute.id} {...{ view, dispute, draft, readers }} refetch={query.refetch} />
    </div>
  );
}

interface Props {
  view: ViewerStore;
  dispute: Dispute;
  draft: DecisionDraft;
  readers: rules.ReviewState[];
  refetch(): unknown;
}

function Panel({ view, dispute, draft, readers, refetch }: Props) {
  const navigate = useNavigate();
  const { sent, conflict, fault } = useStore(draft);
  const [firstBasis] = useState(dispute.basis);
  // A refusal most often means that a reader has amended their review.
  useEffect(() => void (fault && refetch()), [fault, refetch]);
  const [confirming, setConfirming] = useState(false);
  const editor = useReviewEditor(draft, view);
  const anatomy = useStageAnatomy(view, editor);
  const { work, cursor } = editor;
  const { stages } = dispute.record;
  const shown = useSelector(view, (state) => (state.scanId === dispute.scan.id ? state.shown : null));
  const withoutScan = useSelector(view, (state) => state.unshowable && dispute.allow_missing_scans);
  const left = rules.unfinishedStages(work).length;
  const ready = !left && !conflict && !editor.locked && (!!shown || withoutScan);
  const rejects = work.stages.some(({ verdict }) => verdict === "reject");
  const readerVerdictsOn = (at: number): rules.StageState[] =>
    readers.flatMap((reader) => reader.stages[at] ?? []);
  const picks = useRef(0);
  const body = { verdicts: ready && cursor.mode !== "editing" ? rules.verdictsOf(work) : [] };
  const { data: checked } = useQuery({
    queryKey: ["ruling check", dispute.id, dispute.basis, body],
    queryFn: () => call(() => api.POST("/api/v1/disputes/{id}/check/", { ...byId(dispute.id), body })),
    enabled: body.verdicts.length > 0,
  });
  const faults = checked?.contradictions ?? [];
  const contradictions = faults.length > 0 && (
    <Contradictions
      title="The trace seems to contradict itself or the settled findings."
      found={faults}
      editor={editor}
      onEdit={() => setConfirming(false)}
    />
  );

  useEffect(() => {
    let here = true;
    const goOn = async (): Promise<void> => {
      const { results } = await fetchDisputes().catch(() => ({ results: [] }));
      // One that would unblind their own reading is opened only from the list, which says so.
      const free = results.filter((one) => !one.still_to_read);
      const next = free.find(({ id }) => id > dispute.id) ?? free[0];
      if (here) await navigate(`/disputes/${next?.id ?? ""}`, { replace: true });
    };
    if (sent) void goOn();
    return () => {
      here = false;
    };
  }, [sent, dispute.id, navigate]);
  const send = (): void => {
    if (!confirming) return;
    setConfirming(false);
    draft.send({ basis: dispute.basis, scan_content: shown ?? "", verdicts: rules.verdictsOf(work) });
  };
  useKeys({
    ...editor.keys,
    // One key must not accept over a reader's objection.
    acceptRest: undefined,
    pick: () => {
      const reader = readers[picks.current++ % readers.length];
      if (reader) editor.apply(take(work, cursor.at, reader));
    },
    submit: () => (cursor.mode === "editing" ? editor.finishEditing() : setConfirming(ready)),
  });
  useKeys({ submit: send, confirm: send }, { inDialog: true });

  return (
    <main className="panel">
      <nav className="trace-nav" aria-label="Disputed stages">
        <span>
          {stages.some((_, at) => differ(readerVerdictsOn(at)))
            ? "Readers differ on"
            : "No reader objects, but the findings have changed or not every reader has read it."}
        </span>
        <div>
          {stages.map(
            ({ key, title }, at) =>
              differ(readerVerdictsOn(at)) && (
                <KeyButton
                  key={key}
                  className="outlined"
                  onClick={() => document.querySelector(`[data-stage="${at}"]`)?.scrollIntoView()}
                >
                  {title}
                </KeyButton>
              ),
          )}
        </div>
      </nav>
      <div className="panel-body">
        <TraceBody
          trace={dispute.record}
          stage={(_, at) => (
            <StageCard stages={stages} at={at} editor={editor} anatomy={anatomy}>
              <ReaderVerdicts
                view={view}
                readerVerdicts={readerVerdictsOn(at)}
                lastIsUnread={dispute.unread > 0}
                onTake={(reader) => {
                  editor.apply(take(work, at, readers[reader] as rules.ReviewState));
                  editor.goOn(at);
                }}
              />
            </StageCard>
          )}
        />
      </div>
      <footer className="panel-footer">
        {dispute.basis !== firstBasis && (
          <Alert color="yellow">
            A reader has amended their review, and you now see the new one. Your own verdicts are kept. Check
            them, and then decide.
          </Alert>
        )}
        {!confirming && contradictions}
        <DraftAlerts draft={draft} differences={(other) => <StageDifferences mine={work} other={other} />} />
        <div>
          <span className="dim spacer">
            {left ? `${count(left, "stage")} left` : !shown && !withoutScan && "Waiting for the scan"}
          </span>
          <KeyButton
            command="submit"
            className="submit"
            disabled={!ready}
            onClick={() => setConfirming(true)}
          >
            Preview the decision
          </KeyButton>
        </div>
      </footer>
      {confirming && (
        <Modal
          opened
          onClose={() => setConfirming(false)}
          size="xl"
          title={rejects ? "The trace will be rejected" : "The trace will be exported like this"}
        >
          <Stack gap="xs" tabIndex={-1} data-autofocus className="choices">
            {contradictions}
            {!rejects && (
              <TraceBody
                trace={dispute.record}
                stage={(stage, at) => (
                  <PlainStage
                    stage={{ ...stage, text: rules.finalText(work.stages[at] as rules.StageState) }}
                  />
                )}
              />
            )}
            <Button
              color={rejects ? "red" : undefined}
              onClick={send}
              pos="sticky"
              bottom={12}
              style={{ zIndex: 2 }}
            >
              {rejects ? "Reject" : "Verify"} this trace{contradictions && " anyway"}
            </Button>
          </Stack>
        </Modal>
      )}
    </main>
  );
}
