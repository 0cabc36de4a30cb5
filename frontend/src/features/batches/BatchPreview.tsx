import { Alert, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "../../api/client";
import { count, duration, number, taskTypeName } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { Loaded } from "../../ui/Loaded";
import { StatTile } from "../../ui/StatTile";
import type { Plan } from "./NewBatchPage";

/** What the batch on the form would come to. */
export function BatchPreview({ plan }: { plan: Plan }) {
  const [asked] = useDebouncedValue(JSON.stringify(plan), 300);
  const body: Plan = JSON.parse(asked);
  const preview = useQuery({
    queryKey: ["preview", asked],
    queryFn: () => call(() => api.POST("/api/v1/batches/preview/", { body })),
    enabled: body.reviewers.length > 0,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Paper component="aside" aria-label="Preview" withBorder p="md" bg="var(--card)" pos="sticky" top={16}>
      {body.reviewers.length ? (
        <Loaded query={preview}>{(seen) => <Counts seen={seen} stale={preview.isFetching} />}</Loaded>
      ) : (
        <Text c="dimmed">Choose the reviewers to see the counts, and the hours it will take.</Text>
      )}
    </Paper>
  );
}

function Counts({ seen, stale }: { seen: Schemas["Preview"]; stale: boolean }) {
  const { pace } = seen;
  const notes = [
    seen.read_twice && `${number(seen.read_twice)} read more than once`,
    seen.suspect && `${number(seen.suspect)} suspect, to be read first`,
    seen.known && `${number(seen.known)} with known verdicts`,
  ].filter(Boolean);
  return (
    <Stack opacity={stale ? 0.5 : 1} gap="sm">
      <SimpleGrid cols={2} spacing="xs">
        <StatTile value={number(seen.items)}>of {count(seen.population, "trace")}</StatTile>
        <StatTile value={duration(3600 * seen.hours)}>for {count(seen.reads, "read")}</StatTile>
      </SimpleGrid>
      <Text size="sm">
        {count(seen.scans, "scan")} of {count(seen.patients, "patient")}.{" "}
        {notes.length > 0 && `Of the traces, ${notes.join(" and ")}.`}
      </Text>
      <DataTable
        rows={seen.by_reader.map((row) => ({ ...row, id: row.username }))}
        columns={{
          Reader: ({ username }) => username,
          Scans: ({ scans }) => number(scans),
          Traces: ({ reads }) => number(reads),
          Time: ({ hours }) => duration(3600 * hours),
        }}
      />
      <Text size="xs" c="dimmed">
        At {duration(pace.seconds_a_scan)} a scan and {duration(pace.seconds_a_trace)} a trace,{" "}
        {pace.measured ? "as measured here" : "a guess until something has been read here"}.
      </Text>
      {seen.strata.length > 1 && (
        <div style={{ maxHeight: 260, overflowY: "auto" }}>
          <DataTable
            rows={seen.strata.map((row) => ({ ...row, id: row.name }))}
            columns={{
              Stratum: ({ name }) => taskTypeName(name),
              Drawn: ({ sample, population }) => `${number(sample)} of ${number(population)}`,
            }}
          />
        </div>
      )}
      {seen.practised > 0 && (
        <Alert color="yellow">
          A reviewer sees verdicts in practice on the examination of {count(seen.practised, "trace")}.
        </Alert>
      )}
      {seen.waiting_for_scan > 0 && (
        <Alert color="yellow">
          {count(seen.waiting_for_scan, "trace")} will wait for a scan. The batch's page lists the files to
          fetch.
        </Alert>
      )}
    </Stack>
  );
}
