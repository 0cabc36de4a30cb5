/** Work for a model, which is always previewed first, and scores made elsewhere. */

import {
  Alert,
  Checkbox,
  Code,
  FileInput,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { type ReactNode, useState } from "react";
import { api, call, type Schemas } from "../../api/client";
import { upload } from "../../api/upload";
import { count, number } from "../../domain/vocabulary";
import { type Fields, Form } from "../../ui/Form";
import { NumberField } from "../../ui/NumberField";
import { JobInDialog, SetAside } from "../jobs/JobProgress";
import { labelOf, useRubrics } from "./queries";
import { GIVEN_FIELDS, Prompts } from "./RubricForm";

const WHOLE = { whole: true, min: 1 };

function RubricChoice({ dataset }: { dataset?: string }) {
  return <NativeSelect name="rubric" label="Rubric" data={useRubrics(dataset).map(labelOf)} />;
}

interface Asked {
  rubric: string;
  model: string;
  limit: number | null;
  token_limit: number | null;
}

interface Props {
  start(asked: Asked, field: Fields): Promise<Schemas["Started"]>;
  close(): void;
  noun: string;
  dataset?: string;
  children?: ReactNode;
}

function ModelForm({ start, close, noun, dataset, children }: Props) {
  const [previewed, setPreviewed] = useState<{
    preview: Schemas["Spend"];
    send(tokens: number): Promise<Schemas["Started"]>;
  }>();
  const [job, setJob] = useState<number>();
  if (job) return <JobInDialog id={job} close={close} />;
  if (!previewed) {
    const preview = async (field: Fields): Promise<void> => {
      const asked = { rubric: field("rubric"), model: field("model"), limit: Number(field("limit")) || null };
      const send = (token_limit: number | null) => start({ ...asked, token_limit }, field);
      setPreviewed({ preview: (await send(null)).preview, send });
    };
    return (
      <Form key="ask" action="Preview" onSubmit={preview}>
        {children}
        <SimpleGrid cols={3} spacing="xs">
          <RubricChoice dataset={dataset} />
          <TextInput name="model" label="Model" placeholder="The server's default" maxLength={200} />
          <NumberField name="limit" label={`Only this many ${noun}`} placeholder="All" {...WHOLE} />
        </SimpleGrid>
      </Form>
    );
  }
  const { preview, send } = previewed;
  if (!preview.prompts)
    return (
      <Alert>
        {["This model has no traces left to score with this rubric.", ...preview.notes].join(" ")}
      </Alert>
    );
  return (
    <Form
      key="send"
      action={`Send to ${preview.endpoint}`}
      onSubmit={async (field) => setJob((await send(Number(field("tokens")))).job?.id)}
    >
      <Text>
        This will send {count(preview.prompts, "prompt")} to {preview.model} and use about{" "}
        {count(preview.tokens, "token")}, including the replies. Nothing has been sent yet. The first prompt
        is:
      </Text>
      <Code block mah={260} tabIndex={0} style={{ whiteSpace: "pre-wrap" }}>
        {preview.example}
      </Code>
      {preview.notes.length > 0 && <Alert color="yellow">{preview.notes.join(" ")}</Alert>}
      <NumberField
        name="tokens"
        label="Stop at this many tokens"
        defaultValue={preview.token_limit}
        {...WHOLE}
        required
      />
    </Form>
  );
}

export function ScoreForm({ dataset, close }: { dataset: string; close(): void }) {
  const start = (asked: Asked) =>
    call(() =>
      api.POST("/api/v1/scoring/score/", { body: { ...asked, concurrency: null, filter: { dataset } } }),
    );
  return <ModelForm start={start} close={close} noun="traces" dataset={dataset} />;
}

export function GenerateForm({ release, close }: { release: Record<string, string>; close(): void }) {
  const [files, setFiles] = useState<{ file?: File | null; reports?: File | null }>({});
  const [wording, setWording] = useState<{ prompts: typeof release; placeholders: Record<string, string> }>();
  const start = async (asked: Asked, field: Fields): Promise<Schemas["Started"]> => {
    if (!files.file) throw new Error("Choose the file of questions and answers.");
    return upload("/api/v1/scoring/generate/", {
      ...asked,
      ...files,
      ...wording,
      dataset: field("dataset"),
      candidates: field("candidates"),
    });
  };
  return (
    <ModelForm start={start} close={close} noun="questions">
      <Text size="sm" c="dimmed">
        The model writes a trace for each of CT-RATE's questions, from its answer and its report. Each
        candidate is checked and scored, and the best is kept.
      </Text>
      <SimpleGrid cols={2} spacing="xs">
        <FileInput
          label="Questions and answers"
          placeholder="A JSON file"
          onChange={(file) => setFiles({ ...files, file })}
          withAsterisk
        />
        <FileInput
          label="Reports"
          placeholder="A CSV, unless added with the scans"
          onChange={(reports) => setFiles({ ...files, reports })}
          clearable
        />
        <TextInput name="dataset" label="Dataset to add them to" maxLength={100} required />
        <NumberField
          name="candidates"
          label="Candidates per question"
          defaultValue={2}
          max={10}
          {...WHOLE}
          required
          withAsterisk={false}
        />
      </SimpleGrid>
      {Object.keys(release).length > 0 && (
        <Checkbox
          label="Use the release's generation prompts instead of the built-in ones"
          onChange={({ target }) =>
            setWording(target.checked ? { prompts: release, placeholders: {} } : undefined)
          }
        />
      )}
      {wording && (
        <Prompts
          {...wording}
          fields={GIVEN_FIELDS}
          onChange={(changed) => setWording({ ...wording, ...changed })}
        />
      )}
    </ModelForm>
  );
}

export function ScoreFileForm({ dataset }: { dataset: string }) {
  const [file, setFile] = useState<File | null>(null);
  const [result, setResult] = useState<Schemas["ImportedScores"]>();
  if (result) {
    return (
      <Stack gap="xs">
        <Alert color="green">{number(result.imported)} imported.</Alert>
        <SetAside rows={result.set_aside} result={result} />
      </Stack>
    );
  }
  const send = async (field: Fields): Promise<void> =>
    setResult(
      await upload<Schemas["ImportedScores"]>("/api/v1/scoring/import/", {
        dataset,
        file,
        rubric: field("rubric"),
        model: field("model"),
      }),
    );
  return (
    <Form action="Import" disabled={!file} onSubmit={send}>
      <FileInput
        label="Scores"
        description="CSV or JSON, with an id and a column for each of the rubric's criteria."
        placeholder="Choose a file"
        onChange={setFile}
      />
      <SimpleGrid cols={2} spacing="xs">
        <RubricChoice dataset={dataset} />
        <TextInput name="model" label="Model that gave the scores" maxLength={100} required />
      </SimpleGrid>
    </Form>
  );
}
