import { Alert, Grid, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, number, percent, stageName, taskTypeName } from "../../domain/vocabulary";
import { Awaited, Fault } from "../../ui/Loaded";
import { Rows } from "../../ui/Rows";
import { Section } from "../session/Page";
import { decimal, Estimate } from "./Estimate";

type Batch = Schemas["BatchDetail"];

/** It reads every verdict, so it is asked for again only when a count changes in its first three digits. */
export const whenRead = (batch: Batch, name: string) => ({
  queryKey: [
    name,
    batch.id,
    [batch.pace.done, ...Object.values(batch.progress.states)].map((n) => n.toPrecision(3)),
  ],
  placeholderData: keepPreviousData,
  enabled: batch.pace.done > 0,
});

export function Soundness({ batch }: { batch: Batch }) {
  const query = useQuery({
    ...whenRead(batch, "estimate"),
    queryFn: () => call(() => api.GET("/api/v1/batches/{id}/estimate/", byId(batch.id))),
  });
  const { data } = query;
  if (batch.practice) return null;
  if (!data) return <Awaited query={query} />;
  return (
    <Section title="How much is sound">
      {data.estimate ? (
        <Found found={data.estimate} />
      ) : (
        <Text c="dimmed">There is no estimate. {data.unavailable}</Text>
      )}
    </Section>
  );
}

function Found({ found }: { found: Schemas["Soundness"] }) {
  const { accounting: tally, extremes } = found;
  const rows = [
    ...found.by_stage.map((row) => ({ ...row, name: stageName(row.name) })),
    ...found.by_task_type.map((row) => ({ ...row, name: taskTypeName(row.name) })),
  ];
  const from = Math.floor(10 * Math.min(0.9, ...rows.map((row) => row.low ?? row.value ?? 1))) / 10;
  const across = (share: number | null): string => `${(100 * ((share ?? from) - from)) / (1 - from)}%`;
  const listed = (parts: Record<string, number>): string =>
    Object.entries(parts)
      .flatMap(([name, traces]) => (traces ? `${number(traces)} ${name}` : []))
      .join(", ");
  const left = listed({
    "not yet reached": tally.unfinished,
    skipped: tally.skipped,
    "without a scan": tally.without_scan,
    excluded: tally.excluded,
  });
  return (
    <>
      <Grid gap={48}>
        <Grid.Col span={{ base: 12, md: 6 }}>
          <div className="headline">
            <Estimate of={found.sound} format={percent} />
          </div>
          <Text>of the {found.population} have no substantive error.</Text>
          <Text size="sm" c="dimmed" mt="xs">
            From{" "}
            {listed({ settled: tally.settled, disputed: tally.disputed, "partly read": tally.partly_read })},
            of {count(found.patients, "patient")}, weighted by the design. {left && `It leaves out ${left}. `}
            {extremes[0] !== extremes[1] &&
              `If every skip and open difference went one way, it would be ${extremes.map(percent).join(" or ")}. `}
            {found.gain > 1.05 &&
              `Flags${found.judge ? " and scores" : ""} narrow the 95% interval as much as ${found.gain.toFixed(1)} times the reading would.`}
          </Text>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 6 }}>
          {rows.map((row) => (
            <div key={row.name} className="interval-row">
              <span>{row.name}</span>
              <div>
                {row.low !== null && (
                  <i style={{ left: across(row.low), right: `calc(100% - ${across(row.high)})` }} />
                )}
                <b style={{ left: across(row.value) }} />
              </div>
              <span>
                <Estimate of={row} format={percent} />
              </span>
            </div>
          ))}
          <div className="interval-row dim">
            <span />
            <small>
              <span>{percent(from)}</span>
              <span>100%</span>
            </small>
          </div>
        </Grid.Col>
      </Grid>
      {found.warnings.length > 0 && <Alert color="yellow">{found.warnings.join(" ")}</Alert>}
    </>
  );
}

export function Machines({ batch }: { batch: Batch }) {
  const query = useQuery({
    ...whenRead(batch, "machines"),
    queryFn: () => call(() => api.GET("/api/v1/batches/{id}/machines/", byId(batch.id))),
  });
  const { data } = query;
  if (!data?.gates.length) return <Fault error={query.error} />;
  const part = (some: number, others: number): string => `${number(some)} of ${number(some + others)}`;
  return (
    <Section
      title="Machines against readers"
      actions={data.judge && <span className="dim">Scores by {data.judge}</span>}
    >
      <Rows
        rows={data.gates.map((gate) => ({ ...gate, id: gate.name }))}
        columns={{
          "Let a trace through with": ({ name }) => name,
          "Faulty ones let through": (gate) => part(gate.faulty_passed, gate.faulty_stopped),
          "Sound ones stopped": (gate) => part(gate.sound_stopped, gate.sound_passed),
          "Sound, of those let through": ({ sound_passed: sound, faulty_passed: faulty }) =>
            sound + faulty ? percent(sound / (sound + faulty)) : "–",
          ...(data.judge && {
            "Passes, of all scored": ({ dataset_share: share }: Schemas["Gate"]) =>
              share === null ? "–" : percent(share),
          }),
        }}
      />
      <small className="dim">
        The counts are of this batch's traces, unweighted. If those were chosen by risk or by flags, they say
        little of the dataset.
      </small>
      {data.criteria.length > 0 && (
        <Rows
          rows={data.criteria.map((row) => ({ ...row, id: row.name }))}
          columns={{
            Criterion: ({ name }) => stageName(name),
            Pairs: ({ pairs }) => number(pairs),
            "Same score": ({ exact }) => <Estimate of={exact} format={percent} />,
            "Quadratic kappa": ({ kappa }) => <Estimate of={kappa} format={decimal} />,
            "Model less reader": ({ bias }) => <Estimate of={bias} format={decimal} />,
          }}
        />
      )}
    </Section>
  );
}
