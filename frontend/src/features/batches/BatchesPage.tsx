import { Button, Group, Paper, Stack, Text, ThemeIcon } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, call } from "../../api/client";
import { count, day, number } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { Loaded } from "../../ui/Loaded";
import { Status } from "../../ui/Status";
import { useFilters } from "../../ui/useFilters";
import { usePeople } from "../accounts/PeoplePage";
import { Page } from "../layout/Page";
import { AddScansDialog } from "../scans/AddScansDialog";
import { useScanSummary } from "../scans/scanDetails";
import { useDatasets } from "../traces/datasets";
import { ImportDialog } from "../traces/ImportDialog";
import { NewBatchButton } from "./NewBatchPage";
import { OutcomeBar, toDecide } from "./OutcomeBar";

export function BatchesPage() {
  const { page, turn } = useFilters();
  const batches = useQuery({
    queryKey: ["batches", page],
    queryFn: () => call(() => api.GET("/api/v1/batches/", { params: { query: { page } } })),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });
  return (
    <Page title="Batches" actions={!!batches.data?.count && <NewBatchButton />}>
      <Loaded query={batches}>
        {({ count, results }) =>
          count ? (
            <>
              <DataTable
                rows={results}
                columns={{
                  Name: ({ id, name, state }) => (
                    <Group gap="xs">
                      <TextLink path={`/batches/${id}`}>{name}</TextLink>
                      {state !== "open" && <Status is={state} />}
                    </Group>
                  ),
                  Reviewers: ({ reviewers }) => <ClippedText>{reviewers.join(", ")}</ClippedText>,
                  Progress: ({ progress, practice }) =>
                    practice ? <span className="dim">Practice</span> : <OutcomeBar progress={progress} />,
                  Decided: ({ progress, practice }) =>
                    !practice &&
                    `${number(toDecide(progress) - progress.states.pending)} of ${number(toDecide(progress))}`,
                  Verified: ({ progress, practice }) => !practice && number(progress.states.verified),
                  Due: ({ due }) => due && day(due),
                  "Needs attention": ({ progress: { states, skipped, waiting_for_scan } }) => (
                    <Text inherit c="yellow.5">
                      {[
                        states.disputed && `${number(states.disputed)} disputed`,
                        skipped && `${number(skipped)} skipped`,
                        waiting_for_scan && `${number(waiting_for_scan)} without a scan`,
                      ]
                        .filter(Boolean)
                        .join(", ")}
                    </Text>
                  ),
                }}
              />
              {count > results.length && <Pager total={count} noun="batch" page={page} onChange={turn} />}
            </>
          ) : (
            <FirstSteps />
          )
        }
      </Loaded>
    </Page>
  );
}

function FirstSteps() {
  const records = (useDatasets().data ?? []).reduce((sum, dataset) => sum + dataset.records, 0);
  const { found = 0, preparing = 0, ready = 0 } = useScanSummary().data?.statuses ?? {};
  const reviewers = (usePeople().data ?? []).filter(
    (person) => person.is_active && person.role !== "admin",
  ).length;
  const steps = [
    [
      "Import the traces",
      "A CORTEX release folder, or its JSON files.",
      records,
      "trace",
      <ImportDialog key="1" variant="default" />,
    ],
    [
      "Add their scans",
      "A folder of NIfTI files or DICOM series.",
      found + preparing + ready,
      "scan",
      <AddScansDialog key="2" variant="default" />,
    ],
    [
      "Invite the radiologists",
      "Each gets a link that sets their password.",
      reviewers,
      "reviewer",
      <Button key="3" component={Link} to="/people" variant="default">
        Add people
      </Button>,
    ],
    [
      "Assign a batch",
      "Choose traces, and who reads them.",
      0,
      "",
      <NewBatchButton key="4" disabled={!records} />,
    ],
  ] as const;
  return (
    <Paper withBorder p="xl" bg="var(--card)" maw={720}>
      <Stack gap="lg">
        <Text c="dimmed">There are no batches yet. Follow these four steps to set up the first one.</Text>
        {steps.map(([title, hint, done, noun, action], at) => (
          <Group key={title} wrap="nowrap">
            <ThemeIcon radius="xl" variant="light" color={done ? "green" : "gray"}>
              {done ? "✓" : at + 1}
            </ThemeIcon>
            <div className="spacer">
              <Text fw={600}>{title}</Text>
              <Text size="sm" c="dimmed">
                {done ? `${count(done, noun)} so far.` : hint}
              </Text>
            </div>
            <Stack w={150}>{action}</Stack>
          </Group>
        ))}
      </Stack>
    </Paper>
  );
}
