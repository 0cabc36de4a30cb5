import { Alert, Checkbox, MultiSelect, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { count } from "../../domain/vocabulary";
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
  const inState = (state: "verified" | "rejected" | "disputed"): number =>
    batches.reduce((sum, { progress }) => sum + (progress.states[state] ?? 0), 0);
  return (
    <Stack>
      <ExportList {...exports} />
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
            A release is a ZIP of the whole dataset, with its card and a list of changes. Corrections are
            applied, rejected and excluded traces are left out, and unread ones stay as they are.
          </Text>
          {batches.length > 0 && !inState("verified") && !inState("rejected") && (
            <Alert color="yellow">No trace of {dataset} has been verified or rejected yet.</Alert>
          )}
          {inState("disputed") > 0 && (
            <Alert color="yellow">
              Its batches have {count(inState("disputed"), "open dispute")}. A disputed trace is released
              unchanged, as unread.
            </Alert>
          )}
          <TextInput
            name="version"
            label="Version"
            defaultValue="2.0.0"
            pattern="[A-Za-z0-9][A-Za-z0-9.+\-]*"
            title="Letters, digits, dots and hyphens, as in 2.0.0"
            maxLength={40}
            required
          />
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
    </Stack>
  );
}
