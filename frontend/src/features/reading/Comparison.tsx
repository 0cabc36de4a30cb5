/** In a blind comparison: the outputs for one question as A, B and C, and the reader's ranking of them. */

import { Alert, Button, Group, Modal, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS } from "../../keymap/keymap";
import { useKeys } from "../../keymap/useKeys";
import { StageText } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";

type Output = Schemas["ComparedOutput"];
type Ranks = Record<number, number | null>;

const ranksIn = (outputs: readonly Output[]): Ranks =>
  Object.fromEntries(outputs.map(({ id, rank }) => [id, rank]));
const inWords = (outputs: readonly Output[], ranks: Ranks): string =>
  [...outputs]
    .sort((one, other) => (ranks[one.id] ?? 0) - (ranks[other.id] ?? 0))
    .map(
      (one, at, all) =>
        (at ? (ranks[one.id] === ranks[all[at - 1]?.id ?? 0] ? " = " : ", then ") : "") + one.label,
    )
    .join("");

export function Comparison({ assignment, open }: { assignment: Assignment; open(id: number): void }) {
  const outputs = assignment.comparison?.outputs ?? [];
  const [opened, setOpened] = useState(false);
  const [savedHere, setSavedHere] = useState<Ranks>();
  const saved = savedHere ?? ranksIn(outputs);
  const ranked = outputs.every(({ id }) => saved[id]);
  const isLast = outputs.every(
    ({ id }) =>
      id === assignment.id || assignment.same_scan.some((one) => one.id === id && one.mark !== "open"),
  );
  useKeys({ rank: () => setOpened(outputs.length > 1) });
  return (
    <nav className="comparison" aria-label="Outputs for this question">
      {outputs.map(({ id, label }) => (
        <KeyButton key={id} className="outlined" pressed={id === assignment.id} onClick={() => open(id)}>
          {id === assignment.id ? `Output ${label}` : label}
        </KeyButton>
      ))}
      <span className="dim spacer">{ranked && `You ranked ${inWords(outputs, saved)}`}</span>
      {outputs.length > 1 && (
        <KeyButton
          command="rank"
          className={isLast && !ranked ? "outlined due" : "quiet"}
          onClick={() => setOpened(true)}
        >
          Compare and rank
        </KeyButton>
      )}
      {opened && (
        <Ranking {...{ assignment, outputs, saved }} onSaved={setSavedHere} close={() => setOpened(false)} />
      )}
    </nav>
  );
}

interface RankingProps {
  assignment: Assignment;
  outputs: readonly Output[];
  saved: Ranks;
  onSaved(ranks: Ranks): void;
  close(): void;
}

function Ranking({ assignment, outputs, saved, onSaved, close }: RankingProps) {
  const [ranks, setRanks] = useState(saved);
  const [at, setAt] = useState(0);
  const save = useMutation({
    mutationFn(given: Ranks) {
      const body = { ranks: outputs.flatMap(({ id }) => (given[id] ? { id, rank: given[id] } : [])) };
      return call(() => api.PUT("/api/v1/assignments/{id}/ranking/", { ...byId(assignment.id), body }));
    },
    onSuccess(_, given) {
      onSaved(given);
      close();
    },
    onError() {},
  });
  const give = (position: number, rank: number): void => {
    if (rank > outputs.length) return;
    setRanks({ ...ranks, [outputs[position]?.id ?? 0]: rank });
    setAt((position + 1) % outputs.length);
  };
  const complete = outputs.every(({ id }) => ranks[id]);
  const send = (): void => void (complete && save.mutate(ranks));
  useKeys({ choose: (position) => give(at, position + 1), confirm: send, submit: send }, { inDialog: true });
  return (
    <Modal opened onClose={close} size="96%" title={assignment.record.questions[0]?.prompt}>
      <div className="compared" tabIndex={-1} data-autofocus>
        {outputs.map(({ id, label, stages }, position) => (
          <section key={id} aria-label={`Output ${label}`} aria-current={position === at}>
            <header>
              <h3>Output {label}</h3>
              <span className="dim">Rank</span>
              {outputs.map((other, rank) => (
                <KeyButton
                  key={other.id}
                  className="outlined"
                  title={position === at ? `Press ${CHOICE_KEYS[rank]}` : undefined}
                  pressed={ranks[id] === rank + 1}
                  onClick={() => give(position, rank + 1)}
                >
                  {rank + 1}
                </KeyButton>
              ))}
            </header>
            {stages.map(({ title, text }) => (
              <div key={title}>
                <h4>{title}</h4>
                <StageText text={text} />
              </div>
            ))}
            {!stages.length && <p className="dim">It is shown here once you have read it step by step.</p>}
          </section>
        ))}
      </div>
      {save.error && <Alert color="red">The ranking was not saved. {save.error.message}</Alert>}
      <Group className="compared-footer">
        <Text size="sm" c="dimmed" flex={1}>
          Press a number for each output in turn, and then Enter. 1 is the best, and equal numbers are a tie.
        </Text>
        {Object.values(saved).some(Boolean) && (
          <Button variant="default" onClick={() => save.mutate({})}>
            Take my ranking back
          </Button>
        )}
        <Button disabled={!complete} loading={save.isPending} onClick={send}>
          Save the ranking
        </Button>
      </Group>
    </Modal>
  );
}
