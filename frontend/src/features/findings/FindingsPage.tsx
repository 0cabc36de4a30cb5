import { Alert, NativeSelect, SimpleGrid, Text } from "@mantine/core";
import type { Schemas } from "../../api/client";
import { count, number, percent } from "../../domain/vocabulary";
import { DataTable, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded, QueryStatus } from "../../ui/Loaded";
import { StatTile } from "../../ui/StatTile";
import { useFilters } from "../../ui/useFilters";
import { Page, Section } from "../layout/Page";
import { useDatasets } from "../traces/datasets";
import { SentenceLink } from "../traces/SentenceLink";
import { FindingChart } from "./FindingChart";
import { useFindingSummary } from "./queries";

export function FindingsPage() {
  const filters = useFilters();
  const datasets = useDatasets();
  const all = datasets.data ?? [];
  const dataset =
    all.find(({ name }) => name === filters.get("dataset")) ??
    all.find(({ formats }) => formats.includes("cortex")) ??
    all[0];
  const summary = useFindingSummary(dataset?.id);
  return (
    <Page
      title="Findings"
      about="What a dataset's traces state, as rules read it from their text. Nothing here counts as a verdict."
      actions={
        dataset && (
          <NativeSelect
            aria-label="Dataset"
            maw={280}
            data={all.map(({ name }) => name)}
            value={dataset.name}
            onChange={({ target }) => filters.set("dataset", target.value)}
          />
        )
      }
    >
      <QueryStatus query={datasets} />
      {dataset ? (
        <Loaded query={summary}>{(found) => <Summary dataset={dataset.name} summary={found} />}</Loaded>
      ) : (
        datasets.data && (
          <EmptyState title="No traces yet" hint="Findings are read automatically when you import traces." />
        )
      )}
    </Page>
  );
}

function Summary({ dataset, summary }: { dataset: string; summary: Schemas["DatasetFindings"] }) {
  const { pending, traces, examinations, sentences, findings, not_understood: unread } = summary;
  const howToStart = (
    <>
      If no <TextLink path="/jobs">job</TextLink> is running them, check the dataset again on the{" "}
      <TextLink path={`/checks?${new URLSearchParams({ dataset })}`}>Checks</TextLink> page.
    </>
  );
  if (!traces)
    return pending ? (
      <EmptyState
        title="The summary is waiting for the rule checks"
        hint={<>It will appear here when they have run. {howToStart}</>}
      />
    ) : (
      <EmptyState
        title="No findings to summarise"
        hint={`Findings are read from CORTEX's chest CT traces, and ${dataset} has none.`}
      />
    );
  return (
    <>
      {pending && (
        <Alert color="yellow" role="status">
          These figures leave out the examinations that are waiting for the rule checks. {howToStart}
        </Alert>
      )}
      <SimpleGrid cols={3}>
        <StatTile value={count(traces, "trace")}>on {count(examinations, "examination")}</StatTile>
        <StatTile value={count(findings.length, "finding")}>said to be there by at least one trace</StatTile>
        <StatTile value={`${percent(unread / (sentences || 1))} not understood`}>
          {number(unread)} of {count(sentences, "sentence")} in the observations
        </StatTile>
      </SimpleGrid>
      {findings.length > 0 && <FindingChart key={dataset} dataset={dataset} findings={findings} />}
      {summary.commonest_not_understood.length > 0 && (
        <Section title="Commonest sentences that were not understood">
          <Text size="sm" c="dimmed">
            A finding that only such a sentence states is missing from the chart. The server's administrator
            can add words to the vocabulary.
          </Text>
          <DataTable
            rows={summary.commonest_not_understood.map((one) => ({ ...one, id: one.text }))}
            columns={{
              Sentence: ({ text }) => <span style={{ overflowWrap: "anywhere" }}>{text}</span>,
              Traces: ({ traces }) => number(traces),
              _example: ({ record, text }) => (
                <SentenceLink record={record} sentence={text}>
                  Open&nbsp;an&nbsp;example
                </SentenceLink>
              ),
            }}
          />
        </Section>
      )}
    </>
  );
}
