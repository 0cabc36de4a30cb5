import { Alert, Button, Progress, Stack, Text } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, number } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { Loaded } from "../../ui/Loaded";

const LISTED = 200;
const PATIENCE_MS = 15_000;

export const isUnfinished = (job?: Schemas["Job"] | null): boolean =>
  job?.status === "queued" || job?.status === "running";

/** Shows a job's progress, and then its result. */
export function JobProgress({ id }: { id: number }) {
  const queries = useQueryClient();
  const query = useQuery({
    queryKey: ["job", id],
    queryFn: () => call(() => api.GET("/api/v1/jobs/{id}/", byId(id))),
    refetchInterval: ({ state }) => isUnfinished(state.data) && 400,
  });
  const finished = query.data?.finished_at;
  useEffect(() => {
    if (finished) void queries.invalidateQueries();
  }, [finished, queries]);
  return (
    <Loaded query={query}>
      {(job) => {
        if (job.status === "failed")
          return (
            <Stack gap="xs">
              <Alert color="red">{job.error}</Alert>
              <SetAside
                rows={(job.result as Outcome | null)?.set_aside ?? []}
                result={job.result as Outcome}
              />
            </Stack>
          );
        if (job.status === "done") return <Result result={job.result as Outcome} />;
        const slow = query.dataUpdatedAt - Date.parse(job.created_at) > PATIENCE_MS;
        const waiting = `Waiting for a worker${slow ? ". The workers are busy, or none is running." : "…"}`;
        return (
          <Stack gap="xs">
            <Progress aria-label="Progress" value={100 * job.progress} animated />
            <Text size="sm" c="dimmed">
              {job.status === "queued" ? waiting : `${Math.round(100 * job.progress)}% done.`} You can close
              this and follow it under Jobs.
            </Text>
          </Stack>
        );
      }}
    </Loaded>
  );
}

export function JobInDialog({ id, close }: { id: number; close(): void }) {
  return (
    <Stack>
      <JobProgress id={id} />
      <Button variant="default" onClick={close}>
        Done
      </Button>
    </Stack>
  );
}

type Aside = { id: string | null; cause: string } & (
  | { place: string }
  | { file: string; position: number; line: number }
);
const COUNTS = [
  "added",
  "imported",
  "missing",
  "updated",
  "unchanged",
  "superseded",
  "failed",
  "refused",
  "pictures",
  "checked",
  "flagged",
  "scored",
  "errors",
  "tokens",
] as const;

interface Outcome extends Partial<Record<(typeof COUNTS)[number], number>> {
  masks?: number;
  masks_added?: number;
  waiting?: number;
  warnings?: string[];
  set_aside?: Aside[];
  problems?: { name: string; cause: string }[];
}

function Result({ result }: { result: Outcome }) {
  const counts = COUNTS.flatMap((name) => {
    const value = result[name];
    if (value === undefined || (!value && ["failed", "refused", "errors", "missing"].includes(name)))
      return [];
    return name.endsWith("s") ? count(value, name.slice(0, -1)) : `${number(value)} ${name}`;
  });
  const problems = result.problems ?? [];
  return (
    <Stack gap="xs">
      <Alert color={result.errors || result.failed || result.refused ? "yellow" : "green"}>
        {counts.join(", ") || "Done"}.
        {result.masks_added
          ? ` Added ${count(result.masks_added, "mask")}.`
          : !!result.masks && ` Found ${count(result.masks, "mask")}, and added none.`}
        {!!result.waiting && ` ${count(result.waiting, "mask")} will be used once the scans are added.`}
        {!!result.errors &&
          " The Checks page lists the replies that had no score. Score again to retry those traces."}
      </Alert>
      {result.warnings?.map((warning) => (
        <Alert key={warning} color="yellow">
          {warning}
        </Alert>
      ))}
      <SetAside rows={result.set_aside ?? []} result={result} />
      <Problems
        heading={`${count(problems.length, result.refused ? "mask" : result.pictures === undefined ? "scan" : "picture")} to look at`}
        problems={problems}
        result={result}
      />
    </Stack>
  );
}

export function SetAside({ rows, result }: { rows: Aside[]; result: object }) {
  const problems = rows.map((row) => ({
    name: `${row.id || "No id"} (${"place" in row ? row.place : `${row.file}, record ${row.position}, line ${row.line}`})`,
    cause: row.cause,
  }));
  return (
    <Problems heading={`${count(rows.length, "record")} set aside`} problems={problems} result={result} />
  );
}

function Problems({
  heading,
  problems,
  result,
}: {
  heading: string;
  problems: { name: string; cause: string }[];
  result: object;
}) {
  if (!problems.length) return null;
  return (
    <>
      <DataTable
        rows={problems.slice(0, LISTED).map((problem, id) => ({ ...problem, id }))}
        columns={{ [heading]: ({ name }) => name, Cause: ({ cause }) => cause }}
      />
      {problems.length > LISTED && (
        <a href={URL.createObjectURL(new Blob([JSON.stringify(result, null, 1)]))} download="result.json">
          Download the whole list
        </a>
      )}
    </>
  );
}
