import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import { entryOf, initialFindings } from "../../domain/findingsWork";
import { examinationName } from "../../domain/vocabulary";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Status } from "../../ui/Status";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { FindingList } from "../findings/FindingList";
import { traceLink } from "../findings/ScanFindings";
import { answerWords, detailWords, titleOf } from "../findingsReview/answerWords";
import { PinChip } from "../reading/pins";
import { ViewerPage } from "../scans/ViewerPage";
import "../findingsReview/findingsReview.css";

/** An admin's view of one list of findings, with each reader's answers. */
export function FindingsListPage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["findings list", id],
    queryFn: () => call(() => api.GET("/api/v1/findings-lists/{id}/", byId(id))),
  });
  return (
    <ViewerPage
      query={query}
      scanOf={({ scan }) => scan}
      titleOf={(list) => `Findings of ${examinationName(list)}`}
    >
      {(list, view) => <Answers list={list} view={view} />}
    </ViewerPage>
  );
}

function Answers({ list, view }: { list: Schemas["FindingsListDetail"]; view: ViewerStore }) {
  const [open, setOpen] = useState<string[]>([]);
  const { outcome, reviews, state, findings } = list;
  const given = [
    ...reviews.map((one) => ({ by: one.reader, work: initialFindings(findings, one) })),
    ...(outcome && state === "settled"
      ? [{ by: `${outcome.decided_by}, adjudicating`, work: initialFindings(findings, outcome) }]
      : []),
  ];
  const reopen = () => call(() => api.POST("/api/v1/findings-lists/{id}/reopen/", byId(list.id)));
  const pins = (places: Parameters<typeof PinChip>[0]["place"][]) =>
    places.map((place) => <PinChip key={String(place.points)} view={view} place={place} />);
  return (
    <>
      <Group px={6} wrap="nowrap">
        <Status is={state} />
        <Text size="sm" c="dimmed" flex={1}>
          {list.held_back && "The answers are hidden until you have read this examination yourself."}
        </Text>
        {state === "settled" && outcome && (
          <Dialog label="Reopen the dispute" title="Reopen the dispute?" variant="subtle" size="compact-sm">
            {(close) => (
              <Form action="Reopen" onSubmit={() => reopen().then(close)}>
                <Text size="sm">
                  This undoes the decision by {outcome.decided_by}. Traces that were settled by it stay as
                  they are.
                </Text>
              </Form>
            )}
          </Dialog>
        )}
        {list.can_settle && (
          <Button component={Link} to={`/disputes/findings/${list.id}`} size="compact-sm">
            Settle
          </Button>
        )}
      </Group>
      {given.map(({ by, work }) => (
        <div key={by} hidden={!work.comment && work.entries.length === findings.length}>
          {work.comment && (
            <Text size="sm" c="yellow.5" px={6} style={{ whiteSpace: "pre-wrap" }}>
              {by}: {work.comment}
            </Text>
          )}
          {work.entries.slice(findings.length).map((entry) => (
            <Text key={entry.key} size="sm" px={6}>
              {by} added <b>{titleOf(entry)}</b> {detailWords(entry.details)} {pins(entry.pins)}
            </Text>
          ))}
        </div>
      ))}
      <FindingList
        list={list}
        open={open}
        onToggle={(key) => setOpen(open.includes(key) ? open.filter((one) => one !== key) : [...open, key])}
        source={traceLink}
        under={(row) =>
          given.length > 0 && (
            <div className="given-answers">
              {given.map(({ by, work }) => {
                const entry = entryOf(work, row.key);
                return (
                  <div key={by}>
                    <b>{by}:</b> {entry && answerWords(entry, row)} {pins(entry?.pins ?? [])}
                  </div>
                );
              })}
            </div>
          )
        }
      />
    </>
  );
}
