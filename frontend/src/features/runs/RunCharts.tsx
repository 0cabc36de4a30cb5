/** Bar charts of the runs, by task type and by finding. */

import { NativeSelect, SegmentedControl, Text } from "@mantine/core";
import { type CSSProperties, useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "../../api/client";
import { capitalised, number, taskTypeName } from "../../domain/vocabulary";
import { Section } from "../layout/Page";
import { outputsPath, percent } from "./queries";

type Run = Schemas["RunResults"];
const COLOURS = ["#5cb3ff", "#ff9a76", "#5fe0a6", "#c9a0ff", "#f5d565", "#ff8fb8", "#7fdbe6", "#b7c7db"];
const FINDINGS_SHOWN = 15;

const colourOf = (at: number) => ({ "--colour": COLOURS[at % COLOURS.length] }) as CSSProperties;

export function ModelName({ at, name }: { at: number; name: string }) {
  return (
    <span className="model-name" style={colourOf(at)}>
      {name}
    </span>
  );
}

interface Bar {
  value: number;
  low?: number | null;
  high?: number | null;
  words: string;
  query: Record<string, string>;
}

interface ChartProps {
  runs: readonly Run[];
  groups: readonly string[];
  titleOf(group: string): string;
  barOf(run: Run, group: string): Bar | undefined;
}

function Chart({ runs, groups, titleOf, barOf }: ChartProps) {
  const shown = runs.filter((run) => run.id && groups.some((group) => barOf(run, group)));
  const bar = (run: Run, group: string) => {
    const own = barOf(run, group);
    if (!own) return null;
    const { value, low, high, words, query } = own;
    return (
      <Link
        key={run.name}
        to={outputsPath(run.id ?? 0, query)}
        style={colourOf(runs.indexOf(run))}
        aria-label={`${run.name}: ${words}`}
      >
        <span>
          <i style={{ width: percent(value) }} />
          {low != null && high != null && <u style={{ left: percent(low), width: percent(high - low) }} />}
        </span>
        {words}
      </Link>
    );
  };
  return (
    <div className="run-chart">
      <div className="model-names">
        {shown.map((run) => (
          <ModelName key={run.name} at={runs.indexOf(run)} name={run.name} />
        ))}
      </div>
      {groups.map((group) => (
        <figure key={group}>
          <figcaption>{titleOf(group)}</figcaption>
          {shown.map((run) => bar(run, group))}
        </figure>
      ))}
    </div>
  );
}

interface TaskTypeProps {
  runs: readonly Run[];
  measures: readonly Schemas["Measure"][];
  taskTypes: readonly string[];
}

export function ByTaskType({ runs, measures, taskTypes }: TaskTypeProps) {
  const usual = ["observation.f1", "answer.f1"].find((key) => measures.some((one) => one.key === key));
  const [chosen, setChosen] = useState<string>();
  const measure = chosen ?? usual ?? "output.well_formed";
  const choice = (
    <NativeSelect
      aria-label="Measure"
      data={measures.map(({ key, group, title }) => ({ value: key, label: `${group} · ${title}` }))}
      value={measure}
      onChange={({ target }) => setChosen(target.value)}
    />
  );
  return (
    <Section title="By task type" actions={choice}>
      <Chart
        runs={runs}
        groups={taskTypes.filter((name) => runs.some((run) => run.measures[name]?.[measure]))}
        titleOf={taskTypeName}
        barOf={(run, name) => {
          const own = run.measures[name]?.[measure];
          return own && { ...own, words: percent(own.value), query: { measure, task_type: name } };
        }}
      />
    </Section>
  );
}

export function ByFinding({ runs }: { runs: readonly Run[] }) {
  const [kind, setKind] = useState<"missed" | "false">("missed");
  const totals = new Map<string, number>();
  for (const one of runs.flatMap((run) => run.by_finding))
    totals.set(one.finding, (totals.get(one.finding) ?? 0) + one[kind]);
  const findings = [...totals].filter(([, total]) => total).sort(([, one], [, other]) => other - one);
  if (!totals.size) return null;
  const choice = (
    <SegmentedControl
      data={[
        { value: "missed", label: "Missed" },
        { value: "false", label: "Not in the reference" },
      ]}
      value={kind}
      onChange={(value) => setKind(value as typeof kind)}
    />
  );
  return (
    <Section title="By finding" actions={choice}>
      <Chart
        runs={runs}
        groups={findings.slice(0, FINDINGS_SHOWN).map(([name]) => name)}
        titleOf={capitalised}
        barOf={(run, finding) => {
          const own = run.by_finding.find((one) => one.finding === finding);
          const whole = own ? own.found + own[kind] : 0;
          if (!own || !whole) return undefined;
          return {
            value: own[kind] / whole,
            words: `${number(own[kind])} of ${number(whole)}`,
            query: { finding },
          };
        }}
      />
      <Text size="sm" c="dimmed">
        {kind === "missed"
          ? "Of the questions whose reference states a finding, how many outputs leave it out."
          : "Of the outputs that state a finding, how many have a reference that does not."}
        {findings.length > FINDINGS_SHOWN && ` These are the ${FINDINGS_SHOWN} commonest.`}
      </Text>
    </Section>
  );
}
