import { Anchor, Button, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, when } from "../../domain/vocabulary";
import { DataTable, Pager } from "../../ui/DataTable";
import { download } from "../../ui/download";
import { QueryStatus } from "../../ui/Loaded";
import { Status } from "../../ui/Status";
import { isUnfinished } from "../jobs/JobProgress";
import { FORMATS, type Format } from "./exportFormats";

type Export = Schemas["Export"];

const PER_PAGE = 8;
const addressOf = (id: number): string => `/api/v1/exports/${id}/file/`;

/** A page of earlier exports, and a way to start one, which is downloaded as soon as it is ready. */
export function useExports(filter: { batch: number } | { dataset: string; kind: Format }) {
  const [page, setPage] = useState(1);
  const query = useQuery({
    placeholderData: keepPreviousData,
    queryKey: ["exports", filter, page],
    queryFn: () =>
      call(() =>
        api.GET("/api/v1/exports/", { params: { query: { ...filter, page, page_size: PER_PAGE } } }),
      ),
    refetchInterval: ({ state }) => !!state.data?.results.some(({ job }) => isUnfinished(job)) && 400,
  });
  const [latest, setLatest] = useState<number>();
  const start = async (body: Schemas["NewExportRequest"]): Promise<void> => {
    setLatest((await call(() => api.POST("/api/v1/exports/", { body }))).id);
    setPage(1);
  };
  const asked = query.data?.results.find(({ id, ready }) => ready && id === latest)?.id;
  useEffect(() => {
    if (asked) download(addressOf(asked));
  }, [asked]);
  return { query, page, setPage, start };
}

export function ExportList({ query, page, setPage }: ReturnType<typeof useExports>) {
  const { data } = query;
  const remake = useMutation({
    mutationFn: (id: number) => call(() => api.GET("/api/v1/exports/{id}/file/", byId(id))),
  });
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
    <>
      {!!data?.count && (
        <DataTable
          rows={data.results}
          columns={{
            Export: ({ format, also, version }) =>
              FORMATS[format].name +
              (version ? ` ${version}` : also.length ? `, of ${also.length + 1} batches` : ""),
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
      )}
      {data && data.count > PER_PAGE && (
        <Pager total={data.count} noun="export" size={PER_PAGE} page={page} onChange={setPage} />
      )}
      <QueryStatus query={query} />
    </>
  );
}
