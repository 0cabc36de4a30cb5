import { FileInput, NativeSelect, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call, type Schemas } from "../../api/client";
import { upload } from "../../api/upload";
import { Dialog } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { type Fields, Form } from "../../ui/Form";
import { Loaded, QueryStatus } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { NewBatchButton } from "../batches/NewBatchPage";
import { JobInDialog } from "../jobs/JobProgress";
import { Page } from "../layout/Page";
import { useDatasets } from "../traces/datasets";
import { DdxTraceResults } from "./DdxTraceResults";
import { type Basis, MedRCubeResults } from "./MedRCubeResults";
import { ModelResults } from "./ModelResults";
import { REFERENCE } from "./queries";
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
  const runnable =
    datasets.data?.filter(({ formats }) =>
      formats.some((format) => format in BASES || format === "cortex"),
    ) ?? [];
  const dataset = runnable.find(({ name }) => name === filters.get("dataset")) ?? runnable[0];
  const bases = BASES[dataset?.formats.find((format) => format in BASES) ?? ""] ?? [];
  const [basis, , about] = bases.find(([name]) => name === filters.get("basis")) ?? bases[0] ?? ["authors"];
  const query = { dataset: dataset?.name ?? "", basis };
  const runs = useQuery({
    queryKey: ["runs", query],
    queryFn: () => call(() => api.GET("/api/v1/runs/", { params: { query } })),
    enabled: !!dataset,
  });
  const staged = !bases.length;
  const names = runs.data?.results.map(({ name }) => name) ?? [];
  const actions = (
    <>
      {dataset && (
        <NativeSelect
          aria-label="Dataset"
          data={runnable.map(({ name }) => name)}
          value={dataset.name}
          onChange={({ target }) => filters.set("dataset", target.value, ["task_type", "one", "other"])}
        />
      )}
      {dataset && staged && runs.data?.results[0] && (
        <>
          <Dialog label="Import verdicts" title="Import a judge's verdicts" variant="default">
            {(close) => <VerdictForm runs={runs.data.results} close={close} />}
          </Dialog>
          <NewBatchButton
            label="Compare blind"
            filter={{ dataset: dataset.name }}
            runs={[...names, REFERENCE].slice(0, 4)}
          />
        </>
      )}
      <Dialog label="Import a run">
        {(close) => <RunForm dataset={dataset?.name ?? ""} close={close} />}
      </Dialog>
    </>
  );
  return (
    <Page title="Runs" about="How models did on a dataset's questions." actions={actions}>
      <QueryStatus query={datasets} />
      {datasets.data && !dataset ? (
        <EmptyState
          title="There is no dataset yet"
          hint="Import one on the Traces page, or import a run whose file has the reference answers."
        />
      ) : (
        <Loaded query={runs}>
          {({ results }) =>
            results[0] ? (
              <>
                {!staged && (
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
                )}
                {results[0].ddx && <DdxTraceResults runs={results} basis={basis} />}
                {results[0].medrcube && <MedRCubeResults runs={results} basis={basis} />}
                <ModelResults dataset={query.dataset} basis={basis} staged={staged} />
              </>
            ) : (
              <EmptyState
                title="No run yet"
                hint="Choose Import a run, and give the file of a model's outputs."
              />
            )
          }
        </Loaded>
      )}
    </Page>
  );
}

function VerdictForm({ runs, close }: { runs: readonly Schemas["Run"][]; close(): void }) {
  const [file, setFile] = useState<File | null>(null);
  const [job, setJob] = useState<number>();
  if (job) return <JobInDialog id={job} close={close} />;
  const send = async (field: Fields): Promise<void> => {
    const path = `/api/v1/runs/${field("run")}/verdicts/`;
    setJob((await upload<Schemas["Job"]>(path, { file, model: field("model") })).id);
  };
  return (
    <Form action="Import" disabled={!file} onSubmit={send}>
      <NativeSelect
        name="run"
        label="Run"
        data={runs.map(({ id, name }) => ({ value: String(id), label: name }))}
      />
      <FileInput label="Verdicts" description="JSON, with is_correct for each answer." onChange={setFile} />
      <TextInput name="model" label="Model that gave the verdicts" maxLength={100} required />
    </Form>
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
        setJob(
          (
            await upload<Schemas["Job"]>("/api/v1/runs/", {
              dataset: field("dataset"),
              file,
              name: field("name"),
            })
          ).id,
        )
      }
    >
      <FileInput label="Results" placeholder="JSON or JSON Lines, of up to 200 MiB" onChange={setFile} />
      <TextInput
        name="dataset"
        label="Dataset"
        description="A new name makes a dataset from the file's questions and reference answers."
        defaultValue={dataset}
        maxLength={100}
        required
      />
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
