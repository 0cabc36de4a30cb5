import { Alert, Grid, Group, Text } from "@mantine/core";
import { Fragment } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { codesOf, count, number, percent, stageName, taskTypeName } from "../../domain/vocabulary";
import { QueryStatus } from "../../ui/Loaded";
import { Section } from "../layout/Page";
import { Estimate } from "./Estimate";
import { TraceCountLink } from "./TraceCountLink";
import { useStatistics } from "./useStatistics";

type Found = Schemas["Soundness"];

const COUNTED = { settled: "settled", disputed: "disputed", partly_read: "partly read" };
const LEFT_OUT = {
  unfinished: "not yet reached",
  skipped: "skipped",
  without_scan: "without a scan",
  excluded: "excluded",
};

export function SoundnessEstimate({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useStatistics(batch, "estimate", () =>
    call(() => api.GET("/api/v1/batches/{id}/estimate/", byId(batch.id))),
  );
  const found = query.data?.estimate;
  if (!query.data) return <QueryStatus query={query} />;
  return (
    <Section title="Share of traces that were sound before correction">
      {found ? (
        <>
          <Grid gap={48}>
            <Grid.Col span={{ base: 12, md: 5 }}>
              <Headline found={found} />
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 7 }}>
              <Parts found={found} />
            </Grid.Col>
          </Grid>
          {found.warnings.length > 0 && <Alert color="yellow">{found.warnings.join(" ")}</Alert>}
        </>
      ) : (
        <Text c="dimmed">There is no estimate. {query.data.unavailable}</Text>
      )}
    </Section>
  );
}

function Headline({ found }: { found: Found }) {
  const { accounting, extremes, gain } = found;
  const listed = <Kind extends keyof Found["accounting"]>(kinds: Record<Kind, string>) =>
    codesOf(kinds)
      .filter((kind) => accounting[kind])
      .map((kind, at) => (
        <Fragment key={kind}>
          {at > 0 && ", "}
          <TraceCountLink tag={`estimate:${kind}`} about={`Traces: ${kinds[kind]}`} count={accounting[kind]}>
            {number(accounting[kind])} {kinds[kind]}
          </TraceCountLink>
        </Fragment>
      ));
  const left = listed(LEFT_OUT);
  return (
    <>
      <Group gap="xl" align="start">
        <div>
          <div className="headline">
            <Estimate of={found.plain} format={percent} />
          </div>
          {gain > 1 && <small className="dim">From the verdicts alone</small>}
        </div>
        {gain > 1 && (
          <div>
            <div className="headline">
              <Estimate of={found.sound} format={percent} />
            </div>
            <small className="dim">Adjusted by flags{found.judge && " and scores"}</small>
          </div>
        )}
      </Group>
      <Text mt={4}>
        of the {found.population}. A trace is sound if no stage was rejected and any edits changed only the
        wording.
      </Text>
      <Text size="sm" c="dimmed" mt="xs">
        <Errors of={found} part="" name="Traces" /> traces read had an error. Those read are {listed(COUNTED)}
        , from {count(found.patients, "patient")}.{" "}
        {found.census
          ? "Every trace was read, so there is no interval. "
          : "The estimate is weighted for the sampling design, and has a 95% confidence interval. "}
        {found.accounting.disputed + found.accounting.partly_read > 0 &&
          "Until a trace is settled, it counts as the mean of its readers' verdicts. "}
        {left.length > 0 && <>It leaves out {left}. </>}
        {extremes[0] !== extremes[1] &&
          `If all skipped traces and unsettled disagreements went the same way, it would be ${extremes.map(percent).join(" or ")}. `}
        {gain > 1.05 &&
          `The adjusted estimate is as precise as reading ${gain.toFixed(1)} times as many traces.`}
      </Text>
    </>
  );
}

function Errors({ of, part, name }: { of: Pick<Found, "faulty" | "traces">; part: string; name: string }) {
  return (
    <>
      <TraceCountLink tag={`estimate:faulty${part}`} about={`${name} with an error`} count={of.faulty} /> of{" "}
      <TraceCountLink tag={`estimate:traces${part}`} about={`${name} in the estimate`} count={of.traces} />
    </>
  );
}

function Parts({ found }: { found: Found }) {
  const rows = [
    ...found.by_stage.map((row) => ({ ...row, part: `:stage:${row.name}`, name: stageName(row.name) })),
    ...found.by_task_type.map((row) => ({ ...row, part: `:type:${row.name}`, name: taskTypeName(row.name) })),
  ];
  const lows = rows.map(({ plain }) => plain.low ?? plain.value ?? 1);
  const from = Math.floor(10 * Math.min(0.9, ...lows)) / 10;
  const across = (share: number | null): string => `${(100 * ((share ?? from) - from)) / (1 - from)}%`;
  const adjusted = rows.some(({ gain }) => gain > 1);
  return (
    <div className="intervals" data-adjusted={adjusted}>
      <div className="interval-row dim">
        <span />
        <small>Traces with an error</small>
        <small>
          <span>{percent(from)}</span>
          <span>100%</span>
        </small>
        <small>Sound traces</small>
        {adjusted && <small>Adjusted</small>}
      </div>
      {rows.map(({ plain, ...row }) => (
        <div key={row.part} className="interval-row">
          <span>{row.name}</span>
          <span>
            <Errors of={row} part={row.part} name={`${row.name}: traces`} />
          </span>
          <div>
            {plain.low !== null && (
              <i style={{ left: across(plain.low), right: `calc(100% - ${across(plain.high)})` }} />
            )}
            <b style={{ left: across(plain.value) }} />
          </div>
          <span>
            <Estimate of={plain} format={percent} />
          </span>
          {adjusted && <span>{row.gain > 1 ? <Estimate of={row} format={percent} /> : "–"}</span>}
        </div>
      ))}
    </div>
  );
}
