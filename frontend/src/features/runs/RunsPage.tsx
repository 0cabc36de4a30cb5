import { FileInput, NativeSelect, SegmentedControl, Text, TextInput } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call, type Schemas } from "../../api/client";
import { upload } from "../../api/upload";
import { Dialog } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { Form } from "../../ui/Form";
import { Loaded, QueryStatus } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { JobInDialog } from "../jobs/JobProgress";
import { Page } from "../layout/Page";
import { useDatasets } from "../traces/datasets";
import { DdxTraceResults } from "./DdxTraceResults";
import { type Basis, MedRCubeResults } from "./MedRCubeResults";
import "./runs.css";

const BASES: Record<string, [Basis, string, string][]> = {
  medrcube: [
    ["authors", "As published", "Scored as the authors do, by taking the first single letter in each reply."],
    ["reread", "Rescored", "Every item, scored by the option that the reply actually means."],
    [
      "readers",
      "Verified items only",
      "Only items that readers have verified, with their corrected answers.",
    ],
  ],
  "ddx-trace": [
    ["authors", "By the judge", "From the run's own matches and its judge's scores."],
    [
      "readers",
      "By readers",
      "Only cases that readers have scored or checked, with their scores and their corrections.",
    ],
  ],
};

export function RunsPage() {
  const filters = useFilters();
  const datasets = useDatasets();
  const runnable = datasets.data?.filter(({ formats }) => formats.some((format) => format in BASES)) ?? [];
  const dataset = runnable.find(({ name }) => name === filters.get("dataset")) ?? runnable[0];
  const bases = BASES[dataset?.formats.find((format) => format in BASES) ?? ""] ?? [];
  const [basis, , about] = bases.find(([name]) => name === filters.get("basis")) ?? bases[0] ?? ["authors"];
  const query = { dataset: dataset?.name ?? "", basis };
  const runs = useQuery({
    queryKey: ["runs", query],
    queryFn: () => call(() => api.GET("/api/v1/runs/", { params: { query } })),
    enabled: !!dataset,
    placeholderData: keepPreviousData,
  });
  const actions = dataset && (
    <>
      <NativeSelect
        aria-label="Dataset"
        data={runnable.map(({ name }) => name)}
        value={dataset.name}
        onChange={({ target }) => filters.set("dataset", target.value)}
      />
      <Dialog label="Import a run">{(close) => <RunForm dataset={dataset.name} close={close} />}</Dialog>
    </>
  );
  return (
    <Page title="Runs" about="How models did on MedRCube and DDx-TRACE." actions={actions}>
      <QueryStatus query={datasets} />
      {datasets.data && !dataset ? (
        <EmptyState
          title="There is no MedRCube or DDx-TRACE dataset yet"
          hint="Import MedRCube or DDx-TRACE on the Traces page first."
        />
      ) : (
        <Loaded query={runs}>
          {({ results }) =>
            results[0] ? (
              <>
                <div>
                  <SegmentedControl
                    data={bases.map(([value, label]) => ({ value, label }))}
                    value={basis}
                    onChange={(value) => filters.set("basis", value)}
                  />
                  <Text size="sm" c="dimmed" mt={4}>
                    {about}
                  </Text>
                </div>
                {results[0].ddx ? (
                  <DdxTraceResults runs={results} basis={basis} />
                ) : (
                  <MedRCubeResults runs={results} basis={basis} />
                )}
              </>
            ) : (
              <EmptyState title="No run yet" hint="Import a model's results.json or benchmark_full.json." />
            )
          }
        </Loaded>
      )}
    </Page>
  );
}

function RunForm({ dataset, close }: { dataset: string; close(): void }) {
  const [file, setFile] = useState<File | null>(null);
  const [job, setJob] = useState<number>();
  if (job) return <JobInDialog id={job} close={close} />;
  return (
    <Form
      action="Import"
      disabled={!file}
      onSubmit={async (field) =>
        setJob((await upload<Schemas["Job"]>("/api/v1/runs/", { dataset, file, name: field("name") })).id)
      }
    >
      <FileInput label="Results" placeholder="results.json or benchmark_full.json" onChange={setFile} />
      <TextInput
        name="name"
        label="Name"
        description="A run of the same name is replaced."
        maxLength={100}
        required
      />
    </Form>
  );
}
