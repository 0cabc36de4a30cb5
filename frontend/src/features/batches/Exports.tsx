import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { Schemas } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { Section } from "../layout/Page";
import { ExportForm, type Wanted } from "./ExportForm";
import { ExportList, useExports } from "./ExportList";
import type { Format } from "./exportFormats";

export function Exports({ batch }: { batch: Schemas["BatchDetail"] }) {
  const exports = useExports({ batch: batch.id });
  const start = (wanted: Wanted): Promise<void> => exports.start({ batch: batch.id, ...wanted });
  const create = useMutation({ mutationFn: (format: Format) => start({ format }) });
  const { verified } = batch.progress.states;
  return (
    <Section
      title="Exports"
      actions={
        <>
          <Dialog label="Other exports" title="Export" variant="default" wide>
            {(close) => <ExportForm batch={batch} create={(wanted) => start(wanted).then(close)} />}
          </Dialog>
          {!batch.practice && !batch.runs && (
            <Button variant="default" disabled={create.isPending} onClick={() => create.mutate("paper")}>
              Paper kit
            </Button>
          )}
          <Button variant="default" disabled={create.isPending} onClick={() => create.mutate("report")}>
            Study report
          </Button>
          <Button disabled={!verified || create.isPending} onClick={() => create.mutate("source")}>
            Export verified traces
          </Button>
        </>
      }
    >
      {!exports.query.data?.count && (
        <Text size="sm" c="dimmed">
          {verified ? "Verified traces are exported" : "Once traces are verified, you can export them"} in the
          format that they were imported in. You can also export training data or a table of every verdict. To
          publish the whole dataset, choose Release on the Traces page.
        </Text>
      )}
      <ExportList {...exports} />
    </Section>
  );
}
