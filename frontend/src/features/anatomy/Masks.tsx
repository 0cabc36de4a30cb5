/** Adding masks, and the ones that a scan has. */

import { Button, Code, Group, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, byId, call } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { type Fields, Form } from "../../ui/Form";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { JobInDialog } from "../jobs/JobProgress";

export function AddMasksDialog({ scan }: { scan?: string }) {
  return (
    <Dialog label="Add masks" variant={scan ? "subtle" : "default"} size={scan && "compact-sm"} wide>
      {(close) => <AddMasks scan={scan} close={close} />}
    </Dialog>
  );
}

function AddMasks({ scan, close }: { scan?: string; close(): void }) {
  const [job, setJob] = useState<number>();
  const add = async (field: Fields): Promise<void> => {
    const body = { path: field("path"), scan: scan ?? field("scan") };
    setJob((await call(() => api.POST("/api/v1/masks/add/", { body }))).id);
  };
  if (job) return <JobInDialog id={job} close={close} />;
  return (
    <Form action="Add" onSubmit={add}>
      <TextInput
        name="path"
        label="File or folder on the server"
        description="TotalSegmentator's output: one labelled NIfTI file, or a folder with a file for each structure. Readers can then go to the anatomy that a text names."
        required
        autoFocus
        data-autofocus
      />
      {!scan && (
        <TextInput
          name="scan"
          label="Scan"
          description="Its name. Leave this empty if each mask is named for its scan."
        />
      )}
    </Form>
  );
}

export function ScanMasks({ name, view }: { name: string; view: ViewerStore }) {
  const { data, refetch } = useQuery({
    queryKey: ["masks", name],
    queryFn: () => call(() => api.GET("/api/v1/masks/", { params: { query: { scan: name } } })),
    refetchInterval: 3000,
  });
  const remove = useMutation({
    mutationFn: (id: number) => call(() => api.DELETE("/api/v1/masks/{id}/", byId(id))),
    onSuccess: () => refetch(),
  });
  const [shown, setShown] = useState<string>();
  const ids = data && String(data.results.map(({ id }) => id));
  useEffect(() => {
    const { scan, state } = view;
    if (scan && shown !== undefined && ids !== shown) {
      state.volume?.regions.release();
      void state.volume?.regions.load(scan.content);
    }
    setShown(ids);
  }, [view, ids, shown]);
  return (
    <section aria-label="Masks">
      <Group justify="space-between">
        <Text fw={600}>Masks</Text>
        <AddMasksDialog scan={name} />
      </Group>
      {data?.count === 0 && (
        <Text size="sm" c="dimmed">
          It has none. Its lungs and trachea are computed from the scan where that is possible.
        </Text>
      )}
      {data?.results.map(({ id, path, cause }) => (
        <div key={id}>
          <Group justify="space-between" wrap="nowrap">
            <Code style={{ overflowWrap: "anywhere" }}>{path}</Code>
            <Button variant="subtle" size="compact-sm" flex="none" onClick={() => remove.mutate(id)}>
              Stop using it
            </Button>
          </Group>
          {cause && (
            <Text size="sm" c="yellow.5">
              It is not used. {cause}
            </Text>
          )}
        </div>
      ))}
    </section>
  );
}
