/** The outputs behind a figure, each beside its reference and its scan. */

import { Code, Group, NativeSelect, Spoiler, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { count, number, stageName } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import { PAGE_SIZE } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { Page } from "../layout/Page";
import { ViewerPage } from "../scans/ViewerPage";
import { StageText } from "../traces/StageText";
import { Question } from "../traces/TraceBody";
import "./runs.css";

const STAGES = ["task", "observation", "reason", "answer"];

export function OutputsPage() {
  const id = Number(useParams().id);
  const filters = useFilters();
  const at = Math.max(0, Math.floor(Number(filters.get("at")) || 0));
  const query = {
    measure: filters.get("measure"),
    task_type: filters.get("task_type"),
    finding: filters.get("finding"),
    page: Math.floor(at / PAGE_SIZE) + 1,
  };
  const list = useQuery({
    queryKey: ["outputs", id, query],
    queryFn: () => call(() => api.GET("/api/v1/runs/{id}/outputs/", { params: { path: { id }, query } })),
  });
  const row = list.data?.results[at % PAGE_SIZE];
  const output = useQuery({
    queryKey: ["output", id, row?.id],
    queryFn: () =>
      call(() =>
        api.GET("/api/v1/runs/{id}/outputs/{record}/", { params: { path: { id, record: row?.id ?? 0 } } }),
      ),
    enabled: !!row,
    placeholderData: keepPreviousData,
  });
  const total = list.data?.count ?? 0;
  const go = (to: number): void => void (to >= 0 && to < total && filters.set("at", to));
  useKeys({ previousTrace: () => go(at - 1), nextTrace: () => go(at + 1) });
  if (list.error || (list.data && !row))
    return (
      <Page title="Outputs">
        <Loaded query={list}>
          {() => <EmptyState title="No output is behind this figure" hint="Go back, and choose another." />}
        </Loaded>
      </Page>
    );
  return (
    <ViewerPage
      query={output}
      scanOf={({ scan }) => (scan.status === "missing" ? null : scan)}
      titleOf={({ run }) => run}
    >
      {(shown) => (
        <>
          <Group gap={4} wrap="nowrap" px={6}>
            <NativeSelect
              aria-label="Output"
              size="xs"
              flex={1}
              data={list.data?.results.map((one, position) => ({
                value: String(at - (at % PAGE_SIZE) + position),
                label: `${one.at_fault ? "✕" : "✓"} ${one.question.slice(0, 80)}`,
              }))}
              value={String(at)}
              onChange={({ target }) => go(Number(target.value))}
            />
            <KeyButton command="previousTrace" disabled={!at} onClick={() => go(at - 1)}>
              Previous
            </KeyButton>
            <KeyButton command="nextTrace" disabled={at + 1 >= total} onClick={() => go(at + 1)}>
              Next
            </KeyButton>
          </Group>
          <Text size="sm" c="dimmed" px={6}>
            {number(at + 1)} of {count(total, "output")}. Those that count against the model come first
            {row && `, and this one ${row.at_fault ? "does" : "does not"}`}.
          </Text>
          <Output shown={shown} />
        </>
      )}
    </ViewerPage>
  );
}

function Output({ shown: { reference, stages, text, verdicts } }: { shown: Schemas["Output"] }) {
  const [question] = reference.questions;
  return (
    <>
      {question && <Question question={question} kind={reference.id} />}
      {STAGES.map((key) => {
        const expected = reference.stages.find((stage) => stage.key === key)?.text;
        const judged = verdicts.filter(({ right }) => key in right);
        return (
          (stages[key] || expected) && (
            <section key={key} className="stage" aria-label={stageName(key)}>
              <header>
                <h3>{stageName(key)}</h3>
              </header>
              <div className="beside-reference">
                <div>
                  <small className="dim">The model</small>
                  {stages[key] ? (
                    <StageText text={stages[key]} />
                  ) : (
                    <p className="remark">It has no such stage.</p>
                  )}
                </div>
                {expected && (
                  <div>
                    <small className="dim">The reference</small>
                    <StageText text={expected} />
                  </div>
                )}
              </div>
              {judged.map(({ judge, right }) => (
                <Text key={judge} size="sm" c="dimmed">
                  {right[key] ? "✓ Right" : "✕ Wrong"}, by {judge}
                </Text>
              ))}
            </section>
          )
        );
      })}
      {text === null ? (
        <Text size="sm" px={6}>
          The run has no output for this question.
        </Text>
      ) : (
        <Spoiler maxHeight={0} showLabel="Show the text as it was in the file" hideLabel="Hide it" px={6}>
          <Code block style={{ whiteSpace: "pre-wrap" }}>
            {text}
          </Code>
        </Spoiler>
      )}
    </>
  );
}
