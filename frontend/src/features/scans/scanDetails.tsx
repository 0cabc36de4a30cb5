/** What the list, the contact sheet and a scan's own page all say about a scan. */

import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, byId, call, type Schemas } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { ExcludeButton } from "../../ui/ExcludeButton";
import { Form } from "../../ui/Form";

export type Scan = Schemas["ManagedScan"];

export const useScanSummary = () =>
  useQuery({
    queryKey: ["scan summary"],
    queryFn: () => call(() => api.GET("/api/v1/scans/summary/")),
    refetchInterval: 3000,
  });

export function ScanNotes({ scan }: { scan: Scan }) {
  const usual = {
    missing: "No file of this name has been added.",
    found: "It is prepared when it is needed.",
  };
  const said = scan.cause || usual[scan.status as keyof typeof usual];
  return (
    <div style={{ overflowWrap: "anywhere" }}>
      {said && (
        <Text size="sm" c={scan.status === "failed" ? "red.4" : "dimmed"}>
          {said}
        </Text>
      )}
      {scan.warnings.map((warning) => (
        <Text key={warning} size="sm" c="yellow.5">
          {warning}
        </Text>
      ))}
    </div>
  );
}

export function ScanActions({ scan }: { scan: Scan }) {
  return (
    <Group gap={4} justify="end" wrap="nowrap" w="max-content" ml="auto">
      {scan.status === "needs_metadata" && (
        <Dialog
          label="Trust header"
          title={`Trust the header of ${scan.name}?`}
          variant="subtle"
          size="compact-sm"
        >
          {(close) => (
            <Form
              action="Trust it"
              onSubmit={() => call(() => api.POST("/api/v1/scans/{id}/trust/", byId(scan.id))).then(close)}
            >
              <Text size="sm">
                If the header is wrong, the scan may be mirrored or its values false. The headers of CT-RATE's
                first release are wrong, so add those scans again with their metadata instead. Readers are
                told what was assumed.
              </Text>
            </Form>
          )}
        </Dialog>
      )}
      <ExcludeButton
        name={scan.name}
        excluded={scan.status === "excluded"}
        effect="Readers are no longer given this scan or its traces."
        exclude={(reason) =>
          call(() => api.POST("/api/v1/scans/{id}/exclude/", { ...byId(scan.id), body: { reason } }))
        }
      />
    </Group>
  );
}
