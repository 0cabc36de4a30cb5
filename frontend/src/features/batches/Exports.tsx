import { Anchor, Button, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, when } from "../../domain/vocabulary";
import { DataTable, Pager } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { QueryStatus } from "../../ui/Loaded";
import { Status } from "../../ui/Status";
import { isUnfinished } from "../jobs/JobProgress";
import { Section } from "../layout/Page";
import { ExportForm, type Wanted } from "./ExportForm";
import { FORMATS } from "./exportFormats";

type Export = Schemas["Export"];

const PER_PAGE = 8;
const addressOf = (id: number): string => `/api/v1/exports/${id}/file/`;

export function Exports({ batch }: { batch: Schemas["BatchDetail"] }) {
  const [page, setPage] = useState(1);
  const query = useQuery({
    placeholderData: keepPreviousData,
    queryKey: ["exports", batch.id, page],
    queryFn: () =>
      call(() =>
        api.GET("/api/v1/exports/", { params: { query: { batch: batch.id, page, page_size: PER_PAGE } } }),
      ),
    refetchInterval: ({ state }) => !!state.data?.results.some(({ job }) => isUnfinished(job)) && 400,
  });
  const { data } = query;
  const [latest, setLatest] = useState<number>();
  const start = async (wanted: Wanted): Promise<void> => {
    setLatest((await call(() => api.POST("/api/v1/exports/", { body: { batch: batch.id, ...wanted } }))).id);
    setPage(1);
  };
  const create = useMutation({ mutationFn: (format: Export["format"]) => start({ format }) });
  const remake = useMutation({
    mutationFn: (id: number) => call(() => api.GET("/api/v1/exports/{id}/file/", byId(id))),
  });
  const asked = data?.results.find(({ id, ready }) => ready && id === latest)?.id;
  useEffect(() => {
    if (asked) download(addressOf(asked));
  }, [asked]);
  const { verified } = batch.progress.states;
  const file = ({ id, ready, job }: Export) => {
    if (ready)
      return (
        <Anchor href={addressOf(id)} download inherit>
          Download
        </Anchor>
      );
    if (job && isUnfinished(job)) return <Status is={job.status} />;
    return (
      <>
        <Text span inherit c="red.4">
          {job?.error}
        </Text>
        <Button variant="subtle" size="compact-sm" onClick={() => remake.mutate(id)}>
          Make the file again
        </Button>
      </>
    );
  };
  return (
    <Section
      title="Exports"
      actions={
        <>
          <Dialog label="Other exports" title="Export" variant="default" wide>
            {(close) => <ExportForm batch={batch} create={(wanted) => start(wanted).then(close)} />}
          </Dialog>
          <Button variant="default" disabled={create.isPending} onClick={() => create.mutate("report")}>
            Study report
          </Button>
          <Button disabled={!verified || create.isPending} onClick={() => create.mutate("source")}>
            Export verified traces
          </Button>
        </>
      }
    >
      {data?.count ? (
        <DataTable
          rows={data.results}
          columns={{
            Export: ({ format, also }) =>
              FORMATS[format].name + (also.length ? `, of ${also.length + 1} batches` : ""),
            Contents: ({ records, unit, on_excluded_scans: left }) => (
              <>
                {count(records, unit)}
                {left > 0 && (
                  <Text span inherit c="yellow.5">
                    , leaving out {count(left, "trace")} whose scan is excluded
                  </Text>
                )}
              </>
            ),
            "As of": (row) => when(row.created_at),
            _file: file,
          }}
        />
      ) : (
        <Text size="sm" c="dimmed">
          {verified ? "Verified traces are exported" : "Once traces are verified, you can export them"} in the
          format that they were imported in. You can also export a release bundle, training data or a table of
          every verdict.
        </Text>
      )}
      {data && data.count > PER_PAGE && (
        <Pager total={data.count} noun="export" size={PER_PAGE} page={page} onChange={setPage} />
      )}
      <QueryStatus query={query} />
    </Section>
  );
}
