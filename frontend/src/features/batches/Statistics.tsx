import { Group, Paper, SimpleGrid, Text } from "@mantine/core";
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
import { Rows, To } from "../../ui/DataTable";
import { Awaited } from "../../ui/Loaded";
import { nameOf } from "../../ui/Status";
import { Section } from "../layout/Page";
import { decimal, Estimate } from "./Estimate";
import { Behind, tracesBehind } from "./TraceCountLink";
import { useFigures } from "./useStatistics";
import "./statistics.css";

/** For each share: what it says of its reviews, and the heading of its traces. */
const SHARES: Record<string, [string, string]> = {
  changed: ["of reviews edited or rejected a stage", "Edited or rejected by a reader"],
  substantive: ["of reviews found a substantive error", "With a substantive error"],
  significant: ["of reviews found a clinically significant error", "With a clinically significant error"],
  shaky_answer: [
    "of reviews that accept the answer fault its observation or reasoning",
    "Accepted answers with a faulty observation or reasoning",
  ],
  unmoved: ["of reviews were made without moving through the scan", "Read without moving through the scan"],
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
                to={tracesBehind(`${kind}:${row.name}:${verdict}`, about)}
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
        <Behind
          tag={`${kind}:${row.name}:faulty`}
          about={`${name(row.name)}: ${count(row.faulty, "verdict")} with an error`}
          count={row.faulty}
        />{" "}
        of {number(row.of)}
      </span>
    </div>
  ));
}

export function Figures({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useFigures(batch, "figures", () =>
    call(() => api.GET("/api/v1/batches/{id}/figures/", byId(batch.id))),
  );
  const figures = query.data;
  if (!figures) return <Awaited query={query} />;
  return (
    <>
      {figures.reviews > 0 && <Findings figures={figures} />}
      {figures.calibration.length > 0 && <Calibration scores={figures.calibration} />}
    </>
  );
}

type Known = Exclude<keyof Schemas["Calibration"], "username">;

function known(row: Schemas["Calibration"], right: Known, all: Known, about: string) {
  return (
    <>
      <Behind
        tag={`known:${right}:${row.username}`}
        about={`${about} that ${row.username} got right`}
        count={row[right]}
      />{" "}
      of{" "}
      <Behind
        tag={`known:${all}:${row.username}`}
        about={`${about} that ${row.username} read`}
        count={row[all]}
      />
    </>
  );
}

function Calibration({ scores }: { scores: Schemas["Calibration"][] }) {
  return (
    <Section title="Against known verdicts">
      <Rows
        rows={scores.map((row) => ({ ...row, id: row.username }))}
        columns={{
          Reader: ({ username }) => username,
          "Faulty traces found": (row) => known(row, "faulty_found", "faulty", "Faulty traces"),
          "Sound traces passed": (row) => known(row, "sound_passed", "sound", "Sound traces"),
          _missed: ({ username, ...row }) =>
            row.faulty_found + row.sound_passed < row.faulty + row.sound && (
              <To path={tracesBehind(`missed:${username}`, `Where ${username} differs from the key`)}>
                See where they differ
              </To>
            ),
        }}
      />
    </Section>
  );
}

function Findings({ figures }: { figures: Schemas["Figures"] }) {
  const reasons = codesOf(REASONS)
    .map((code) => ({ code, given: figures.reasons[code] ?? 0 }))
    .filter(({ given }) => given)
    .sort((one, other) => other.given - one.given);
  const legend = codesOf(JUDGED).map((verdict) => (
    <span key={verdict} className="legend" data-verdict={verdict}>
      {nameOf(JUDGED[verdict])}
    </span>
  ));
  return (
    <>
      <Section title="Findings">
        <Group grow align="stretch" gap="sm">
          {figures.shares.map(
            (share) =>
              share.of > 0 && (
                <Paper
                  key={share.name}
                  component={Link}
                  to={tracesBehind(share.name, SHARES[share.name]?.[1] ?? share.name)}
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
          <Verdicts kind="stage" rows={figures.by_stage} name={stageName} />
          <span />
          <Verdicts kind="type" rows={figures.by_task_type} name={taskTypeName} />
        </Section>
        <Section title="Reasons">
          {reasons.length > 0 && <small className="dim">How many verdicts gave each reason</small>}
          {reasons.map(({ code, given }) => (
            <div key={code} className="bar-row wide">
              <span>{REASONS[code]}</span>
              <div>
                <Link
                  to={tracesBehind(`reason:${code}`, `${REASONS[code]}: ${count(given, "verdict")}`)}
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
      {figures.agreement.length > 0 && (
        <Section title="Agreement">
          <Agreement rows={figures.agreement} />
          <Text size="sm" c="dimmed">
            From each reader's first verdict, with 95% intervals bootstrapped by patient. When nearly
            everything is accepted, kappa and alpha fall towards zero however well readers agree. When every
            verdict is the same, they are not defined.
          </Text>
          {figures.assisted > 0 && (
            <>
              <Text fw={600} mt="xs">
                Without the {count(figures.assisted, "verdict")} helped by reading once
              </Text>
              {figures.agreement_unassisted.length ? (
                <Agreement rows={figures.agreement_unassisted} unassisted />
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
    <Rows
      rows={rows.map((row) => ({ ...row, id: row.stage }))}
      columns={{
        Stage: ({ stage }) => stageName(stage),
        "Traces compared": ({ stage, items }) => (
          <Behind
            tag={`compared${kind}:${stage}`}
            about={`${stageName(stage)}: several ${verdicts}`}
            count={items}
          />
        ),
        "Readers differ on": ({ stage, differ }) => (
          <Behind
            tag={`differ${kind}:${stage}`}
            about={`${stageName(stage)}: ${verdicts} differ`}
            count={differ}
          />
        ),
        Raw: ({ raw }) => <Estimate of={raw} format={percent} />,
        "Gwet's AC1": ({ ac1 }) => <Estimate of={ac1} format={decimal} />,
        [rows[0]?.kappa_kind === "cohen" ? "Cohen's kappa" : "Fleiss' kappa"]: ({
          kappa,
        }: Schemas["Agreement"]) => <Estimate of={kappa} format={decimal} />,
        "Krippendorff's alpha": ({ alpha }) => <Estimate of={alpha} format={decimal} />,
      }}
    />
  );
}
