import { Group, Paper, SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import {
  codesOf,
  count,
  JUDGED,
  number,
  percent,
  REASONS,
  stageName,
  taskTypeName,
} from "../../domain/vocabulary";
import { DataTable, TextLink } from "../../ui/DataTable";
import { QueryStatus } from "../../ui/Loaded";
import { nameOf } from "../../ui/Status";
import { Section } from "../layout/Page";
import { decimal, Estimate } from "./Estimate";
import { TraceCountLink, traceListUrl } from "./TraceCountLink";
import { useStatistics } from "./useStatistics";
import "./statistics.css";

/** For each share: what it says of its reviews, and the heading of its traces. */
const SHARES: Record<string, [string, string]> = {
  changed: ["of reviews edited or rejected a stage", "Edited or rejected by a reader"],
  substantive: ["of reviews found a substantive error", "With a substantive error"],
  significant: ["of reviews found a clinically significant error", "With a clinically significant error"],
  shaky_answer: [
    "of reviews that accepted the answer found an error in its observation or reasoning",
    "Accepted answers with a faulty observation or reasoning",
  ],
  unmoved: [
    "of reviews were made without scrolling through the scan",
    "Read without scrolling through the scan",
  ],
};

function Verdicts({
  kind,
  rows,
  name,
}: {
  kind: string;
  rows: Schemas["Tally"][];
  name(code: string): string;
}) {
  return rows.map((row) => (
    <div key={row.name} className="bar-row tally">
      <span>{name(row.name)}</span>
      <div>
        {codesOf(JUDGED).map((verdict) => {
          const about = `${name(row.name)}: ${count(row[verdict], "stage")} ${JUDGED[verdict]}`;
          const share = row[verdict] / (row.accept + row.edit + row.reject);
          return (
            share > 0 && (
              <Link
                key={verdict}
                to={traceListUrl(`${kind}:${row.name}:${verdict}`, about)}
                title={about}
                aria-label={`${about}, ${percent(share)}`}
                data-verdict={verdict}
                style={{ flexGrow: share }}
              >
                {share > 0.09 && percent(share)}
              </Link>
            )
          );
        })}
      </div>
      <span>
        <TraceCountLink
          tag={`${kind}:${row.name}:faulty`}
          about={`${name(row.name)}: ${count(row.faulty, "verdict")} with an error`}
          count={row.faulty}
        />{" "}
        of {number(row.of)}
      </span>
    </div>
  ));
}

export function Statistics({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useStatistics(batch, "figures", () =>
    call(() => api.GET("/api/v1/batches/{id}/figures/", byId(batch.id))),
  );
  const statistics = query.data;
  if (!statistics) return <QueryStatus query={query} />;
  return (
    <>
      {statistics.reviews > 0 && <ErrorRates statistics={statistics} />}
      {statistics.calibration.length > 0 && <ReaderAccuracy scores={statistics.calibration} />}
    </>
  );
}

type AccuracyCount = Exclude<keyof Schemas["Calibration"], "username">;

function accuracyCell(row: Schemas["Calibration"], right: AccuracyCount, all: AccuracyCount, about: string) {
  return (
    <>
      <TraceCountLink
        tag={`known:${right}:${row.username}`}
        about={`${about} that ${row.username} got right`}
        count={row[right]}
      />{" "}
      of{" "}
      <TraceCountLink
        tag={`known:${all}:${row.username}`}
        about={`${about} that ${row.username} read`}
        count={row[all]}
      />
    </>
  );
}

function ReaderAccuracy({ scores }: { scores: Schemas["Calibration"][] }) {
  return (
    <Section title="Reader accuracy against the answer key">
      <DataTable
        rows={scores.map((row) => ({ ...row, id: row.username }))}
        columns={{
          Reader: ({ username }) => username,
          "Faulty traces found": (row) => accuracyCell(row, "faulty_found", "faulty", "Faulty traces"),
          "Sound traces accepted": (row) => accuracyCell(row, "sound_passed", "sound", "Sound traces"),
          _missed: ({ username, ...row }) =>
            row.faulty_found + row.sound_passed < row.faulty + row.sound && (
              <TextLink path={traceListUrl(`missed:${username}`, `Where ${username} differs from the key`)}>
                See where they differ
              </TextLink>
            ),
        }}
      />
    </Section>
  );
}

function ErrorRates({ statistics }: { statistics: Schemas["Figures"] }) {
  const reasons = codesOf(REASONS)
    .map((code) => ({ code, given: statistics.reasons[code] ?? 0 }))
    .filter(({ given }) => given)
    .sort((one, other) => other.given - one.given);
  const legend = codesOf(JUDGED).map((verdict) => (
    <span key={verdict} className="legend" data-verdict={verdict}>
      {nameOf(JUDGED[verdict])}
    </span>
  ));
  return (
    <>
      <Section title="Error rates">
        <Group grow align="stretch" gap="sm">
          {statistics.shares.map(
            (share) =>
              share.of > 0 && (
                <Paper
                  key={share.name}
                  component={Link}
                  to={traceListUrl(share.name, SHARES[share.name]?.[1] ?? share.name)}
                  className="share"
                  withBorder
                  p="sm"
                >
                  <Estimate of={share} format={percent} />
                  <Text size="sm" c="dimmed">
                    {SHARES[share.name]?.[0]} ({number(share.count)} of {number(share.of)}
                    {share.traces !== share.count && `, on ${count(share.traces, "trace")}`})
                  </Text>
                </Paper>
              ),
          )}
        </Group>
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing={48}>
        <Section title="Verdicts" actions={legend}>
          <div className="bar-row dim wide">
            <small>Verdicts on single stages</small>
            <small style={{ textAlign: "right" }}>With a substantive error</small>
          </div>
          <Verdicts kind="stage" rows={statistics.by_stage} name={stageName} />
          <span />
          <Verdicts kind="type" rows={statistics.by_task_type} name={taskTypeName} />
        </Section>
        <Section title="Reasons">
          {reasons.length > 0 && <small className="dim">How many verdicts gave each reason</small>}
          {reasons.map(({ code, given }) => (
            <div key={code} className="bar-row wide">
              <span>{REASONS[code]}</span>
              <div>
                <Link
                  to={traceListUrl(`reason:${code}`, `${REASONS[code]}: ${count(given, "verdict")}`)}
                  aria-label={`${REASONS[code]}: ${given}`}
                  style={{ flexGrow: given / (reasons[0]?.given ?? 1) }}
                >
                  {number(given)}
                </Link>
              </div>
            </div>
          ))}
          {!reasons.length && <Text c="dimmed">No stage has been edited or rejected.</Text>}
        </Section>
      </SimpleGrid>
      {statistics.agreement.length > 0 && (
        <Section title="Agreement">
          <Agreement rows={statistics.agreement} />
          <Text size="sm" c="dimmed">
            Agreement is computed from each reader's first verdict, with 95% intervals bootstrapped by
            patient. When nearly everything is accepted, kappa and alpha fall towards zero however well
            readers agree. When every verdict is the same, they are not defined.
          </Text>
          {statistics.assisted > 0 && (
            <>
              <Text fw={600} mt="xs">
                Without the {count(statistics.assisted, "verdict")} given with greyed-out statements or an
                offered correction
              </Text>
              {statistics.agreement_unassisted.length ? (
                <Agreement rows={statistics.agreement_unassisted} unassisted />
              ) : (
                <Text c="dimmed">No stage has two unassisted verdicts.</Text>
              )}
            </>
          )}
        </Section>
      )}
    </>
  );
}

function Agreement({ rows, unassisted }: { rows: Schemas["Agreement"][]; unassisted?: boolean }) {
  const [kind, verdicts] = unassisted ? ["_unassisted", "unassisted first verdicts"] : ["", "first verdicts"];
  return (
    <DataTable
      rows={rows.map((row) => ({ ...row, id: row.stage }))}
      columns={{
        Stage: ({ stage }) => stageName(stage),
        "Traces compared": ({ stage, items }) => (
          <TraceCountLink
            tag={`compared${kind}:${stage}`}
            about={`${stageName(stage)}: several ${verdicts}`}
            count={items}
          />
        ),
        "Readers differ on": ({ stage, differ }) => (
          <TraceCountLink
            tag={`differ${kind}:${stage}`}
            about={`${stageName(stage)}: ${verdicts} differ`}
            count={differ}
          />
        ),
        ...agreementColumns(rows),
      }}
    />
  );
}

type Row = Schemas["Agreement"];

export const agreementColumns = (rows: Row[]): Record<string, (row: Row) => ReactNode> => ({
  "Raw agreement": ({ raw }) => <Estimate of={raw} format={percent} />,
  "Gwet's AC1": ({ ac1 }) => <Estimate of={ac1} format={decimal} />,
  [rows[0]?.kappa_kind === "cohen" ? "Cohen's kappa" : "Fleiss' kappa"]: ({ kappa }: Row) => (
    <Estimate of={kappa} format={decimal} />
  ),
  "Krippendorff's alpha": ({ alpha }) => <Estimate of={alpha} format={decimal} />,
});
