import { Button, Progress, SegmentedControl, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, byId, call, type Schemas } from "../../api/client";
import { when } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { nameOf, Status } from "../../ui/Status";
import { useFilters } from "../../ui/useFilters";
import { Page } from "../layout/Page";
import { isUnfinished, JobProgress } from "./JobProgress";

const STOPPABLE = ["check_traces", "score_traces", "generate_traces"];
const STATUSES = ["queued", "running", "done", "failed"];

export function JobsPage() {
  const filters = useFilters();
  const query = { page: filters.page, status: filters.get("status") as Schemas["Job"]["status"] | undefined };
  const jobs = useQuery({
    queryKey: ["jobs", query],
    queryFn: () => call(() => api.GET("/api/v1/jobs/", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: 1500,
  });
  const stop = useMutation({
    mutationFn: (id: number) => call(() => api.POST("/api/v1/jobs/{id}/stop/", byId(id))),
  });
  const choices = [
    { value: "", label: "All" },
    ...STATUSES.map((value) => ({ value, label: nameOf(value) })),
  ];
  return (
    <Page
      title="Jobs"
      about="Imports, checks, scoring, exports and scan preparation run in the background."
      actions={
        <SegmentedControl
          data={choices}
          value={query.status ?? ""}
          onChange={(value) => filters.set("status", value)}
        />
      }
    >
      <Loaded query={jobs}>
        {({ count, results }) =>
          count ? (
            <>
              <DataTable
                rows={results}
                columns={{
                  Job: (job) => (
                    <>
                      <ClippedText>{job.title}</ClippedText>
                      <Text size="sm" c="red.4" maw={620}>
                        {job.error}
                      </Text>
                    </>
                  ),
                  Status: (job) =>
                    job.status === "running" ? (
                      <Progress aria-label="Progress" w={120} animated value={100 * job.progress} />
                    ) : (
                      <Status is={job.status} />
                    ),
                  Queued: (job) => when(job.created_at),
                  _result: (job) =>
                    isUnfinished(job)
                      ? STOPPABLE.includes(job.kind) && (
                          <Button
                            variant="subtle"
                            color="red"
                            size="compact-sm"
                            onClick={() => stop.mutate(job.id)}
                          >
                            Stop
                          </Button>
                        )
                      : job.status === "done" &&
                        ["import_traces", "import_run", "add_scans", ...STOPPABLE].includes(job.kind) && (
                          <Dialog label="Result" title={job.title} variant="subtle" size="compact-sm" wide>
                            {() => <JobProgress id={job.id} />}
                          </Dialog>
                        ),
                }}
              />
              <Pager total={count} noun="job" page={filters.page} onChange={filters.turn} />
            </>
          ) : (
            <EmptyState
              title={`No ${query.status ?? ""} jobs`}
              hint="Import traces or add scans, and you can follow the work here."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
