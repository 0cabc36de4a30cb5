import { Alert, Button, Modal, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import * as rules from "../../domain/reviewRules";
import { count } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { Empty } from "../../ui/EmptyState";
import { usePicked, useStore } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { View } from "../../viewer/ViewerStore";
import { useMe } from "../accounts/SignedIn";
import { DraftAlerts } from "../drafts/DraftAlerts";
import { SaveState } from "../drafts/SaveState";
import { Page, TopBar } from "../layout/Page";
import { HelpButtons } from "../reading/ReadingBar";
import { StageCard } from "../reading/StageCard";
import { useJudging } from "../reading/useReviewEditor";
import { PlainStage, TraceBody } from "../traces/TraceBody";
import { fetchDisputes } from "./DisputesPage";
import { type Dispute, fetchDispute, type Ruling, rulingFor } from "./decisionDraft";
import { differ, Opinions, take } from "./ReaderVerdicts";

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
  const ruling = useMemo(() => dispute && rulingFor(dispute, pseudonym), [dispute, pseudonym]);
  const readers = useMemo(
    () =>
      dispute?.reviews.map((review) => rules.workOn(dispute.record.stages, { ...review, comment: "" })) ?? [],
    [dispute],
  );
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
        <Empty title="This dispute cannot be opened" hint="It may have been settled already.">
          <Button component={Link} to="/disputes">
            See the others
          </Button>
        </Empty>
      </Page>
    );
  }
  if (!dispute || !ruling) return <TopBar title="Dispute" />;
  return (
    <div className="workspace">
      <TopBar title="Dispute">
        <Link to="/disputes">Disputes ›</Link>
        <span className="here spacer">{dispute.record.id}</span>
        <SaveState draft={ruling} />
        <HelpButtons guidelines={dispute.guidelines} />
      </TopBar>
      <Viewer view={view} scan={dispute.scan} figures={dispute.record.figures} pins={pins} />
      <Panel key={dispute.id} {...{ view, dispute, ruling, readers }} refetch={query.refetch} />
    </div>
  );
}

interface Props {
  view: View;
  dispute: Dispute;
  ruling: Ruling;
  readers: rules.Work[];
  refetch(): unknown;
}

function Panel({ view, dispute, ruling, readers, refetch }: Props) {
  const navigate = useNavigate();
  const { sent, conflict, fault } = useStore(ruling);
  const [firstBasis] = useState(dispute.basis);
  // A refusal most often means that a reader has amended their review.
  useEffect(() => void (fault && refetch()), [fault, refetch]);
  const [confirming, setConfirming] = useState(false);
  const judging = useJudging(ruling, view);
  const { work, cursor } = judging;
  const { stages } = dispute.record;
  const shown = usePicked(view, (state) => (state.scanId === dispute.scan.id ? state.shown : null));
  const withoutScan = usePicked(view, (state) => state.unshowable && dispute.allow_missing_scans);
  const left = rules.unfinished(work).length;
  const ready = !left && !conflict && !judging.locked && (!!shown || withoutScan);
  const rejects = work.stages.some(({ verdict }) => verdict === "reject");
  const opinionsOn = (at: number): rules.StageWork[] => readers.flatMap((reader) => reader.stages[at] ?? []);
  const picks = useRef(0);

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
    ruling.send({ basis: dispute.basis, scan_content: shown ?? "", verdicts: rules.verdictsOf(work) });
  };
  useKeys({
    ...judging.keys,
    // One key must not accept over a reader's objection.
    acceptRest: undefined,
    pick: () => {
      const opinion = opinionsOn(cursor.at)[picks.current++ % readers.length];
      if (opinion) judging.apply(take(work, cursor.at, opinion));
    },
    submit: () => (cursor.mode === "editing" ? judging.finishEditing() : setConfirming(ready)),
  });
  useKeys({ submit: send, confirm: send }, { inDialog: true });

  return (
    <main className="panel">
      <nav className="siblings" aria-label="Disputed stages">
        <span>They differ on</span>
        <div>
          {stages.map(
            ({ key, title }, at) =>
              differ(opinionsOn(at)) && (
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
            <StageCard stages={stages} at={at} judging={judging}>
              <Opinions
                view={view}
                opinions={opinionsOn(at)}
                onTake={(opinion) => {
                  judging.apply(take(work, at, opinion));
                  judging.goOn(at);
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
        <DraftAlerts draft={ruling} />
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
            Check the result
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
            {!rejects && (
              <TraceBody
                trace={dispute.record}
                stage={(stage, at) => (
                  <PlainStage
                    stage={{ ...stage, text: rules.finalText(work.stages[at] as rules.StageWork) }}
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
              {rejects ? "Reject" : "Verify"} this trace
            </Button>
          </Stack>
        </Modal>
      )}
    </main>
  );
}
