import { Button, Checkbox, Code, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../../api/client";
import { count } from "../../domain/vocabulary";
import { TextLink } from "../../ui/DataTable";
import { download } from "../../ui/download";
import { Loaded } from "../../ui/Loaded";

const FILE = "needed-scans.txt";

export function NeededScans({ batch }: { batch: number }) {
  const [masks, setMasks] = useState(false);
  const query = useQuery({
    placeholderData: keepPreviousData,
    queryKey: ["needed", batch, masks],
    queryFn: () =>
      call(() =>
        api.GET("/api/v1/batches/{id}/needed-scans/", { params: { path: { id: batch }, query: { masks } } }),
      ),
  });
  return (
    <Loaded query={query}>
      {({ files, others }) => (
        <Stack>
          {files.length > 0 && (
            <>
              <Text size="sm">
                This batch needs {count(files.length, "file")} from CT-RATE. Accept the dataset's terms on
                Hugging Face, save this list on the server, and run:
              </Text>
              <Code
                block
              >{`xargs -r -n 1 -P 4 hf download ibrahimhamamci/CT-RATE \\\n  --repo-type dataset --local-dir CT-RATE < ${FILE}\ncortex-review add_scans CT-RATE`}</Code>
              <Checkbox
                label="List the scans' anatomy masks too"
                checked={masks}
                onChange={({ target }) => setMasks(target.checked)}
              />
              <Button
                onClick={() => download(URL.createObjectURL(new Blob([`${files.join("\n")}\n`])), FILE)}
              >
                Download the list
              </Button>
            </>
          )}
          {others.length > 0 && (
            <Text size="sm" lineClamp={6}>
              This batch needs {count(others.length, "scan")} that CT-RATE does not have: {others.join(", ")}.
            </Text>
          )}
          <Text size="sm" c="dimmed">
            The <TextLink path="/scans">Scans</TextLink> page says why each scan cannot be shown. The traces
            of an excluded scan wait until it is included again.
          </Text>
        </Stack>
      )}
    </Loaded>
  );
}
