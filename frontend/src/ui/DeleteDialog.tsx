import { Alert, List, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "../api/client";
import { Dialog } from "./Dialog";
import { Form } from "./Form";
import { Loaded } from "./Loaded";

interface Props {
  noun: "batch" | "dataset";
  name: string;
  preview(): Promise<Schemas["Deletion"]>;
  remove(discardDrafts: boolean): Promise<unknown>;
}

export function DeleteDialog(props: Props) {
  return (
    <Dialog label={`Delete ${props.noun}…`} title={`Delete ${props.name}?`} variant="default">
      {(close) => <Confirmation {...props} close={close} />}
    </Dialog>
  );
}

function Confirmation({ noun, name, preview, remove, close }: Props & { close(): void }) {
  const query = useQuery({ queryKey: ["deletion", noun, name], queryFn: preview, gcTime: 0 });
  return (
    <Loaded query={query}>
      {({ removes, warning, refusal }) =>
        refusal ? (
          <Alert color="yellow">{refusal}</Alert>
        ) : (
          <Form
            action={warning ? `Delete the ${noun} and the unsent work` : `Delete the ${noun}`}
            color="red"
            onSubmit={() =>
              remove(!!warning).then(close, async (error) => {
                // A reader may have begun since this was shown. The warning then says so.
                await query.refetch();
                if (error.code !== "drafts") throw error;
              })
            }
          >
            <Text size="sm">This cannot be undone. It deletes:</Text>
            <List size="sm">
              {removes.map((one) => (
                <List.Item key={one}>{one}</List.Item>
              ))}
            </List>
            <Text size="sm" c="dimmed">
              {noun === "batch"
                ? "Its traces stay in their dataset."
                : "CT scans that you added are not deleted."}
            </Text>
            {warning && <Alert color="yellow">{warning}</Alert>}
          </Form>
        )
      }
    </Loaded>
  );
}
