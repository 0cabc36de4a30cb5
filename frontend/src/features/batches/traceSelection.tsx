/** The part of a new batch's form that says which traces it holds. */

import {
  Button,
  Checkbox,
  FileButton,
  Flex,
  NativeSelect,
  SimpleGrid,
  TagsInput,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { upload } from "../../api/upload";
import { count } from "../../domain/vocabulary";
import { FindingSelect } from "../findings/findingFilter";
import { useJudgeName } from "../scoring/queries";
import {
  type Filter,
  FLAG_CHOICES,
  hasScan,
  SCAN_CHOICES,
  taskTypeChoices,
  useDatasets,
} from "../traces/datasets";
import { FieldGroup, WholeNumberField } from "./fields";
import type { PlanProps } from "./NewBatchPage";
import { SampleSizePlanner } from "./SampleSizePlanner";

export function FilterFields({ plan: { filter }, change }: PlanProps) {
  const { data: datasets = [] } = useDatasets();
  const narrow = (changed: Filter): void => change({ filter: { ...filter, ...changed } });
  const dataset = datasets.find(({ name }) => name === filter.dataset);
  const judge = useJudgeName(filter);
  const about = [filter.scan && `Only those about ${filter.scan}.`, judge && `By the scores of ${judge}.`];
  return (
    <FieldGroup title="Traces to choose from" about={about.filter(Boolean).join(" ")}>
      <SimpleGrid cols={2} spacing="xs">
        <NativeSelect
          aria-label="Dataset"
          data={datasets.map(({ name }) => name)}
          value={filter.dataset}
          onChange={({ target }) =>
            narrow({ dataset: target.value, task_type: undefined, scan: undefined, judge: undefined })
          }
        />
        <NativeSelect
          aria-label="Task type"
          data={taskTypeChoices(dataset, filter.task_type)}
          value={filter.task_type ?? ""}
          onChange={({ target }) => narrow({ task_type: target.value || undefined })}
        />
        <NativeSelect
          aria-label="Scan"
          data={SCAN_CHOICES}
          value={String(filter.has_scan ?? "")}
          onChange={({ target }) => narrow({ has_scan: hasScan(target.value) })}
        />
        <NativeSelect
          aria-label="Flag"
          data={FLAG_CHOICES}
          value={filter.flag ?? ""}
          onChange={({ target }) =>
            narrow({ flag: (target.value || undefined) as Filter["flag"], judge: undefined })
          }
        />
        <FindingSelect value={filter.finding} onChange={(finding) => narrow({ finding })} />
        <TextInput
          aria-label="Containing this text"
          placeholder="Containing this text"
          maxLength={200}
          value={filter.search ?? ""}
          onChange={({ target }) => narrow({ search: target.value || undefined })}
        />
      </SimpleGrid>
      <Checkbox
        label="Only traces that conflict with readers' findings, and are not yet verified or rejected"
        checked={!!filter.conflicts}
        onChange={({ target }) => narrow({ conflicts: target.checked || undefined })}
      />
      <Ids dataset={filter.dataset} ids={filter.ids} onChange={(ids) => narrow({ ids })} />
    </FieldGroup>
  );
}

const readIds = async (file: File, dataset?: string): Promise<string[]> =>
  (await upload<Schemas["IdList"]>("/api/v1/id-lists/", { file, dataset })).ids;

function Ids({
  dataset,
  ids,
  onChange,
}: {
  dataset?: string;
  ids?: string[];
  onChange(ids?: string[]): void;
}) {
  const [typed, setTyped] = useState("");
  const [waiting, setWaiting] = useState(false);
  const read = useMutation({ mutationFn: (file: File) => readIds(file, dataset), meta: { inline: true } });
  const readTyped = useDebouncedCallback((text: string) => {
    setWaiting(false);
    if (text.trim())
      return read.mutate(new File([text], "The list"), { onSuccess: (found) => onChange(found) });
    read.reset();
    onChange(undefined);
  }, 300);
  const choose = (file: File | null): void => {
    if (!file) return;
    read.mutate(file, {
      onSuccess: (found) => {
        setTyped(found.join("\n"));
        onChange(found);
      },
    });
  };
  // Otherwise a list that could not be read would make a batch of everything.
  const unread = read.error?.message ?? (waiting || read.isPending ? "The list is still being read." : "");
  return (
    <Flex gap="xs" align="start">
      <Textarea
        ref={(field) => field?.setCustomValidity(unread)}
        aria-label="Ids"
        placeholder="To use only certain traces, paste their ids here"
        flex={1}
        rows={typed ? 4 : 1}
        value={typed}
        error={read.error?.message}
        description={ids && count(ids.length, "id")}
        inputWrapperOrder={["input", "description", "error"]}
        onChange={({ target }) => {
          setTyped(target.value);
          setWaiting(true);
          readTyped(target.value);
        }}
      />
      <FileButton onChange={choose} inputProps={{ "aria-label": "File of ids" }}>
        {(props) => (
          <Button {...props} variant="default">
            Upload ids
          </Button>
        )}
      </FileButton>
    </Flex>
  );
}

const DRAWS = {
  all: ["All the traces", { sample: null, unit: undefined, per_scan: null, stratify: [], order: "random" }],
  risk: [
    "Traces most likely to have errors first",
    { sample: null, unit: undefined, per_scan: null, stratify: [], order: "risk" },
  ],
  trace: ["Random traces", { sample: 200, unit: "trace", per_scan: null, order: "random" }],
  scan: ["Random scans, all traces from each", { sample: 20, unit: "scan", per_scan: null, order: "random" }],
  few: ["Random scans, a few traces from each", { sample: 200, unit: "scan", per_scan: 8, order: "random" }],
} satisfies Record<string, [string, Partial<PlanProps["plan"]>]>;

export function SamplingFields({ plan, change }: PlanProps) {
  const [draw, setDraw] = useState<keyof typeof DRAWS>(plan.order === "risk" ? "risk" : "all");
  const samples = draw !== "all" && draw !== "risk";
  return (
    <FieldGroup title="Sampling and order">
      <SimpleGrid cols={2} spacing="xs">
        <NativeSelect
          label="Selection"
          data={Object.entries(DRAWS).map(([value, [label]]) => ({ value, label }))}
          value={draw}
          onChange={({ target }) => {
            setDraw(target.value as typeof draw);
            change({ top: null, ...DRAWS[target.value as typeof draw][1] });
          }}
        />
        <Flex gap="xs">
          {draw === "risk" && (
            <WholeNumberField
              label="Maximum traces"
              placeholder="All"
              value={plan.top}
              onChange={(top) => change({ top })}
            />
          )}
          {samples && (
            <WholeNumberField
              label={draw === "trace" ? "Traces" : "Scans"}
              value={plan.sample}
              onChange={(sample) => change({ sample })}
              required
            />
          )}
          {draw === "few" && (
            <WholeNumberField
              label="Per scan"
              value={plan.per_scan}
              onChange={(per_scan) => change({ per_scan })}
              required
            />
          )}
          {plan.order === "random" && (
            <WholeNumberField
              label="Seed"
              min={0}
              value={plan.seed}
              onChange={(seed) => change({ seed })}
              required
            />
          )}
        </Flex>
        {samples && (
          <TagsInput
            label="Stratify by"
            placeholder={plan.stratify?.length ? "" : "Choose a field, or type its name"}
            data={["task_type", "sex", "age", "kernel"]}
            maxTags={5}
            value={plan.stratify ?? []}
            onChange={(stratify) => change({ stratify })}
          />
        )}
        {!!plan.stratify?.length && (
          <NativeSelect
            label="Sample size in each stratum"
            data={[
              { value: "proportional", label: "Proportional to its size" },
              { value: "equal", label: "Equal" },
            ]}
            value={plan.allocation}
            onChange={({ target }) => change({ allocation: target.value as typeof plan.allocation })}
          />
        )}
      </SimpleGrid>
      {plan.unit === "scan" && <SampleSizePlanner plan={plan} change={change} />}
      {draw === "all" ? (
        <Checkbox
          label="Give readers the scans in random order, so that an unfinished batch is still a random sample"
          checked={plan.order === "random"}
          onChange={({ target }) => change({ order: target.checked ? "random" : "import" })}
        />
      ) : (
        <Text size="sm" c="dimmed">
          {samples
            ? "Readers get the scans in random order, so an unfinished study is still a random sample."
            : "This finds errors quickly, but cannot estimate how common they are. For that, use a random sample."}
        </Text>
      )}
    </FieldGroup>
  );
}
