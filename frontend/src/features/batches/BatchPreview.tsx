import { Alert, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "../../api/client";
import { count, duration, number, percent, taskTypeName } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { Loaded } from "../../ui/Loaded";
import { StatTile } from "../../ui/StatTile";
import type { Plan } from "./NewBatchPage";

/** The size and reading time of the batch that the form describes. */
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
        <Text c="dimmed">Choose the reviewers to see the size of the batch and how long it will take.</Text>
      )}
    </Paper>
  );
}

function Counts({ seen, stale }: { seen: Schemas["Preview"]; stale: boolean }) {
  const { pace } = seen;
  const notes = [
    seen.read_twice && `${number(seen.read_twice)} read more than once`,
    seen.suspect && `${number(seen.suspect)} likely to have errors, which are read first`,
    seen.known && `${number(seen.known)} with known verdicts`,
  ].filter(Boolean);
  return (
    <Stack opacity={stale ? 0.5 : 1} gap="sm">
      <SimpleGrid cols={2} spacing="xs">
        <StatTile value={number(seen.items)}>of {count(seen.population, "trace")}</StatTile>
        <StatTile value={duration(3600 * seen.hours)}>
          for {pace.share_read < 1 && "up to "}
          {count(seen.reads, "read")}
        </StatTile>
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
        This assumes {duration(pace.seconds_a_scan)} per scan and {duration(pace.seconds_a_trace)} per trace,{" "}
        {pace.share_read < 1 && `with ${percent(pace.share_read)} of the traces in conflict, `}
        {pace.measured ? "as measured on this site" : "which is a guess until some traces have been read"}.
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
          For {count(seen.practised, "trace")}, a practice batch shows one of these reviewers the expected
          verdicts on the same examination.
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
