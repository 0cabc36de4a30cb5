import { Button, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Dialog } from "./Dialog";
import { Form } from "./Form";

interface Props {
  name: string;
  excluded: boolean;
  /** What excluding it will mean. */
  effect: string;
  /** An empty reason includes it again. */
  exclude(reason: string): Promise<unknown>;
}

export function ExcludeButton({ name, excluded, effect, exclude }: Props) {
  const include = useMutation({ mutationFn: () => exclude("") });
  return excluded ? (
    <Button variant="subtle" size="compact-sm" onClick={() => include.mutate()}>
      Include
    </Button>
  ) : (
    <Dialog label="Exclude" title={`Exclude ${name}?`} variant="subtle" color="gray" size="compact-sm">
      {(close) => (
        <Form action="Exclude" onSubmit={(field) => exclude(field("reason")).then(close)}>
          <Text size="sm">{effect} You can include it again later.</Text>
          <TextInput
            name="reason"
            label="Reason"
            maxLength={1000}
            pattern=".*\S.*"
            required
            autoFocus
            data-autofocus
          />
        </Form>
      )}
    </Dialog>
  );
}
