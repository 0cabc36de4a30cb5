import { Group, NativeSelect, Pill } from "@mantine/core";
import type { Schemas } from "../../api/client";
import { number, taskTypeName } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { Status } from "../../ui/Status";
import { SearchBox, useFilters } from "../../ui/useFilters";
import { NewBatchButton } from "../batches/NewBatchPage";
import { FindingSelect } from "../findings/findingFilter";
import { Page } from "../layout/Page";
import { useJudgeName } from "../scoring/queries";
import { DatasetControls } from "./DatasetControls";
import {
  type Filter,
  FLAG_CHOICES,
  hasScan,
  SCAN_CHOICES,
  taskTypeChoices,
  useDatasets,
  useRecords,
} from "./datasets";
import { ImportDialog } from "./ImportDialog";

const STALE: Record<string, string[]> = { dataset: ["task_type", "judge"], flag: ["judge"] };

export function TracesPage() {
  const filters = useFilters();
  const datasets = useDatasets();
  // A scan's traces may be in several datasets.
  const spans = !!filters.get("scan") && (datasets.data?.length ?? 0) > 1;
  const dataset =
    datasets.data?.find(({ name }) => name === filters.get("dataset")) ??
    (spans ? undefined : datasets.data?.[0]);
  const switchTo = (name: string | null): void =>
    filters.set("dataset", name, name === dataset?.name ? [] : STALE.dataset);
  const filter = {
    dataset: dataset?.name,
    task_type: filters.get("task_type"),
    scan: filters.get("scan"),
    has_scan: hasScan(filters.get("has_scan")),
    flag: filters.get("flag") as Filter["flag"],
    finding: filters.get("finding"),
    judge: Number(filters.get("judge")) || undefined,
    search: filters.get("search"),
  };
  const judge = useJudgeName(filter);
  const records = useRecords({ ...filter, page: filters.page });
  const choose = (
    name: string,
    label: string,
    data: { value: string; label: string }[],
    value = filters.get(name),
  ) => (
    <NativeSelect
      aria-label={label}
      maw={280}
      data={data}
      value={value ?? ""}
      onChange={({ target }) => filters.set(name, target.value, STALE[name])}
    />
  );
  const list = (
    <Loaded query={records}>
      {({ count, results }) =>
        count ? (
          <>
            <DataTable
              rows={results}
              columns={{
                Id: (record) => <TextLink path={`/traces/${record.id}`}>{record.source_id}</TextLink>,
                Question: ({ question }) => <ClippedText>{question}</ClippedText>,
                ...(!dataset && { Dataset: (record: Schemas["Record"]) => record.dataset }),
                Type: (record) => taskTypeName(record.task_type),
                Scan: ({ scan }) => scan.name,
                _status: ({ scan }) => <Status is={scan.status} />,
              }}
            />
            <Pager total={count} noun="trace" page={filters.page} onChange={filters.turn} />
          </>
        ) : (
          <EmptyState title="No trace matches" hint="Try fewer words, or another filter." />
        )
      }
    </Loaded>
  );
  return (
    <Page
      title="Traces"
      actions={
        <>
          {dataset && (
            <DatasetControls
              // If the dataset goes in another tab, an open dialog must not pass to the next one.
              key={dataset.id}
              dataset={dataset}
              onChange={switchTo}
            />
          )}
          <ImportDialog variant={datasets.data?.length ? "default" : undefined} onImport={switchTo} />
          {dataset && <NewBatchButton label="Make a batch of these" filter={filter} />}
        </>
      }
    >
      <Loaded query={datasets}>
        {(all) =>
          all.length ? (
            <>
              <Group gap="xs">
                {choose(
                  "dataset",
                  "Dataset",
                  [
                    ...(spans ? [{ value: "", label: "All datasets" }] : []),
                    ...all.map(({ name, records }) => ({
                      value: name,
                      label: `${name} (${number(records)})`,
                    })),
                  ],
                  dataset?.name,
                )}
                {(dataset || filter.task_type) &&
                  choose("task_type", "Task type", taskTypeChoices(dataset, filter.task_type))}
                {choose("has_scan", "Scan", SCAN_CHOICES)}
                {choose("flag", "Flag", FLAG_CHOICES)}
                <FindingSelect
                  value={filter.finding}
                  onChange={(name) => filters.set("finding", name ?? null)}
                />
                <SearchBox label="Search ids, scans and text" filters={filters} />
                {judge && (
                  <Pill size="md" withRemoveButton onRemove={() => filters.set("judge", null)}>
                    By {judge}
                  </Pill>
                )}
                {filter.scan && (
                  <Pill size="md" withRemoveButton onRemove={() => filters.set("scan", null)}>
                    {filter.scan}
                  </Pill>
                )}
              </Group>
              {list}
            </>
          ) : (
            <EmptyState
              title="No traces yet"
              hint="Choose Import traces, and give it a release of CORTEX, MedRCube or DDx-TRACE."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
