import { Alert, Checkbox, Code, Fieldset, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, call } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { type Fields, Form } from "../../ui/Form";
import { JobInDialog } from "../jobs/JobProgress";
import { useScanSummary } from "./scanDetails";

export function AddScansDialog({ variant }: { variant?: string }) {
  return (
    <Dialog label="Add scans" variant={variant} wide>
      {(close) => <AddScans close={close} />}
    </Dialog>
  );
}

function AddScans({ close }: { close(): void }) {
  const roots = useScanSummary().data?.roots;
  const [job, setJob] = useState<number>();
  const add = async (field: Fields): Promise<void> => {
    const paths = {
      path: field("path"),
      metadata: field("metadata"),
      reports: field("reports"),
      non_chest: field("non_chest"),
    };
    const body = { ...paths, trust_header: !!field("trust_header"), replace: !!field("replace") };
    setJob((await call(() => api.POST("/api/v1/scans/add/", { body }))).id);
  };
  if (job) return <JobInDialog id={job} close={close} />;
  if (roots?.length === 0) {
    return (
      <Alert color="yellow" title="No server folder has been allowed for adding scans here">
        Set <Code>CORTEX_REVIEW_SCAN_ROOTS</Code> on the server, or run{" "}
        <Code>cortex-review add_scans PATH</Code> there.
      </Alert>
    );
  }
  const where = roots?.includes("/") ? "" : ` Allowed: ${roots?.join(", ") ?? ""}`;
  return (
    <Form action="Add" onSubmit={add}>
      <TextInput
        name="path"
        label="Folder or file on the server"
        description={`NIfTI files, DICOM series and ZIPs of DICOM are found in subfolders too. The files are not moved.${where}`}
        placeholder="/data/ct-rate/dataset/valid_fixed"
        required
        autoFocus
        data-autofocus
      />
      <Fieldset legend="CT-RATE's own files, if you have them on the server" bg="none">
        <Stack gap="xs">
          <TextInput name="metadata" label="Metadata" placeholder="…/validation_metadata.csv" />
          <TextInput name="reports" label="Reports" placeholder="…/validation_reports.csv" />
          <TextInput
            name="non_chest"
            label="List of non-chest scans to exclude"
            placeholder="…/no_chest_valid.txt"
          />
        </Stack>
      </Fieldset>
      <Checkbox
        name="trust_header"
        label="Trust headers whose spacing or values are in doubt"
        description="For scans resampled to 1 mm, or whose values are not HU. A wrong header can mirror the patient."
      />
      <Checkbox name="replace" label="Replace existing scans of the same name" />
    </Form>
  );
}
