import { Group, Paper, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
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
import { Awaited } from "../../ui/Loaded";
import { Rows, To } from "../../ui/Rows";
import { nameOf } from "../../ui/Status";
import { Section } from "../session/Page";
import { decimal, Estimate } from "./Estimate";
import { tracesBehind } from "./Items";
import { whenRead } from "./Soundness";
import "./figures.css";

const SHARES: Record<string, string> = {
  changed: "of reviews changed something",
  substantive: "found a substantive error",
  significant: "found a clinically significant one",
  shaky_answer: "of accepted answers rest on a faulty observation or reasoning",
  unmoved: "were made without moving through the scan",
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
    <div key={row.name} className="bar-row">
      <span>{name(row.name)}</span>
      <div>
        {codesOf(JUDGED).map((verdict) => {
          const about = `${name(row.name)}: ${number(row[verdict])} ${JUDGED[verdict]}`;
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
    </div>
  ));
}

export function Figures({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useQuery({
    ...whenRead(batch, "figures"),
    queryFn: () => call(() => api.GET("/api/v1/batches/{id}/figures/", byId(batch.id))),
  });
  const figures = query.data;
  if (!figures) return <Awaited query={query} />;
  return (
    <>
      {figures.reviews > 0 && <Findings figures={figures} />}
      {figures.calibration.length > 0 && <Calibration scores={figures.calibration} />}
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
          "Errors found": (row) => `${row.faulty_found} of ${row.faulty}`,
          "Sound traces passed": (row) => `${row.sound_passed} of ${row.sound}`,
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
                  to={tracesBehind(
                    share.name,
                    `Those that ${SHARES[share.name]?.replace(/^of \w+( answers)? /, "")}`,
                  )}
                  className="share"
                  withBorder
                  p="sm"
                >
                  <Estimate of={share} format={percent} />
                  <Text size="sm" c="dimmed">
                    {SHARES[share.name]} ({number(share.count)} of {number(share.of)})
                  </Text>
                </Paper>
              ),
          )}
        </Group>
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing={48}>
        <Section title="Verdicts" actions={legend}>
          <Verdicts kind="stage" rows={figures.by_stage} name={stageName} />
          <span />
          <Verdicts kind="type" rows={figures.by_task_type} name={taskTypeName} />
        </Section>
        <Section title="Reasons">
          {reasons.map(({ code, given }) => (
            <div key={code} className="bar-row wide">
              <span>{REASONS[code]}</span>
              <div>
                <Link
                  to={tracesBehind(`reason:${code}`, REASONS[code])}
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
            everything is accepted, kappa and alpha fall towards zero however well readers agree.
          </Text>
          {figures.assisted > 0 && (
            <>
              <Text fw={600} mt="xs">
                Without the {count(figures.assisted, "verdict")} helped by reading once
              </Text>
              {figures.agreement_unassisted.length ? (
                <Agreement rows={figures.agreement_unassisted} />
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

function Agreement({ rows }: { rows: Schemas["Agreement"][] }) {
  return (
    <Rows
      rows={rows.map((row) => ({ ...row, id: row.stage }))}
      columns={{
        Stage: ({ stage }) => (
          <To path={tracesBehind(`differ:${stage}`, `${stageName(stage)}: first verdicts differ`)}>
            {stageName(stage)}
          </To>
        ),
        Traces: ({ items }) => number(items),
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
