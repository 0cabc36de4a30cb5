import { Checkbox, MultiSelect, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { ExportList, useExports } from "./ExportList";
import { useBatches } from "./fields";
import { PublicationFields, publication } from "./PublicationFields";

export function ReleaseDialog({ dataset }: { dataset: string }) {
  // Out here, so that the file is downloaded even if the dialog is closed while it is being made.
  const exports = useExports({ dataset, kind: "release" });
  return (
    <Dialog label="Release" title={`Release ${dataset}`} variant="default" wide>
      {() => <Release dataset={dataset} exports={exports} />}
    </Dialog>
  );
}

function Release({ dataset, exports }: { dataset: string; exports: ReturnType<typeof useExports> }) {
  const batches = useBatches().filter((one) => one.dataset === dataset && !one.practice && !one.runs);
  const [winners, setWinners] = useState<string[]>([]);
  const [started, setStarted] = useState(false);
  return (
    <Stack>
      {started ? (
        <Text size="sm" role="status">
          Your browser downloads the release as soon as it is ready.
        </Text>
      ) : (
        <Form
          action="Make the release"
          onSubmit={async (field) => {
            await exports.start({
              dataset,
              format: "release",
              version: field("version"),
              without_conflicts: !!field("without_conflicts"),
              prefer: winners.map(Number),
              ...publication(field),
            });
            setStarted(true);
          }}
        >
          <Text size="sm">
            A release is a ZIP of the whole dataset, ready to publish. Corrections are applied, rejected and
            excluded traces are left out, and unread ones stay as they are.
          </Text>
          <TextInput name="version" label="Version" defaultValue="2.0.0" maxLength={40} required />
          <PublicationFields dataset={dataset} />
          {batches.length > 1 && (
            <MultiSelect
              label="If batches disagree on a trace, these win"
              description="The first that has an outcome for it wins. With none, the export stops and names the trace."
              data={batches.map(({ id, name }) => ({ value: String(id), label: name }))}
              value={winners}
              onChange={setWinners}
              hidePickedOptions
            />
          )}
          <Checkbox
            name="without_conflicts"
            label="Leave out unread traces that conflict with a reader's findings"
          />
        </Form>
      )}
      <ExportList {...exports} />
    </Stack>
  );
}
