import { Group, SegmentedControl } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../../api/client";
import { number } from "../../domain/vocabulary";
import { DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { nameOf, Status } from "../../ui/Status";
import { SearchBox, useFilters } from "../../ui/useFilters";
import { AddMasksDialog } from "../anatomy/Masks";
import { Page } from "../layout/Page";
import { AddScansDialog } from "./AddScansDialog";
import { ContactSheet } from "./ContactSheet";
import { type Scan, ScanActions, ScanNotes, useScanSummary } from "./scanDetails";

const STATUSES = ["ready", "preparing", "found", "missing", "needs_metadata", "failed", "excluded"];
const VIEWS = [
  { value: "", label: "List" },
  { value: "sheet", label: "Contact sheet" },
];

export function ScansPage() {
  const filters = useFilters();
  const statuses = useScanSummary().data?.statuses ?? {};
  const query = {
    page: filters.page,
    search: filters.get("search"),
    status: filters.get("status") as Scan["status"] | undefined,
  };
  const scans = useQuery({
    queryKey: ["scans", query],
    queryFn: () => call(() => api.GET("/api/v1/scans/", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: 2000,
  });
  const choices = STATUSES.filter((value) => statuses[value] || value === query.status).map((value) => ({
    value,
    label: `${nameOf(value)} ${number(statuses[value] ?? 0)}`,
  }));
  return (
    <Page
      title="Scans"
      about="Scans are matched to traces by name. You can add either first."
      actions={
        <>
          {choices.length > 0 && <AddMasksDialog />}
          <AddScansDialog />
        </>
      }
    >
      {choices.length > 0 && (
        <Group gap="xs">
          <SegmentedControl
            data={[{ value: "", label: "All" }, ...choices]}
            value={query.status ?? ""}
            onChange={(value) => filters.set("status", value)}
          />
          <SearchBox label="Search names" filters={filters} />
          <SegmentedControl
            data={VIEWS}
            value={filters.get("view") ?? ""}
            onChange={(value) => filters.set("view", value)}
          />
        </Group>
      )}
      <Loaded query={scans}>
        {({ count, results }) =>
          count ? (
            <>
              {filters.get("view") ? (
                <ContactSheet scans={results} />
              ) : (
                <DataTable
                  rows={results}
                  columns={{
                    Name: ({ id, name }) => <TextLink path={`/scans/${id}`}>{name}</TextLink>,
                    Status: ({ status }) => <Status is={status} />,
                    Traces: ({ name, traces }) =>
                      traces ? (
                        <TextLink path={`/traces?${new URLSearchParams({ scan: name })}`}>
                          {number(traces)}
                        </TextLink>
                      ) : (
                        0
                      ),
                    Notes: (scan) => <ScanNotes scan={scan} />,
                    _actions: (scan) => <ScanActions scan={scan} />,
                  }}
                />
              )}
              <Pager total={count} noun="scan" page={filters.page} onChange={filters.turn} />
            </>
          ) : choices.length ? (
            <EmptyState title="No scan matches" hint="Try another name or status." />
          ) : (
            <EmptyState
              title="No scans yet"
              hint="Choose Add scans, and name a folder of NIfTI files or DICOM series on the server."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
