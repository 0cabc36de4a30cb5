import { SimpleGrid, Spoiler, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { capitalised, count, examinationName, number } from "../../domain/vocabulary";
import { DataTable, Pager, TextLink } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { Loaded, QueryStatus } from "../../ui/Loaded";
import { StatTile } from "../../ui/StatTile";
import { Status } from "../../ui/Status";
import { PROBLEMS } from "../findingsReview/answerWords";
import { Section } from "../layout/Page";
import { NewBatchButton } from "./NewBatchPage";
import { agreementColumns } from "./Statistics";
import { useStatistics } from "./useStatistics";

type Figures = Schemas["FindingsFigures"];
const LIST_STATES = {
  agreed: "finished",
  settled: "settled by an adjudicator",
  disputed: "disputed",
  pending: "to do",
};

export function FindingsFigures({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useStatistics(batch, "findings", () =>
    call(() => api.GET("/api/v1/batches/{id}/findings/", byId(batch.id))),
  );
  const { data: figures, refetch } = query;
  // Each request compares more of the traces.
  useEffect(() => void (figures?.standings.examinations_behind && refetch()), [figures, refetch]);
  if (!figures) return <QueryStatus query={query} />;
  const { states, answers } = figures;
  const progress = Object.entries(LIST_STATES).flatMap(([state, words]) =>
    states[state] ? `${number(states[state])} ${words}` : [],
  );
  const lists = figures.reviews > 0 && (
    <Dialog label="See the lists" title="Lists of findings" variant="default" size="compact-sm" wide>
      {() => <Lists batch={batch.id} />}
    </Dialog>
  );
  return (
    <>
      <Section title="Findings" actions={lists}>
        <Text size="sm">
          {count(figures.examinations, "examination")}: {progress.join(", ")}.
          {figures.reviews > 0 &&
            ` Readers confirmed ${count(answers.confirm ?? 0, "row")} (${number(figures.confirmed_together)} of them together, as normal rows), corrected ${number(answers.correct ?? 0)}, denied ${number(answers.not_there ?? 0)} and were unsure of ${number(answers.unsure ?? 0)}.`}
        </Text>
        {figures.by_finding.length > 0 && <ByFinding figures={figures} />}
        {figures.agreement.length > 0 && (
          <DataTable
            rows={figures.agreement.map((row) => ({ ...row, id: row.stage }))}
            columns={{
              "Agreement on": ({ stage }) => capitalised(stage),
              "Rows compared": ({ items }) => number(items),
              "Readers differ on": ({ differ }) => number(differ),
              ...agreementColumns(figures.agreement),
            }}
          />
        )}
      </Section>
      {figures.reported.length > 0 && <Reported reported={figures.reported} />}
      {!batch.runs && <Standings dataset={batch.dataset} standings={figures.standings} />}
    </>
  );
}

const amount = (value: number) => (value ? number(value) : <span className="dim">–</span>);

function ByFinding({ figures }: { figures: Figures }) {
  return (
    <>
      <Spoiler maxHeight={300} showLabel={`Show all ${figures.by_finding.length}`} hideLabel="Show fewer">
        <DataTable
          rows={figures.by_finding.map((row) => ({ ...row, id: row.finding }))}
          columns={{
            Finding: ({ finding }) => capitalised(finding),
            Stated: (row) => amount(row.stated),
            False: (row) => amount(row.false),
            Misplaced: (row) => amount(row.misplaced),
            "Wrong size": (row) => amount(row.wrong_size),
            Missed: (row) => amount(row.missed),
          }}
        />
      </Spoiler>
      <Text size="sm" c="dimmed">
        Each number is a count of examinations, so an error that several traces share counts once. The table
        covers the {count(figures.checked, "examination")} that readers have answered, without any row that is
        still disputed. A missed finding is one that no trace states.
      </Text>
    </>
  );
}

function Standings({ dataset, standings }: { dataset: string; standings: Figures["standings"] }) {
  const make = standings.conflicting > 0 && (
    <NewBatchButton label="Make a batch of the conflicts" filter={{ dataset, conflicts: true }} />
  );
  return (
    <Section title={`The ${count(standings.traces, "trace")} of ${dataset}`} actions={make}>
      <SimpleGrid cols={{ base: 2, md: 4 }} spacing="sm">
        <StatTile value={number(standings.verified)}>
          verified by a reader{standings.rejected > 0 && `, and ${number(standings.rejected)} rejected`}
        </StatTile>
        <StatTile value={number(standings.consistent)}>
          consistent with the findings, but not verified
        </StatTile>
        <StatTile value={number(standings.conflicting)} warns={standings.conflicting > 0}>
          conflicting with the findings
        </StatTile>
        <StatTile value={number(standings.unchecked)}>
          unchecked
          {standings.examinations_behind > 0 &&
            `, with ${count(standings.examinations_behind, "examination")} still being compared`}
        </StatTile>
      </SimpleGrid>
    </Section>
  );
}

function Reported({ reported }: { reported: Figures["reported"] }) {
  return (
    <Section title="What readers reported about the lists">
      <Spoiler maxHeight={240} showLabel={`Show all ${reported.length}`} hideLabel="Show fewer">
        <DataTable
          rows={reported.map((row, id) => ({ ...row, id }))}
          columns={{
            Examination: ({ list, examination }) => (
              <TextLink path={`/findings-lists/${list}`}>{examination}</TextLink>
            ),
            Reader: ({ reader }) => reader,
            Row: ({ row }) => row?.replaceAll("/", ", "),
            Report: ({ problem, comment }) => (problem ? PROBLEMS[problem] : comment),
          }}
        />
      </Spoiler>
    </Section>
  );
}

function Lists({ batch }: { batch: number }) {
  const [page, setPage] = useState(1);
  const lists = useQuery({
    queryKey: ["findings lists", batch, page],
    queryFn: () => call(() => api.GET("/api/v1/findings-lists/", { params: { query: { batch, page } } })),
  });
  return (
    <Loaded query={lists}>
      {({ count, results }) => (
        <Stack gap="xs">
          <DataTable
            rows={results}
            columns={{
              Examination: (list) => (
                <TextLink path={`/findings-lists/${list.id}`}>{examinationName(list)}</TextLink>
              ),
              State: ({ state }) => <Status is={state} />,
            }}
          />
          <Pager total={count} noun="list" page={page} onChange={setPage} />
        </Stack>
      )}
    </Loaded>
  );
}
