import { Code, Group, List, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { api, byId, call } from "../../api/client";
import { count } from "../../domain/vocabulary";
import { TextLink } from "../../ui/DataTable";
import { Status } from "../../ui/Status";
import { ScanMasks } from "../anatomy/Masks";
import { ScanFindings } from "../findings/ScanFindings";
import { ScanActions, ScanNotes } from "./scanDetails";
import { ViewerPage } from "./ViewerPage";

export function ScanPage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["scan", id],
    queryFn: () => call(() => api.GET("/api/v1/scans/{id}/", byId(id))),
    refetchInterval: 2000,
  });
  return (
    <ViewerPage
      query={query}
      scanOf={(scan) => (scan.status === "missing" ? null : scan)}
      titleOf={({ name }) => name}
    >
      {(scan, view) => (
        <Stack px={6} gap="xs">
          <Group>
            <Status is={scan.status} />
            <TextLink path={`/traces?${new URLSearchParams({ scan: scan.name })}`}>
              {count(scan.traces, "trace")}
            </TextLink>
            <ScanActions scan={scan} />
          </Group>
          <ScanNotes scan={scan} />
          <ScanFindings key={id} id={id} />
          {scan.path && <ScanMasks key={scan.name} name={scan.name} view={view} />}
          {scan.path && (
            <div>
              <Text fw={600}>Source</Text>
              <Code>{scan.path}</Code>
            </div>
          )}
          {scan.decisions.length > 0 && (
            <div>
              <Text fw={600}>How the file was interpreted</Text>
              <List size="sm">
                {scan.decisions.map((decision) => (
                  <List.Item key={decision}>{decision}</List.Item>
                ))}
              </List>
            </div>
          )}
        </Stack>
      )}
    </ViewerPage>
  );
}
