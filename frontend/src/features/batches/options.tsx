/**
 * The options that an admin sets when making a batch, and can change later under Settings.
 * A new yes/no or choice option needs one entry in OPTIONS, and tsc asks for it once the API has the field.
 */

import { Badge, Checkbox, Group, NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import type { Schemas } from "../../api/client";
import { codesOf } from "../../domain/vocabulary";
import type { Fields } from "../../ui/Form";
import { WholeNumberField } from "./fields";

type Batch = Schemas["Batch"];
type Plan = Schemas["PlanRequest"];
type Change = Required<Schemas["PatchedBatchChangeRequest"]>;
/** The other fields are not yes/no or choice options, and have inputs of their own. */
type Name = Exclude<
  keyof Change,
  "name" | "state" | "reviewers" | "guidelines" | "due" | "release_after_days"
>;

interface Option<Value> {
  /** Its label on the form. */
  label: string;
  /** Its name on the batch's page, which lists every choice and each yes/no option that is on. */
  summary: string;
  /** Its value in a new batch, which may depend on the rest of the form. */
  default: Value | ((plan: Plan) => Value);
  /** The label of each value. Without it, the option is a checkbox. */
  choices?: Record<Value & string, string>;
}

const OPTIONS: { [One in Name]: Option<Change[One]> } = {
  report: {
    label: "The scan's original report",
    summary: "Original report",
    default: "hide",
    choices: { hide: "Hidden", on_request: "Shown on request", show: "Shown" },
  },
  read_once: {
    label:
      "Grey out statements that a reader has accepted on the same scan, and offer their earlier corrections",
    summary: "Repeated statements are greyed out",
    default: true,
  },
  show_flags: {
    label: "Show readers the automated flags and scores",
    summary: "Readers see flags and scores",
    default: (plan) => plan.order === "risk",
  },
  step_by_step: {
    label: "Show one stage at a time, and hide the later ones until it is judged",
    summary: "One stage at a time",
    default: false,
  },
  allow_missing_scans: {
    label: "If a scan is missing, let readers judge its traces from the text alone",
    summary: "Missing scans are allowed",
    default: false,
  },
  self_adjudication: {
    label: "Let adjudicators settle traces that they read themselves (this is recorded)",
    summary: "Adjudicators may settle their own reads",
    default: false,
  },
};

const NAMES = codesOf(OPTIONS);

/** Give `batch` to change an existing batch, or `plan` for a new one. */
export function OptionFields({ batch, plan }: { batch?: Batch; plan?: Plan }) {
  const field = (name: Name) => {
    const { label, choices, default: usual } = OPTIONS[name];
    const value = batch?.[name] ?? (typeof usual === "function" ? plan && usual(plan) : usual);
    // The value is in the key so that the input starts again when its default changes.
    const key = `${name} ${value}`;
    if (!choices) return <Checkbox key={key} name={name} label={label} defaultChecked={!!value} />;
    const data = Object.entries(choices).map(([value, label]) => ({ value, label }));
    return <NativeSelect key={key} name={name} label={label} data={data} defaultValue={String(value)} />;
  };
  return (
    <>
      <Textarea
        name="guidelines"
        label="Guidelines"
        placeholder="Readers can open these at any time. You can use Markdown lists and emphasis."
        defaultValue={batch?.guidelines}
        autosize
        minRows={2}
        maxRows={10}
      />
      <SimpleGrid cols={3} spacing="xs">
        {NAMES.filter((name) => OPTIONS[name].choices).map(field)}
        <TextInput name="due" type="date" label="Due date" defaultValue={batch?.due ?? ""} />
        <WholeNumberField
          name="release_after_days"
          label="Release idle work after"
          placeholder="Never"
          rightSection={<span className="dim">days</span>}
          rightSectionWidth={50}
          max={365}
          defaultValue={batch?.release_after_days}
        />
      </SimpleGrid>
      {NAMES.filter((name) => !OPTIONS[name].choices).map(field)}
    </>
  );
}

/** The reviewers and the options on a submitted form, as the API takes them. */
export function optionsOf(field: Fields) {
  if (!field("reviewers")) throw new Error("Choose at least one reviewer.");
  const chosen = NAMES.map((name) => [name, OPTIONS[name].choices ? field(name) : !!field(name)]);
  return {
    ...(Object.fromEntries(chosen) as Pick<Change, Name>),
    reviewers: field("reviewers").split(","),
    guidelines: field("guidelines"),
    due: field("due") || null,
    release_after_days: Number(field("release_after_days")) || null,
  };
}

export function OptionSummary({ batch }: { batch: Batch }) {
  return (
    <Group component="section" aria-label="Options" gap={6}>
      {NAMES.map((name) => {
        const { summary, choices = {} } = OPTIONS[name];
        const choice = Object.entries<string>(choices).find(([value]) => value === batch[name])?.[1];
        return (
          batch[name] !== false && (
            <Badge key={name} color="gray">
              {choice ? `${summary}: ${choice}` : summary}
            </Badge>
          )
        );
      })}
    </Group>
  );
}
