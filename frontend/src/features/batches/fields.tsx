/** Inputs shared by the forms that make and change a batch. */

import { Fieldset, MultiSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, call, type Schemas } from "../../api/client";
import { TextLink } from "../../ui/DataTable";

import { NumberField, type NumberFieldProps } from "../../ui/NumberField";
import { usePeople } from "../accounts/PeoplePage";

type Batch = Schemas["Batch"];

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
