import { Autocomplete, Button, FileButton, Group, Paper, Progress, Text } from "@mantine/core";
import { downloadZip } from "client-zip";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { upload } from "../../api/upload";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { JobInDialog } from "../jobs/JobProgress";
import { useDatasets } from "./datasets";
import { folderFault, hasPictures, pathIn, recordsIn } from "./releaseFolder";

/** Pictures are found by their paths, which only an archive keeps. */
async function zipped(folder: File[]): Promise<File> {
  const wanted = folder.filter(({ webkitRelativePath: path }) => !path.includes("/."));
  const packed = downloadZip(wanted.map((input) => ({ name: input.webkitRelativePath, input })));
  return new File([await packed.blob()], "release.zip");
}

async function companionsIn(folder: File[]): Promise<Record<string, string>> {
  const named = folder.map((file) => [pathIn(file), file] as const);
  const wanted = named.filter(([path]) =>
    /^(?:README\.md|LICEN[CS]E[.\w]*|prompts\/.*\.(?:md|txt))$/i.test(path),
  );
  return Object.fromEntries(await Promise.all(wanted.map(async ([path, file]) => [path, await file.text()])));
}

export function ImportDialog({ variant, onImport }: { variant?: string; onImport?(dataset: string): void }) {
  return (
    <Dialog label="Import traces" variant={variant} wide>
      {(close) => <Import close={close} onImport={onImport} />}
    </Dialog>
  );
}

function Import({ close, onImport }: { close(): void; onImport?(dataset: string): void }) {
  const { data: datasets = [] } = useDatasets();
  const [{ files, folder }, setChosen] = useState<{ files?: File[]; folder: File[] }>({ folder: [] });
  const setFiles = (files: File[]): void => setChosen({ files, folder: [] });
  const [uploaded, setUploaded] = useState(0);
  const [job, setJob] = useState<number>();
  if (job) return <JobInDialog id={job} close={close} />;
  const fault = folderFault(folder);
  const chosen = hasPictures(folder)
    ? `${folder[0]?.webkitRelativePath.split("/")[0]}, with its pictures`
    : files?.map(({ name }) => name).join(", ");
  const hint =
    "Drop a release's record files here, or a ZIP of it. The format (CORTEX, MedRCube or DDx-TRACE) is detected automatically.";
  return (
    <Form
      action="Import"
      disabled={!chosen || !!fault}
      onSubmit={async (field) => {
        const dataset = field("dataset").trim();
        const sent = upload<Schemas["Job"]>(
          "/api/v1/imports/",
          {
            dataset,
            files: hasPictures(folder) ? await zipped(folder) : files,
            companions: await companionsIn(folder),
          },
          setUploaded,
        );
        setJob((await sent.finally(() => setUploaded(0))).id);
        onImport?.(dataset);
      }}
    >
      <Paper
        withBorder
        p="xl"
        ta="center"
        style={{ borderStyle: "dashed" }}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          setFiles([...event.dataTransfer.files]);
        }}
      >
        <Text c={fault ? "yellow" : chosen ? undefined : "dimmed"}>{fault ?? (chosen || hint)}</Text>
        <Group justify="center" mt="md">
          <FileButton multiple onChange={setFiles} inputProps={{ "aria-label": "Files" }}>
            {(props) => (
              <Button {...props} variant="default">
                Choose files
              </Button>
            )}
          </FileButton>
          <FileButton
            multiple
            onChange={(all) => setChosen({ files: recordsIn(all), folder: all })}
            inputProps={{ "aria-label": "Folder", ...{ webkitdirectory: "" } }}
          >
            {(props) => (
              <Button {...props} variant="default">
                Choose a release folder
              </Button>
            )}
          </FileButton>
        </Group>
      </Paper>
      <Autocomplete
        name="dataset"
        label="Dataset"
        description="Enter a new name, or choose an existing dataset. Importing the same records again adds nothing."
        data={datasets.map(({ name }) => name)}
        defaultValue={datasets.length ? "" : "cortex"}
        maxLength={100}
        required
      />
      {uploaded > 0 && <Progress aria-label="Uploaded" value={100 * uploaded} animated />}
    </Form>
  );
}
