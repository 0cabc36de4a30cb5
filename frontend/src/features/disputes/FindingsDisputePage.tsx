import { Alert, Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import * as rules from "../../domain/findingsWork";
import { count, examinationName } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { EmptyState } from "../../ui/EmptyState";
import { useSelector, useStore } from "../../ui/useStore";
import { useView, Viewer } from "../../viewer/Viewer";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useMe } from "../accounts/SignedIn";
import { DraftAlerts } from "../drafts/DraftAlerts";
import { SaveState } from "../drafts/SaveState";
import type { Row } from "../findings/rows";
import { AnswerDifferences, AnswerList } from "../findingsReview/AnswerList";
import { answerWords } from "../findingsReview/answerWords";
import { findingMarks, useFindingPins } from "../findingsReview/useFindingPins";
import { useFindingsEditor } from "../findingsReview/useFindingsEditor";
import { Page, TopBar } from "../layout/Page";
import { PinChip } from "../reading/pins";
import { HelpButtons } from "../reading/ReadingBar";
import {
  type FindingsDispute,
  fetchFindingsDispute,
  openSettlementDraft,
  type SettlementDraft,
} from "./settlementDraft";

export function FindingsDisputePage() {
  const view = useView();
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["findings dispute", id],
    queryFn: () => fetchFindingsDispute(id),
    staleTime: "static",
    gcTime: 0,
  });
  const dispute = query.data;
  const { pseudonym } = useMe();
  const draft = useMemo(() => dispute && openSettlementDraft(dispute, pseudonym), [dispute, pseudonym]);
  if (query.error) {
    return (
      <Page title="Disputed findings">
        <EmptyState title="These findings cannot be opened" hint="They may have been settled already.">
          <Button component={Link} to="/disputes">
            See the other disputes
          </Button>
        </EmptyState>
      </Page>
    );
  }
  if (!dispute || !draft) return <TopBar title="Disputed findings" />;
  return <Settling key={dispute.id} {...{ view, dispute, draft }} refetch={query.refetch} />;
}

interface Props {
  view: ViewerStore;
  dispute: FindingsDispute;
  draft: SettlementDraft;
  refetch(): unknown;
}

const letter = (at: number): string => String.fromCharCode(65 + at);

function Settling({ view, dispute, draft, refetch }: Props) {
  const navigate = useNavigate();
  const { findings: rows, scan } = dispute;
  const editor = useFindingsEditor(draft, rows);
  const pinning = useFindingPins(view, editor);
  const { work, left, cursor } = editor;
  const { sent, conflict, fault } = useStore(draft);
  const [firstBasis] = useState(dispute.basis);
  const readers = useMemo(
    () => dispute.reviews.map((one) => rules.initialFindings(rows, one)),
    [dispute, rows],
  );
  const pins = useMemo(
    () => [
      ...readers.flatMap((own, at) => findingMarks(own).map(({ place }) => ({ place, number: letter(at) }))),
      ...findingMarks(work),
    ],
    [readers, work],
  );
  const shown = useSelector(view, (state) => (state.scanId === scan.id ? state.shown : null));
  const withoutScan = useSelector(view, (state) => state.unshowable && dispute.allow_missing_scans);
  const ready = !left.length && !conflict && !editor.locked && !editor.adding && (!!shown || withoutScan);
  const differs = (key: string): boolean =>
    rows.some((row) => row.key === key) && !dispute.agreed.answers.some(({ finding }) => finding === key);

  // A refusal most often means that a reader has amended their answers.
  useEffect(() => void (fault && refetch()), [fault, refetch]);
  useEffect(() => {
    if (sent)
      void navigate(`/disputes/quick?${new URLSearchParams({ examination: dispute.examination })}`, {
        replace: true,
      });
  }, [sent, dispute.examination, navigate]);
  const take = (theirs?: rules.Entry): void => {
    if (!theirs || !differs(theirs.key)) return;
    const { key, answer, details, pins } = theirs;
    editor.apply(rules.giveAnswer(rules.changeEntry(work, key, { details, pins }), rows, key, answer));
  };
  const send = (): void => {
    if (ready) draft.send({ basis: dispute.basis, scan_content: shown ?? "", ...rules.sentOf(work) });
    else editor.move(left[0]);
  };
  const picks = useRef(0);
  useKeys({
    submit: send,
    pickAnswer: () => take(rules.entryOf(readers[picks.current++ % readers.length] ?? work, cursor.key)),
  });

  const under = ({ key }: rules.Entry, row?: Row) =>
    (differs(key) || key.startsWith("contested")) && (
      <div className="given-answers">
        {!row && <b>Only some of the readers added it.</b>}
        {readers.map((own, at) => {
          const theirs = row && rules.entryOf(own, key);
          return (
            theirs && (
              <div key={letter(at)} className="chips">
                <b>Reader {letter(at)}:</b> {answerWords(theirs, row)}
                {theirs.pins.map((place) => (
                  <PinChip key={String(place.points)} view={view} place={place} />
                ))}
                <span className="spacer" />
                <KeyButton
                  command="pickAnswer"
                  hint={false}
                  className="outlined"
                  onClick={() => {
                    take(theirs);
                    editor.goOn(key);
                  }}
                >
                  Use this answer
                </KeyButton>
              </div>
            )
          );
        })}
      </div>
    );
  const differing = rows.length - dispute.agreed.answers.length + dispute.contested.length;
  return (
    <div className="workspace">
      <TopBar title="Disputed findings">
        <Link to="/disputes">Disputes ›</Link>
        <span className="here spacer">{examinationName(dispute)}</span>
        <SaveState draft={draft} />
        <HelpButtons guidelines={dispute.guidelines} step="Findings" />
      </TopBar>
      <Viewer view={view} scan={scan} pins={pins} />
      <main className="panel">
        <div className="panel-title findings-title">
          <h1>Findings</h1>
          <span className="dim">Readers differ on {count(differing, "row")}. The others are filled in.</span>
        </div>
        <AnswerList {...{ editor, pinning, view, under }} notUnderstood={dispute.not_understood} />
        <footer className="panel-footer">
          {dispute.basis !== firstBasis && (
            <Alert color="yellow">
              A reader has amended their answers, and you now see the new ones. Your own are kept. Check them,
              and then settle.
            </Alert>
          )}
          <DraftAlerts
            draft={draft}
            noun="list"
            differences={(other) => <AnswerDifferences mine={work} other={other} rows={rows} />}
          />
          <div>
            <span className="dim spacer">
              {left.length ? `${left.length} left` : !shown && !withoutScan && "Waiting for the scan"}
            </span>
            <KeyButton command="submit" className="submit" disabled={!ready} onClick={send}>
              Settle these findings
            </KeyButton>
          </div>
        </footer>
      </main>
    </div>
  );
}
