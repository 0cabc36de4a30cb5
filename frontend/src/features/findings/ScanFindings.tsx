import { Button, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { useSearchParams } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { count, stageName } from "../../domain/vocabulary";
import { Loaded } from "../../ui/Loaded";
import { SentenceLink } from "../traces/SentenceLink";
import { FindingList } from "./FindingList";
import type { Said } from "./rows";

export const traceLink = ({ id, record, stage, text, question }: Said) => (
  <SentenceLink record={record} sentence={text} title={question}>
    {id}
    {stage !== "observation" && ` (${stageName(stage).toLowerCase()})`}
  </SentenceLink>
);

/** What the traces of a scan's examination state. The dataset and the open rows are kept in the address. */
export function ScanFindings({ id }: { id: number }) {
  const [search, setSearch] = useSearchParams();
  const dataset = search.get("dataset") ?? undefined;
  const query = useQuery({
    queryKey: ["scan findings", id, dataset],
    queryFn: () =>
      call(() => api.GET("/api/v1/scans/{id}/findings/", { params: { path: { id }, query: { dataset } } })),
  });
  const toggle = (key: string): void => {
    const was = new URLSearchParams(location.search).getAll("open");
    const open = was.includes(key) ? was.filter((one) => one !== key) : [...was, key];
    setSearch({ ...(dataset && { dataset }), open }, { replace: true });
  };
  const list = query.data;
  // The choice of datasets stays while another one's list loads.
  const having = useRef<string[]>([]);
  if (list) having.current = list.datasets;
  const datasets = [...new Set([...having.current, dataset ?? []].flat())];
  return (
    <section className="scan-findings" aria-label="Findings">
      <header>
        <h2>Findings</h2>
        <span className="dim spacer">{list?.traces ? scopeOf(list) : ""}</span>
        {datasets.length > 1 && (
          <NativeSelect
            aria-label="Dataset"
            size="xs"
            maw={200}
            data={datasets}
            value={dataset ?? list?.dataset ?? ""}
            onChange={({ target }) => setSearch({ dataset: target.value }, { replace: true })}
          />
        )}
      </header>
      <Loaded query={query}>
        {(found) =>
          found.findings.length || found.not_understood.length ? (
            <>
              <FindingList list={found} open={search.getAll("open")} onToggle={toggle} source={traceLink} />
              <Text size="xs" c="dimmed">
                Rules read these from the traces' text, not from the scan. <kbd>J</kbd> and <kbd>K</kbd> move
                between rows, and <kbd>↵</kbd> opens one.
              </Text>
            </>
          ) : (
            <Text size="sm" c="dimmed">
              {found.traces
                ? "The traces state no finding."
                : `Findings are read from CORTEX's traces, and ${found.dataset ?? "this server"} has none about this scan.`}
            </Text>
          )
        }
      </Loaded>
      {/* The dataset in the address may have been renamed or deleted. */}
      {query.isError && dataset && (
        <Button variant="default" size="xs" w="max-content" onClick={() => setSearch({}, { replace: true })}>
          Show the latest dataset's findings
        </Button>
      )}
    </section>
  );
}

const scopeOf = ({ traces, scans }: Schemas["FindingList"]): string =>
  scans.length > 1
    ? `stated in ${count(traces, "trace")} on this examination's ${scans.length} scans`
    : `stated in this scan's ${count(traces, "trace")}`;
