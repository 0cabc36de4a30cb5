import { Button, Checkbox, Grid, NativeSelect, Radio, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { Link, useLocation, useNavigate } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { codesOf, WAYS } from "../../domain/vocabulary";
import { EmptyState } from "../../ui/EmptyState";
import { type Fields, Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../layout/Page";
import { REFERENCE, useRunNames } from "../runs/queries";
import { labelOf, useRubrics } from "../scoring/queries";
import { type Filter, useDatasets } from "../traces/datasets";
import { BatchPreview } from "./BatchPreview";
import { FieldGroup, Reviewers, useBatches, WholeNumberField } from "./fields";
import { OptionFields, optionsOf } from "./options";
import { FilterFields, SamplingFields } from "./traceSelection";

export type Plan = Schemas["PlanRequest"];
export interface PlanProps {
  plan: Plan;
  change(changed: Partial<Plan>): void;
}

export function NewBatchButton({
  label = "Make a batch",
  filter = {},
  risk,
  runs,
  disabled,
}: {
  label?: string;
  filter?: Filter;
  risk?: boolean;
  runs?: string[];
  disabled?: boolean;
}) {
  const navigate = useNavigate();
  return (
    <Button disabled={disabled} onClick={() => navigate("/batches/new", { state: { filter, risk, runs } })}>
      {label}
    </Button>
  );
}

export function NewBatchPage() {
  const navigate = useNavigate();
  const { filter, risk, runs }: { filter?: Filter; risk?: boolean; runs?: string[] } =
    useLocation().state ?? {};
  const datasets = useDatasets();
  const firstDataset = datasets.data?.[0]?.name ?? "";
  const [chosen, setChosen] = useState<Plan>(() => ({
    filter: { dataset: "", ...filter },
    reviewers: [],
    runs,
    order: risk ? "risk" : "random",
    // Chosen here, so that the batch is the one that was previewed.
    seed: Math.floor(Math.random() * 1e6),
  }));
  const rubrics = useRubrics(chosen.filter.dataset || firstDataset);
  const formats = datasets.data?.find(
    ({ name }) => name === (chosen.filter.dataset || firstDataset),
  )?.formats;
  const hasFindings = !!formats?.every((format) => format === "cortex");
  // Conflicts are read against findings that their readers have already given.
  const usual = chosen.filter.conflicts ? "traces" : "findings-first";
  const models = useRunNames(hasFindings ? chosen.filter.dataset || firstDataset : "");
  const plan = {
    ...chosen,
    runs: chosen.runs?.filter((name) => models.includes(name)),
    read: hasFindings ? (chosen.read ?? usual) : "traces",
    rubric: rubrics.map(labelOf).find((label) => label === chosen.rubric),
    ...(chosen.practice && { readers: 1, double_share: null }),
    filter: { ...chosen.filter, dataset: chosen.filter.dataset || firstDataset },
  };
  const planning: PlanProps = { plan, change: (changed) => setChosen((now) => ({ ...now, ...changed })) };
  const byChance = plan.order === "random" || plan.double_share || plan.calibration || plan.runs?.length;
  const asked = { ...plan, seed: byChance ? plan.seed : null };
  const create = async (field: Fields): Promise<void> => {
    const body = { ...asked, name: field("name"), ...optionsOf(field) };
    navigate(`/batches/${(await call(() => api.POST("/api/v1/batches/", { body }))).id}`, { replace: true });
  };
  if (!firstDataset)
    return (
      <Page title="Make a batch">
        <Loaded query={datasets}>
          {() => (
            <EmptyState title="No traces yet" hint="A batch is made from traces that have been imported.">
              <Button component={Link} to="/traces">
                Go to Traces
              </Button>
            </EmptyState>
          )}
        </Loaded>
      </Page>
    );
  return (
    <Page title="Make a batch">
      <Grid gap={40}>
        <Grid.Col span={{ base: 12, md: 7.5 }}>
          <Form action="Create the batch" onSubmit={create} buttonOnly>
            <TextInput name="name" label="Name" maxLength={100} required autoFocus />
            {hasFindings && <WayFields {...planning} />}
            {models.length > 1 && (
              <FieldGroup
                title="Compare models blind"
                about="Readers get the chosen outputs for each question as A, B and C. Choose none to have the dataset's own traces read."
              >
                <Checkbox.Group
                  aria-label="Runs"
                  value={plan.runs ?? []}
                  onChange={(runs) => planning.change({ runs })}
                >
                  <Stack gap="xs">
                    {models.map((name) => (
                      <Checkbox
                        key={name}
                        value={name}
                        label={name === REFERENCE ? "The reference traces" : name}
                      />
                    ))}
                  </Stack>
                </Checkbox.Group>
              </FieldGroup>
            )}
            <ReaderFields {...planning} />
            <FilterFields {...planning} />
            <SamplingFields {...planning} />
            <AnswerKeyFields {...planning} />
            <FieldGroup title="Reading options">
              <OptionFields plan={plan} />
              <NativeSelect
                label="Also ask readers to score each trace with a rubric"
                data={[
                  { value: "", label: "No" },
                  ...rubrics.map((one) => ({ value: labelOf(one), label: labelOf(one) })),
                ]}
                value={plan.rubric ?? ""}
                onChange={({ target }) => planning.change({ rubric: target.value || undefined })}
              />
            </FieldGroup>
          </Form>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4.5 }}>
          <BatchPreview plan={asked} />
        </Grid.Col>
      </Grid>
    </Page>
  );
}

function WayFields({ plan, change }: PlanProps) {
  return (
    <FieldGroup title="Way to read">
      <Radio.Group
        aria-label="Way to read"
        value={plan.read}
        onChange={(read) => change({ read: read as Plan["read"] })}
      >
        <Stack gap="xs">
          {codesOf(WAYS).map((way) => (
            <Radio
              key={way}
              value={way}
              label={
                WAYS[way][0] + (way === "findings-first" && !plan.filter.conflicts ? " (recommended)" : "")
              }
              description={WAYS[way][1]}
            />
          ))}
        </Stack>
      </Radio.Group>
    </FieldGroup>
  );
}

const READS = [
  { value: "1", label: "One" },
  { value: "share", label: "One, with some traces read twice" },
  ...["Two", "Three", "Four", "Five"].map((label, at) => ({ value: String(at + 2), label })),
];

function ReaderFields({ plan, change }: PlanProps) {
  const [reads, setReads] = useState("1");
  return (
    <FieldGroup title="Readers">
      <Reviewers onChange={(reviewers) => change({ reviewers })} />
      <SimpleGrid cols={2} spacing="xs">
        <NativeSelect
          label="Readers for each trace"
          data={READS}
          value={reads}
          disabled={plan.practice}
          onChange={({ target: { value } }) => {
            setReads(value);
            change({ readers: Number(value) || 1, double_share: value === "share" ? 0.2 : null });
          }}
        />
        {reads === "share" && !plan.practice && (
          <WholeNumberField
            label="Percentage read twice"
            max={100}
            value={plan.double_share && Math.round(100 * plan.double_share)}
            onChange={(percent) => change({ double_share: percent && percent / 100 })}
          />
        )}
      </SimpleGrid>
      <Checkbox
        label="Let readers draw examinations from a pool, instead of assigning them now"
        onChange={({ target }) => change({ pool: target.checked })}
      />
    </FieldGroup>
  );
}

function AnswerKeyFields({ plan, change }: PlanProps) {
  const keys = useBatches()
    .filter(({ progress: { states } }) => states.verified + states.rejected)
    .map(({ name }) => name);
  const use = plan.practice ? "practice" : plan.answer_key ? "calibration" : "";
  return (
    <FieldGroup
      title="Known verdicts"
      about="If an expert has read a small batch, you can use it as an answer key to test or train other readers. Those traces are left out of estimates and training exports."
    >
      <SimpleGrid cols={3} spacing="xs">
        <NativeSelect
          label="Use them for"
          disabled={!keys.length}
          data={[
            { value: "", label: "Nothing" },
            { value: "calibration", label: "Hidden calibration traces" },
            { value: "practice", label: "A practice batch" },
          ]}
          value={use}
          onChange={({ target: { value } }) =>
            change({
              answer_key: value ? (plan.answer_key ?? keys[0]) : undefined,
              calibration: value === "calibration" ? 5 : null,
              practice: value === "practice",
            })
          }
        />
        {use && (
          <NativeSelect
            label="Answer key"
            data={keys}
            value={plan.answer_key}
            onChange={({ target }) => change({ answer_key: target.value })}
          />
        )}
        {use === "calibration" && (
          <WholeNumberField
            label="Traces to mix in"
            value={plan.calibration}
            onChange={(calibration) => change({ calibration })}
            required
          />
        )}
      </SimpleGrid>
    </FieldGroup>
  );
}
