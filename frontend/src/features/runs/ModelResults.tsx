/** Runs side by side: every measure with its interval, and the differences between two of them. */

import { Group, NativeSelect, SegmentedControl, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { count, number, taskTypeName } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { QueryStatus } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { Section } from "../layout/Page";
import type { Basis } from "./MedRCubeResults";
import { outputsPath, percent } from "./queries";
import { ByFinding, ByTaskType, ModelName } from "./RunCharts";

type Run = Schemas["RunResults"];
type Measure = Schemas["Measure"];

interface Props {
  dataset: string;
  basis: Basis;
  /** Whether its runs have outputs in stages, which its figures then open. */
  staged: boolean;
}

export function ModelResults({ dataset, basis, staged }: Props) {
  const filters = useFilters();
  const query = useQuery({
    queryKey: ["run results", dataset, basis],
    queryFn: () => call(() => api.GET("/api/v1/runs/summary/", { params: { query: { dataset, basis } } })),
    refetchInterval: ({ state }) => !!state.data?.runs.some(({ scoring }) => scoring) && 1500,
  });
  if (!query.data) return <QueryStatus query={query} />;
  const { runs } = query.data;
  const taskTypes = [...new Set(runs.flatMap((run) => Object.keys(run.measures)))].filter(Boolean).sort();
  const taskType = taskTypes.find((name) => name === filters.get("task_type")) ?? "";
  const measures = query.data.measures.filter(({ key }) => runs.some((run) => run.measures[taskType]?.[key]));
  const scoring = runs.filter((run) => run.scoring).map(({ name }) => name);
  const agreement = runs.flatMap((run) =>
    run.agreement.map((one) => ({ ...one, run: run.name, id: `${run.name} ${one.raters}` })),
  );
  const types = staged && taskTypes.length > 1 && (
    <SegmentedControl
      aria-label="Task type"
      data={[
        { value: "", label: "All" },
        ...taskTypes.map((value) => ({ value, label: taskTypeName(value) })),
      ]}
      value={taskType}
      onChange={(value) => filters.set("task_type", value)}
    />
  );
  return (
    <>
      <Section title={staged ? "Models by stage" : "With 95% intervals"} actions={types}>
        {scoring.length > 0 && (
          <Text size="sm" c="yellow.5" role="status">
            A worker is scoring {scoring.join(", ")}. Any figures shown for{" "}
            {scoring.length > 1 ? "them" : "it"} may be behind.
          </Text>
        )}
        <MeasureTable
          measures={measures}
          headings={runs.map((run, at) => <ModelName key={run.name} at={at} name={run.name} />)}
          cells={(measure) =>
            runs.map((run) => (
              <Figure
                key={run.name}
                {...{ measure, run, runs, taskType }}
                path={
                  staged && run.id
                    ? outputsPath(run.id, { measure: measure.key, task_type: taskType })
                    : undefined
                }
              />
            ))
          }
        />
        <Text size="sm" c="dimmed">
          The ranges are 95% intervals, clustered by {staged ? "patient" : "picture or case"}, so they are
          wide when there are few. The best figure of a row is bold.
          {staged &&
            " An empty or missing output counts against its model. Click a figure to see its outputs."}
          {measures.some(({ key }) => key.startsWith("labels.")) &&
            " The 18 labels are read by this app's own reader of findings, and not by CT-RATE's classifier."}
        </Text>
      </Section>
      <Differences runs={runs.filter(({ id }) => id)} {...{ measures, taskType, basis }} />
      {staged && taskTypes.length > 1 && (
        <ByTaskType runs={runs} measures={query.data.measures} taskTypes={taskTypes} />
      )}
      {staged && <ByFinding runs={runs} />}
      {agreement.length > 0 && (
        <Section title="How far the judges agree">
          <DataTable
            rows={agreement}
            columns={{
              Run: ({ run }) => run,
              Between: ({ raters }) => raters.join(" and "),
              "Answers that both judged": ({ answers }) => number(answers),
              "Same verdict": ({ agreed, answers }) => percent(agreed / answers),
            }}
          />
        </Section>
      )}
    </>
  );
}

interface TableProps {
  measures: readonly Measure[];
  headings: ReactNode[];
  cells(measure: Measure): ReactNode;
}

function MeasureTable({ measures, headings, cells }: TableProps) {
  return (
    <div className="measure-table">
      <Table verticalSpacing={4}>
        <Table.Thead>
          <Table.Tr>
            <Table.Td />
            {headings.map((heading, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a column is known by its position
              <Table.Th key={at}>{heading}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {measures.map((measure, at) => (
            <Fragment key={measure.key}>
              {measure.group !== measures[at - 1]?.group && (
                <Table.Tr className="measure-group">
                  <Table.Th colSpan={headings.length + 1}>{measure.group}</Table.Th>
                </Table.Tr>
              )}
              <Table.Tr data-measure={measure.key}>
                <Table.Th scope="row">{measure.title}</Table.Th>
                {cells(measure)}
              </Table.Tr>
            </Fragment>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

interface FigureProps {
  measure: Measure;
  run: Run;
  runs: readonly Run[];
  taskType: string;
  path?: string;
}

function Figure({ measure, run, runs, taskType, path }: FigureProps) {
  const own = run.measures[taskType]?.[measure.key];
  if (!own) return <Table.Td c="dimmed">–</Table.Td>;
  const values = runs.flatMap((one) => one.measures[taskType]?.[measure.key]?.value ?? []);
  const best =
    new Set(values).size > 1 && own.value === (measure.lower_is_better ? Math.min : Math.max)(...values);
  const value = best ? <b>{percent(own.value)}</b> : percent(own.value);
  return (
    <Table.Td title={count(own.questions, "question")}>
      {path ? <Link to={path}>{value}</Link> : value}{" "}
      {own.low !== null && own.high !== null && (
        <small className="dim">
          {(100 * own.low).toFixed(1)}–{(100 * own.high).toFixed(1)}
        </small>
      )}
    </Table.Td>
  );
}

const points = (share: number): string => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;

interface DifferenceProps {
  runs: readonly Run[];
  measures: readonly Measure[];
  taskType: string;
  basis: Basis;
}

function Differences({ runs, measures, taskType, basis }: DifferenceProps) {
  const filters = useFilters();
  const one = runs.find(({ name }) => name === filters.get("one")) ?? runs[0];
  const others = runs.filter((run) => run !== one);
  const other = others.find(({ name }) => name === filters.get("other")) ?? others[0];
  const params = { path: { id: one?.id ?? 0 }, query: { other: other?.id ?? 0, task_type: taskType, basis } };
  const query = useQuery({
    queryKey: ["run differences", params, one?.measures, other?.measures],
    queryFn: () => call(() => api.GET("/api/v1/runs/{id}/differences/", { params })),
    enabled: !!other,
  });
  if (!one || !other) return null;
  const found = query.data?.differences ?? {};
  const choice = (name: string, label: string, among: readonly Run[], chosen: Run) => (
    <NativeSelect
      aria-label={label}
      data={among.map((run) => run.name)}
      value={chosen.name}
      onChange={({ target }) => filters.set(name, target.value)}
    />
  );
  const actions = (
    <Group gap="xs">
      {choice("one", "First model", runs, one)} against {choice("other", "Second model", others, other)}
    </Group>
  );
  return (
    <Section title="Two models on the same questions" actions={actions}>
      <QueryStatus query={query} />
      <MeasureTable
        measures={measures.filter(({ key }) => found[key]?.value)}
        headings={["Difference in points", "95% interval", "Verdict"]}
        cells={({ key, lower_is_better: lower }) => {
          const { value = 0, low = null, high = null, within_noise: noise } = found[key] ?? {};
          return (
            <>
              <Table.Td>{points(value)}</Table.Td>
              <Table.Td c="dimmed">
                {low !== null && high !== null ? `${points(low)} to ${points(high)}` : "Too few patients"}
              </Table.Td>
              <Table.Td c={noise ? "dimmed" : undefined}>
                {noise ? "Within noise" : `${(value < 0 === lower ? one : other).name} is better`}
              </Table.Td>
            </>
          );
        }}
      />
      <Text size="sm" c="dimmed">
        Measures on which the two are equal are left out. Among many measures, about one in twenty will differ
        by chance.
      </Text>
    </Section>
  );
}
