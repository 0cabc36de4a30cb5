import { Alert, Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, JUDGED, stageName } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS, KEYMAP, written } from "../../keymap/keymap";
import { useKeys } from "../../keymap/useKeys";
import { TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { Page, Section } from "../layout/Page";
import { StageText } from "../traces/StageText";
import "./disputes.css";

type Quick = Schemas["QuickDispute"];
const KINDS = {
  findings: [
    "These follow from findings that have been settled",
    "The version that agrees with the findings is already chosen. Check it before you settle.",
  ],
  wording: [
    "These differ only in wording",
    "The readers' versions state the same findings. Choose the wording to keep.",
  ],
} as const;

export function QuickDisputesPage() {
  const [search, setSearch] = useSearchParams();
  const query = {
    examination: search.get("examination") ?? undefined,
    after: Number(search.get("after")) || undefined,
  };
  const found = useQuery({
    queryKey: ["quick disputes", query],
    queryFn: () => call(() => api.GET("/api/v1/disputes/quick/", { params: { query } })),
    gcTime: 0,
  });
  const after = found.data?.next_after;
  const more = after && (
    <Button variant="default" onClick={() => setSearch({ after: String(after) })}>
      Look at later disputes
    </Button>
  );
  return (
    <Page
      title="Quick choices"
      about={`Disputes${query.examination ? " on this examination" : ""} that need only a choice between the readers' versions.`}
      actions={more}
    >
      <Loaded query={found}>
        {({ results }) =>
          results.length ? (
            <Choices
              disputes={Object.keys(KINDS).flatMap((kind) => results.filter((one) => one.kind === kind))}
            />
          ) : (
            <EmptyState title="No quick choice is waiting" hint="Any other dispute needs a look at the scan.">
              <Button component={Link} to="/disputes">
                See all disputes
              </Button>
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function Choices({ disputes }: { disputes: Quick[] }) {
  /** By basis, so that a choice is forgotten when a reader amends their review. */
  const [chosen, setChosen] = useState<Record<number, number | null>>({});
  const [at, setAt] = useState(0);
  const choiceOf = ({ basis, fitting }: Quick): number | null =>
    basis in chosen ? (chosen[basis] ?? null) : fitting;
  const ready = disputes.filter((one) => choiceOf(one) !== null);
  const choose = (position: number, version: number): void => {
    const dispute = disputes[position];
    if (!dispute?.versions[version]) return;
    setChosen({ ...chosen, [dispute.basis]: choiceOf(dispute) === version ? null : version });
  };
  const settle = useMutation({
    async mutationFn(): Promise<string[]> {
      const refusals: string[] = [];
      for (const dispute of ready) {
        const body = {
          basis: dispute.basis,
          verdicts: dispute.versions[choiceOf(dispute) ?? 0]?.verdicts ?? [],
        };
        await call(() => api.POST("/api/v1/disputes/{id}/decide/", { ...byId(dispute.id), body })).catch(
          ({ message }: Error) => refusals.push(`“${dispute.question}” was not settled. ${message}`),
        );
      }
      setAt(0);
      return refusals;
    },
  });
  const step = (by: number): void => setAt(Math.max(0, Math.min(disputes.length - 1, at + by)));
  const send = (): void => void (ready.length && !settle.isPending && settle.mutate());
  useKeys({
    choose(version) {
      choose(at, version);
      step(1);
    },
    nextStage: () => step(1),
    previousStage: () => step(-1),
    submit: send,
  });
  return (
    <>
      {settle.data?.map((refusal) => (
        <Alert key={refusal} color="yellow">
          {refusal}
        </Alert>
      ))}
      {Object.entries(KINDS).map(
        ([kind, [title, about]]) =>
          disputes.some((one) => one.kind === kind) && (
            <Section key={kind} title={title}>
              <span className="dim">{about}</span>
              {disputes.map(
                (dispute, position) =>
                  dispute.kind === kind && (
                    <Choice
                      key={dispute.id}
                      dispute={dispute}
                      current={position === at}
                      chosen={choiceOf(dispute)}
                      onChoose={(version) => choose(position, version)}
                    />
                  ),
              )}
            </Section>
          ),
      )}
      <div className="quick-footer">
        <span className="dim">{disputes.length - ready.length} without a choice will stay disputed.</span>
        <Button
          disabled={!ready.length}
          loading={settle.isPending}
          onClick={send}
          rightSection={<kbd aria-hidden>{written(KEYMAP.submit.keys[0])}</kbd>}
        >
          Settle {count(ready.length, "dispute")}
        </Button>
      </div>
    </>
  );
}

interface ChoiceProps {
  dispute: Quick;
  current: boolean;
  chosen: number | null;
  onChoose(version: number): void;
}

function Choice({ dispute, current, chosen, onChoose }: ChoiceProps) {
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (current) card.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <article ref={card} className="quick-dispute" aria-label={dispute.question} aria-current={current}>
      <header>
        <b className="spacer">{dispute.question}</b>
        <span className="dim">{dispute.scan.name}</span>
        <TextLink path={`/disputes/${dispute.id}`}>Open beside the scan</TextLink>
      </header>
      {dispute.versions.map(({ verdicts, unread }, at) => (
        <div key={CHOICE_KEYS[at]} data-chosen={at === chosen}>
          <KeyButton
            className="outlined"
            hint={current && CHOICE_KEYS[at]}
            pressed={at === chosen}
            onClick={() => onChoose(at)}
          >
            {unread ? "The original" : `Reader ${String.fromCharCode(65 + at)}'s version`}
          </KeyButton>
          {dispute.stages.map(({ key, text }) => {
            const given = verdicts.find(({ stage }) => stage === key);
            return (
              <div key={key}>
                <small className="dim">
                  {stageName(key)}, {unread ? "as written" : JUDGED[given?.verdict ?? "accept"]}
                </small>
                <StageText text={given?.text ?? text} original={text} changedLinesOnly={!!given?.text} />
              </div>
            );
          })}
        </div>
      ))}
    </article>
  );
}
