import { Button, Code, NativeSelect, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import { CHECKS, codesOf, count, number, percent, when } from "../../domain/vocabulary";
import { ClippedText, DataTable, TextLink } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded, QueryStatus } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { NewBatchButton } from "../batches/NewBatchPage";
import { Page, Section } from "../layout/Page";
import { useDatasets } from "../traces/datasets";
import { GenerateForm, ScoreFileForm, ScoreForm } from "./forms";
import { labelOf, scoringOf, useRubrics } from "./queries";
import { ReleaseRubric, RubricForm } from "./RubricForm";
import "../batches/statistics.css";

interface Props {
  dataset: string;
  summary: Schemas["Scoring"];
}

const tracesWith = (dataset: string, flag: string, judge?: number): string =>
  `/traces?${new URLSearchParams({ dataset, flag, ...(judge && { judge: String(judge) }) })}`;

export function ScoringPage() {
  const filters = useFilters();
  const datasets = useDatasets();
  const names = datasets.data?.map(({ name }) => name) ?? [];
  const dataset = names.find((name) => name === filters.get("dataset")) ?? names[0] ?? "";
  const summary = useQuery({ ...scoringOf(dataset), refetchInterval: 5000 });
  const actions = (
    <>
      {names.length > 1 && (
        <NativeSelect
          aria-label="Dataset"
          data={names}
          value={dataset}
          onChange={({ target }) => filters.set("dataset", target.value)}
        />
      )}
      <Dialog label="Generate traces" variant="default" wide>
        {(close) => <GenerateForm release={summary.data?.generation_prompts ?? {}} close={close} />}
      </Dialog>
    </>
  );
  return (
    <Page
      title="Checks"
      about="Rules and models point readers to likely errors. Nothing here counts as a verdict."
      actions={actions}
    >
      <QueryStatus query={datasets} />
      {datasets.data && !dataset ? (
        <EmptyState title="No traces yet" hint="The rule checks run automatically when you import traces." />
      ) : (
        <Loaded query={summary}>
          {(found) => (
            <>
              {found.checkable > 0 ? (
                <Rules key={dataset} dataset={dataset} summary={found} />
              ) : (
                <EmptyState
                  title="Nothing to check here"
                  hint={`The rule checks and the built-in rubric are for CORTEX's chest CT traces, and ${dataset} has none.`}
                />
              )}
              <Judges dataset={dataset} summary={found} />
              <Rubrics dataset={dataset} />
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}

function Rules({ dataset, summary: { checkable, checked, flagged, by_check, judges } }: Props) {
  const check = useMutation({
    mutationFn: () => call(() => api.POST("/api/v1/scoring/check/", { body: { dataset } })),
  });
  const found = codesOf(CHECKS)
    .filter((code) => by_check[code])
    .sort((one, other) => (by_check[other] ?? 0) - (by_check[one] ?? 0));
  const most = Math.max(...Object.values(by_check));
  return (
    <Section
      title="Rule checks"
      actions={
        <>
          <Button
            variant="default"
            onClick={() => check.mutate()}
            disabled={check.isSuccess && checked < checkable}
          >
            {checked ? "Check again" : "Check now"}
          </Button>
          <NewBatchButton
            label="Review the likeliest errors"
            filter={{ dataset }}
            risk
            disabled={!flagged && !judges.length}
          />
        </>
      }
    >
      <Text>
        <TextLink path={tracesWith(dataset, "any")}>
          {number(flagged)} of {count(checked, "checked trace")}
        </TextLink>{" "}
        {flagged === 1 ? "is" : "are"} flagged.{" "}
        {checked < checkable && `Still to be checked: ${count(checkable - checked, "trace")}. `}
        <span className="dim">
          A trace with no flag can still be wrong, because the rules cannot see the scan.
        </span>
      </Text>
      {found.map((code) => (
        <div key={code} className="bar-row wide" style={{ maxWidth: 720 }}>
          <span>{CHECKS[code]}</span>
          <div>
            <Link
              to={tracesWith(dataset, code)}
              aria-label={`${CHECKS[code]}: ${by_check[code]}`}
              style={{ flexGrow: (by_check[code] ?? 0) / most }}
            >
              {number(by_check[code] ?? 0)}
            </Link>
          </div>
        </div>
      ))}
    </Section>
  );
}

function Judges({ dataset, summary: { judges, endpoint } }: Props) {
  const unsuited = useRubrics(dataset).length === 0;
  const remove = useMutation({
    mutationFn: (id: number) => call(() => api.DELETE("/api/v1/judges/{id}/", byId(id))),
  });
  const link = (judge: number, flag: string, traces: number, text = number(traces)) =>
    traces ? <TextLink path={tracesWith(dataset, flag, judge)}>{text}</TextLink> : text;
  if (unsuited && !judges.length) return null;
  return (
    <Section
      title="Rubric scores"
      actions={
        <>
          <Dialog label="Import scores" variant="default" disabled={unsuited} wide>
            {() => <ScoreFileForm dataset={dataset} />}
          </Dialog>
          <Dialog label="Score with the model" variant="default" disabled={!endpoint || unsuited} wide>
            {(close) => <ScoreForm dataset={dataset} close={close} />}
          </Dialog>
        </>
      }
    >
      {judges.length > 0 && (
        <DataTable
          rows={judges}
          columns={{
            Model: ({ model }) => <ClippedText>{model}</ClippedText>,
            Rubric: ({ rubric }) => rubric,
            Scored: ({ id, scored }) => link(id, "scored", scored),
            Pass: ({ id, scored, passed }) =>
              scored ? link(id, "passing", passed, `${number(passed)} (${percent(passed / scored)})`) : "–",
            Fail: ({ id, scored, passed }) => link(id, "low_score", scored - passed),
            "No readable reply": ({ id, failed }) => link(id, "unscorable", failed),
            _remove: ({ id, removable }) =>
              removable && (
                <Button variant="subtle" color="gray" size="compact-sm" onClick={() => remove.mutate(id)}>
                  Remove
                </Button>
              ),
          }}
        />
      )}
      <Text size="sm" c="dimmed">
        {endpoint ? (
          `The model is at ${endpoint}. It is sent text only, and you see a preview first.`
        ) : (
          <>
            No model is set up, so nothing leaves this server. The server's administrator can set one with{" "}
            <Code>CORTEX_REVIEW_MODEL_URL</Code>.
          </>
        )}
        {judges.length > 1 &&
          " The model in the first row has scored the most traces, counting their earlier versions. Its scores are used to order batches and adjust estimates."}
      </Text>
    </Section>
  );
}

function Rubrics({ dataset }: { dataset: string }) {
  const rubrics = useRubrics(dataset);
  if (!rubrics.length) return null;
  return (
    <Section
      title="Rubrics"
      actions={
        <>
          {rubrics[0] && (
            <Dialog label="Add a rubric" variant="default" wide>
              {(close) => rubrics[0] && <RubricForm name="" initial={rubrics[0].content} close={close} />}
            </Dialog>
          )}
          <Dialog label="Load the release's prompts" variant="default" wide>
            {(close) => <ReleaseRubric dataset={dataset} close={close} />}
          </Dialog>
        </>
      }
    >
      <DataTable
        rows={rubrics}
        columns={{
          Rubric: labelOf,
          Criteria: ({ content }) => (
            <ClippedText>
              {content.criteria.map(({ key, threshold }) => `${key} ≥ ${threshold}`).join(", ")}
            </ClippedText>
          ),
          Scale: ({ content }) => `${content.low} to ${content.high}`,
          Added: (rubric) => when(rubric.created_at),
          _open: ({ name, content }) => (
            <Dialog label="Open" title={`A new version of ${name}`} variant="subtle" size="compact-sm" wide>
              {(close) => <RubricForm name={name} initial={content} close={close} />}
            </Dialog>
          ),
        }}
      />
    </Section>
  );
}
