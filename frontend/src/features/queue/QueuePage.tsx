import { Button, Group, Paper, Progress, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { count, day, number, when } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorAlert, Loaded } from "../../ui/Loaded";
import { Status } from "../../ui/Status";
import { useFilters } from "../../ui/useFilters";
import { startChunkWorker } from "../../viewer/chunks";
import { useMe } from "../accounts/SignedIn";
import { Page, Section } from "../layout/Page";

const LISTS_A_PAGE = 5;
const IDLE = {
  paused: ["Paused", "You can continue when an admin resumes the batch."],
  closed: ["Closed", "An admin has closed this batch."],
  waiting_for_scans: ["Waiting for scans", "You can continue once the scans have been added."],
  held_by_others: [
    "Nothing more for you now",
    "Other readers have the remaining traces. Any that they release will appear here.",
  ],
  finished: ["Finished. Thank you."],
};

export function QueuePage() {
  const admin = useMe().role === "admin";
  const queue = useQuery({
    queryKey: ["queue"],
    queryFn: () => call(() => api.GET("/api/v1/queue/")),
    refetchInterval: 5000,
    gcTime: 0,
  });
  useEffect(() => {
    startChunkWorker();
  }, []);
  const hint = admin
    ? "To read traces yourself, add yourself to a batch's reviewers."
    : "When an admin assigns you a batch, it will appear here.";
  return (
    <Page title="Your queue">
      <Loaded query={queue}>
        {(batches) =>
          batches.length ? (
            batches.map((batch) => (
              <Batch key={batch.id} batch={batch} first={batch === batches.find((b) => b.ready)} />
            ))
          ) : (
            <EmptyState title="Nothing is assigned to you yet" hint={hint} />
          )
        }
      </Loaded>
      <SubmittedFindings />
      <Submitted />
    </Page>
  );
}

function Batch({ batch, first }: { batch: Schemas["QueuedBatch"]; first: boolean }) {
  const waiting = batch.total - batch.done - batch.ready;
  const { findings } = batch;
  // How many traces will conflict is not known until every list has been answered.
  const byList = batch.read === "findings-only";
  const { done, total } = (byList && findings) || batch;
  const why = batch.idle && IDLE[batch.idle];
  return (
    <Paper component="section" aria-label={batch.name} withBorder p="lg" bg="var(--card)">
      <Group wrap="nowrap" gap="xl">
        <Stack gap={6} flex={1}>
          <Text fw={600}>{batch.name}</Text>
          <Progress aria-label="Done" value={(100 * done) / (total || 1)} color="blue.5" />
          <Text size="sm" c="dimmed">
            {findings &&
              `Findings of ${number(findings.done)} of ${count(findings.total, "examination")} checked · `}
            {byList
              ? `${count(batch.done, "trace")} read`
              : `${number(done)} of ${count(total, "trace")} done`}
            {batch.due && ` · Due ${day(batch.due)}`}
            {batch.practice && " · Practice: you see the expected verdicts after each trace"}
            {batch.state === "open" &&
              waiting > 0 &&
              ` · ${number(waiting)} cannot be read until an admin adds or fixes their scans`}
          </Text>
        </Stack>
        {!why ? (
          <Button component={Link} to={`/read?batch=${batch.id}`} w={180} ref={first ? focus : undefined}>
            {batch.done || findings?.done ? "Continue reading" : "Start reading"}
          </Button>
        ) : (
          <Stack w={260} gap={0} ta="right">
            <Text c={batch.idle === "finished" ? "green.4" : undefined}>{why[0]}</Text>
            <Text size="sm" c="dimmed">
              {why[1]}
            </Text>
          </Stack>
        )}
      </Group>
    </Paper>
  );
}

const focus = (link: HTMLAnchorElement | null): void => link?.focus();

function Submitted() {
  const { page, turn } = useFilters();
  const { data, error } = useQuery({
    queryKey: ["submitted", page],
    queryFn: () => call(() => api.GET("/api/v1/assignments/", { params: { query: { page } } })),
    placeholderData: keepPreviousData,
  });
  if (!data?.count) return <ErrorAlert error={error} />;
  return (
    <Section title="What you have submitted">
      <DataTable
        rows={data.results}
        columns={{
          Question: ({ question }) => <ClippedText>{question}</ClippedText>,
          Scan: ({ scan }) => scan,
          Verdict: ({ mark }) => <Status is={mark} />,
          Submitted: (row) => when(row.submitted_at),
          _amend: ({ id, can_amend }) => (
            <TextLink path={`/read/${id}`}>{can_amend ? "Amend" : "View"}</TextLink>
          ),
        }}
      />
      <Pager total={data.count} noun="trace" page={page} onChange={turn} />
    </Section>
  );
}

function SubmittedFindings() {
  const [page, setPage] = useState(1);
  const query = { page, page_size: LISTS_A_PAGE };
  const { data } = useQuery({
    queryKey: ["submitted findings", page],
    queryFn: () => call(() => api.GET("/api/v1/findings-reviews/", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  if (!data?.count) return null;
  return (
    <Section title="Findings that you have checked">
      <DataTable
        rows={data.results}
        columns={{
          Scan: ({ scan }) => scan,
          Batch: ({ batch }) => batch,
          Submitted: (row) => when(row.submitted_at),
          _open: ({ id }) => <TextLink path={`/read/findings/${id}`}>Open</TextLink>,
        }}
      />
      <Pager total={data.count} noun="examination" size={LISTS_A_PAGE} page={page} onChange={setPage} />
    </Section>
  );
}
