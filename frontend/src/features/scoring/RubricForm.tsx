import {
  Button,
  CloseButton,
  Group,
  NativeSelect,
  SimpleGrid,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call, type Schemas } from "../../api/client";
import { Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { NumberField } from "../../ui/NumberField";

type Rules = Schemas["Rules"];
type Criterion = Schemas["Criterion"];

const STAGES = ["task", "observation", "reason", "answer"];
export const GIVEN_FIELDS = ["question", "history", "report", "reference_answer", "task_type", "id"];
const PLACEHOLDER =
  /\{\{ *[A-Za-z_][\w .-]{0,40}\}\}|\$?\{[A-Za-z_][\w .-]{0,40}\}|<<[A-Za-z_][\w .-]{0,40}>>|\[\[[A-Za-z_][\w .-]{0,40}\]\]|\$[A-Z_]{3,40}\b/g;

export function ReleaseRubric({ dataset, close }: { dataset: string; close(): void }) {
  const draft = useQuery({
    queryKey: ["draft", dataset],
    queryFn: () => call(() => api.GET("/api/v1/rubrics/draft/", { params: { query: { dataset } } })),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Loaded query={draft}>
      {(rules) => (
        <RubricForm
          name={`${dataset}-release`}
          initial={rules}
          close={close}
          about="The scale and criteria below are the built-in ones. Change them to match the release's prompts."
        />
      )}
    </Loaded>
  );
}

export function RubricForm({
  name,
  initial,
  about,
  close,
}: {
  name: string;
  initial: Rules;
  about?: string;
  close(): void;
}) {
  const [rules, setRules] = useState(initial);
  const change = (changed: Partial<Rules>): void => setRules({ ...rules, ...changed });
  const revise = (at: number, changed: Partial<Criterion>): void =>
    change({ criteria: rules.criteria.map((one, index) => (index === at ? { ...one, ...changed } : one)) });
  const save = (label: string) =>
    call(() => api.POST("/api/v1/rubrics/", { body: { name: label, content: rules } }));
  const whole = { whole: true, max: 100, w: 84, required: true, withAsterisk: false };
  return (
    <Form action="Save this version" onSubmit={(field) => save(field("name")).then(close)}>
      <Group gap="xs" align="start">
        <TextInput name="name" label="Name" defaultValue={name} maxLength={100} flex={1} required />
        <NumberField
          label="Worst"
          {...whole}
          value={rules.low}
          onChange={(low) => low !== null && change({ low })}
        />
        <NumberField
          label="Best"
          {...whole}
          value={rules.high}
          onChange={(high) => high !== null && change({ high })}
        />
      </Group>
      <Text size="sm" c="dimmed">
        Each criterion has a key, a stage, what it asks, and the score that passes. {about}
      </Text>
      {rules.criteria.map((one, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: its key is being typed
        <Group key={at} gap={6} wrap="nowrap" align="start">
          <TextInput
            aria-label="Key"
            size="xs"
            w={100}
            value={one.key}
            onChange={({ target }) => revise(at, { key: target.value })}
            required
          />
          <NativeSelect
            aria-label="Stage"
            size="xs"
            data={STAGES}
            value={one.stage}
            onChange={({ target }) => revise(at, { stage: target.value as Criterion["stage"] })}
          />
          <Textarea
            aria-label="What it asks"
            size="xs"
            flex={1}
            autosize
            value={one.text}
            onChange={({ target }) => revise(at, { text: target.value })}
            required
          />
          <NumberField
            aria-label="Threshold"
            size="xs"
            max={100}
            required
            w={56}
            value={one.threshold}
            onChange={(threshold) => threshold !== null && revise(at, { threshold })}
          />
          <CloseButton
            aria-label="Remove the criterion"
            onClick={() => change({ criteria: rules.criteria.filter((other) => other !== one) })}
          />
        </Group>
      ))}
      <Button
        variant="subtle"
        size="compact-sm"
        onClick={() =>
          change({
            criteria: [...rules.criteria, { key: "", stage: "answer", text: "", threshold: rules.high }],
          })
        }
      >
        Add a criterion
      </Button>
      <Textarea
        label="What each score means"
        description="The model and the readers both see this text."
        size="xs"
        autosize
        maxLength={2000}
        value={rules.levels ?? ""}
        onChange={({ target }) => change({ levels: target.value })}
      />
      <Prompts {...rules} fields={["trace", ...STAGES, ...GIVEN_FIELDS]} onChange={change} />
    </Form>
  );
}

type Wording = Pick<Rules, "prompts" | "placeholders">;

export function Prompts({
  prompts,
  placeholders,
  fields,
  onChange,
}: Wording & { fields: string[]; onChange(changed: Partial<Wording>): void }) {
  const text = Object.values(prompts).join("\n");
  const marks = new Set([
    ...Object.keys(placeholders).filter((mark) => text.includes(mark)),
    ...(text.match(PLACEHOLDER) ?? []),
  ]);
  const choices = [
    { value: "", label: "Choose…" },
    ...fields.map((value) => ({ value, label: value })),
    { value: "keep", label: "Leave it as text" },
  ];
  return (
    <>
      {Object.entries(prompts).map(([type, prompt]) => (
        <Textarea
          key={type}
          label={type === "default" ? "Prompt" : `Prompt for ${type}`}
          size="xs"
          rows={6}
          resize="vertical"
          value={prompt}
          onChange={({ target }) => onChange({ prompts: { ...prompts, [type]: target.value } })}
        />
      ))}
      <SimpleGrid cols={3} spacing="xs">
        {[...marks].map((mark) => (
          <NativeSelect
            key={mark}
            label={`${mark} stands for`}
            size="xs"
            data={choices}
            value={placeholders[mark] ?? ""}
            onChange={({ target }) => onChange({ placeholders: { ...placeholders, [mark]: target.value } })}
            required
            withAsterisk={false}
          />
        ))}
      </SimpleGrid>
    </>
  );
}
