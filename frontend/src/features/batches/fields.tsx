/** What an admin sets when making a batch, and may change afterwards. */

import {
  Checkbox,
  Fieldset,
  MultiSelect,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, call, type Schemas } from "../../api/client";
import { TextLink } from "../../ui/DataTable";
import type { Fields } from "../../ui/Form";
import { NumberField, type NumberFieldProps } from "../../ui/NumberField";
import { usePeople } from "../accounts/PeoplePage";

type Batch = Schemas["Batch"];

const REPORT: { value: Batch["report"]; label: string }[] = [
  { value: "hide", label: "Hidden" },
  { value: "on_request", label: "Shown on request" },
  { value: "show", label: "Shown" },
];

export function useBatches(): Batch[] {
  const { data } = useQuery({
    queryKey: ["batches", "all"],
    queryFn: () => call(() => api.GET("/api/v1/batches/", { params: { query: { page_size: 1000 } } })),
  });
  return data?.results ?? [];
}

export function FieldGroup({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children: ReactNode;
}) {
  return (
    <Fieldset legend={title} bg="none" styles={{ legend: { fontWeight: 600, padding: "0 6px" } }}>
      <Stack gap="sm">
        {about && (
          <Text size="sm" c="dimmed">
            {about}
          </Text>
        )}
        {children}
      </Stack>
    </Fieldset>
  );
}

export function WholeNumberField(props: NumberFieldProps) {
  return <NumberField whole min={1} withAsterisk={false} flex={1} {...props} />;
}

export function Reviewers({ batch, onChange }: { batch?: Batch; onChange?(reviewers: string[]): void }) {
  const { data: people = [] } = usePeople();
  const names = people.filter((person) => person.is_active || batch?.reviewers.includes(person.username));
  const about = batch ? (
    "Anyone you add can take unclaimed traces. Unfinished traces of anyone you remove go to the others."
  ) : (
    <>
      An examination's traces stay with the same readers. <TextLink path="/people">Add people</TextLink>
    </>
  );
  return (
    <MultiSelect
      name="reviewers"
      label="Reviewers"
      description={about}
      data={names.map(({ username }) => username)}
      defaultValue={batch?.reviewers}
      onChange={onChange}
      hidePickedOptions
      searchable
      withAsterisk
    />
  );
}

export function ReadingOptions({ batch, flags }: { batch?: Batch; flags?: boolean }) {
  return (
    <>
      <Textarea
        name="guidelines"
        label="Guidelines"
        placeholder="Shown to readers on request. Markdown lists and emphasis work."
        defaultValue={batch?.guidelines}
        autosize
        minRows={2}
        maxRows={10}
      />
      <SimpleGrid cols={3} spacing="xs">
        <NativeSelect
          name="report"
          label="The scan's original report"
          data={REPORT}
          defaultValue={batch?.report}
        />
        <TextInput name="due" type="date" label="Due" defaultValue={batch?.due ?? ""} />
        <WholeNumberField
          name="release_after_days"
          label="Release work left idle for"
          placeholder="Never"
          rightSection={<span className="dim">days</span>}
          rightSectionWidth={50}
          max={365}
          defaultValue={batch?.release_after_days}
        />
      </SimpleGrid>
      <Checkbox
        name="read_once"
        label="Mark what a reader has already accepted on a scan, and offer their corrections again"
        defaultChecked={batch?.read_once ?? true}
      />
      <Checkbox
        key={String(flags)}
        name="show_flags"
        label="Show readers the automated flags and scores"
        defaultChecked={batch?.show_flags ?? flags}
      />
      <Checkbox
        name="step_by_step"
        label="Reveal one stage at a time, holding back the rest"
        defaultChecked={batch?.step_by_step}
      />
      <Checkbox
        name="allow_missing_scans"
        label="Let traces whose scan is missing be judged from the text alone"
        defaultChecked={batch?.allow_missing_scans}
      />
      <Checkbox
        name="self_adjudication"
        label="Let an adjudicator settle a trace that they read themselves, which is recorded"
        defaultChecked={batch?.self_adjudication}
      />
    </>
  );
}

export function optionsOf(field: Fields) {
  if (!field("reviewers")) throw new Error("Choose at least one reviewer.");
  return {
    reviewers: field("reviewers").split(","),
    guidelines: field("guidelines"),
    report: field("report") as Batch["report"],
    due: field("due") || null,
    release_after_days: Number(field("release_after_days")) || null,
    read_once: !!field("read_once"),
    show_flags: !!field("show_flags"),
    step_by_step: !!field("step_by_step"),
    self_adjudication: !!field("self_adjudication"),
    allow_missing_scans: !!field("allow_missing_scans"),
  };
}
