import { Alert, Button, Group, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import { count } from "../../domain/vocabulary";
import { TextLink } from "../../ui/DataTable";
import { DeleteDialog } from "../../ui/DeleteDialog";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { RenameDialog } from "../../ui/RenameDialog";
import { Page } from "../layout/Page";
import { AutomatedAgreement } from "./AutomatedAgreement";
import { CoverageFigures } from "./CoverageFigures";
import { Exports } from "./Exports";
import { FindingsFigures } from "./FindingsFigures";
import { Reviewers } from "./fields";
import { Items } from "./Items";
import { NeededScans } from "./NeededScans";
import { OutcomeBar } from "./OutcomeBar";
import { OptionFields, OptionSummary, optionsOf } from "./options";
import { Pace } from "./Pace";
import { Readers } from "./Readers";
import { SoundnessEstimate } from "./SoundnessEstimate";
import { Statistics } from "./Statistics";
import { TraceCountLink } from "./TraceCountLink";

type Batch = Schemas["BatchDetail"];

export function BatchPage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["batch", id],
    queryFn: () => call(() => api.GET("/api/v1/batches/{id}/", byId(id))),
    refetchInterval: 3000,
  });
  return (
    <Page
      title={query.data?.name ?? "Batch"}
      about={query.data?.design.join(" ")}
      actions={query.data && <Controls batch={query.data} />}
    >
      <Loaded query={query}>
        {(batch) => (
          <>
            <OptionSummary batch={batch} />
            <Notices batch={batch} />
            {!batch.practice && <OutcomeBar progress={batch.progress} labelled />}
            <Pace batch={batch} />
            <Readers batch={batch} />
            {batch.read !== "traces" && <FindingsFigures batch={batch} />}
            {batch.pace.done > 0 && (
              <>
                {batch.runs ? (
                  <Text size="sm">
                    The figures below are for all the outputs together.{" "}
                    <TextLink path={`/runs?${new URLSearchParams({ dataset: batch.dataset })}`}>
                      See each model's results.
                    </TextLink>
                  </Text>
                ) : (
                  !batch.practice && <SoundnessEstimate batch={batch} />
                )}
                <Statistics batch={batch} />
                <AutomatedAgreement batch={batch} />
              </>
            )}
            <CoverageFigures batch={batch} />
            <Exports batch={batch} />
            <Items batch={batch} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Controls({ batch }: { batch: Batch }) {
  const navigate = useNavigate();
  const change = (body: Schemas["PatchedBatchChangeRequest"]) =>
    call(() => api.PATCH("/api/v1/batches/{id}/", { ...byId(batch.id), body }));
  const toggle = useMutation({
    mutationFn: () => change({ state: batch.state === "open" ? "paused" : "open" }),
  });
  return (
    <>
      <Button variant="default" onClick={() => toggle.mutate()}>
        {{ open: "Pause", paused: "Resume", closed: "Open again" }[batch.state]}
      </Button>
      {batch.state !== "closed" && (
        <Dialog label="Close…" title={`Close ${batch.name}?`} variant="default">
          {(close) => (
            <Form action="Close the batch" onSubmit={() => change({ state: "closed" }).then(close)}>
              <Text size="sm">
                Readers can no longer submit or amend, and their unsent work is kept. Disputes can still be
                settled, and you can reopen the batch later.
              </Text>
            </Form>
          )}
        </Dialog>
      )}
      <RenameDialog noun="batch" name={batch.name} rename={(name) => change({ name })} />
      <DeleteDialog
        noun="batch"
        name={batch.name}
        preview={() => call(() => api.GET("/api/v1/batches/{id}/deletion/", byId(batch.id)))}
        remove={async (discard_drafts) => {
          const params = { path: { id: batch.id }, query: { discard_drafts } };
          await call(() => api.DELETE("/api/v1/batches/{id}/", { params }));
          await navigate("/batches", { replace: true });
        }}
      />
      <Dialog label="Settings" variant="default" wide>
        {(close) => (
          <Form action="Save" onSubmit={async (field) => change(optionsOf(field)).then(close)}>
            <Reviewers batch={batch} />
            <OptionFields batch={batch} />
          </Form>
        )}
      </Dialog>
    </>
  );
}

function Notices({ batch: { id, state, progress, pace } }: { batch: Batch }) {
  return (
    <>
      {state === "paused" && (
        <Alert>
          This batch is paused. Readers can submit the trace that they have open, but cannot start another.
        </Alert>
      )}
      {state === "closed" && <Alert>This batch is closed. Nothing more can be submitted or amended.</Alert>}
      {progress.waiting_for_scan > 0 && (
        <Alert color="yellow">
          <Group justify="space-between">
            <span>
              <TraceCountLink tag="waiting:scan" about="Waiting for a scan" count={progress.waiting_for_scan}>
                {count(progress.waiting_for_scan, "trace")}
              </TraceCountLink>{" "}
              cannot be read, because the scan is missing or cannot be shown.
            </span>
            <Dialog
              label="List the scans"
              title="Scans that this batch needs"
              variant="default"
              size="compact-sm"
              wide
            >
              {() => <NeededScans batch={id} />}
            </Dialog>
          </Group>
        </Alert>
      )}
      {progress.on_excluded_scans > 0 && (
        <Alert color="yellow">
          <TraceCountLink
            tag="waiting:inclusion"
            about="On an excluded scan"
            count={progress.on_excluded_scans}
          >
            {count(progress.on_excluded_scans, "trace")}
          </TraceCountLink>{" "}
          counted below {progress.on_excluded_scans > 1 ? "are" : "is"} on an excluded scan, and so left out
          of the estimate, the error rates, the Disputes page and the export of verified traces.
        </Alert>
      )}
      {pace.stranded > 0 && (
        <Alert color="yellow">
          <TraceCountLink tag="waiting:reviewer" about="Waiting for another reviewer" count={pace.stranded}>
            {count(pace.stranded, "trace")}
          </TraceCountLink>{" "}
          cannot be finished by the current reviewers. Add one under Settings.
        </Alert>
      )}
      {progress.skipped > 0 && (
        <Alert color="yellow">
          {count(progress.skipped, "trace")} could not be judged, and{" "}
          {progress.skipped > 1 ? "wait" : "waits"} for another reviewer.{" "}
          <TextLink path="?show=skipped">See the reasons</TextLink>.
        </Alert>
      )}
    </>
  );
}
