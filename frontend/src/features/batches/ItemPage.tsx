import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { api, byId, call } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { ExcludeButton } from "../../ui/ExcludeButton";
import { Form } from "../../ui/Form";
import { Status } from "../../ui/Status";
import { ViewerPage } from "../scans/ViewerPage";
import { Scores } from "../traces/flagsAndScores";
import { StageVerdict } from "../traces/StageVerdict";
import { PlainStage, TraceBody } from "../traces/TraceBody";
import { remarkOf } from "./Items";

export function ItemPage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["item", id],
    queryFn: () => call(() => api.GET("/api/v1/items/{id}/", byId(id))),
  });
  const reopen = () => call(() => api.POST("/api/v1/items/{id}/reopen/", byId(id)));
  return (
    <ViewerPage
      query={query}
      scanOf={({ scan }) => scan}
      imageSetOf={({ record }) => record.figures}
      titleOf={({ record }) => record.id}
    >
      {({
        state,
        reason,
        scan,
        record,
        reviews,
        adjudication,
        known,
        held_back,
        can_settle,
        flags,
        scores,
      }) => {
        const current = reviews.filter((review) => review.current);
        return (
          <>
            <Group px={6} wrap="nowrap">
              <Status is={state} />
              <Text size="sm" c="dimmed" flex={1}>
                {held_back
                  ? "Its verdicts are hidden until you have read this examination yourself."
                  : scan.status === "excluded" && state !== "excluded"
                    ? "Its scan is excluded."
                    : state === "disputed" && !can_settle
                      ? "You have read this trace, so someone else must settle it."
                      : reason}
              </Text>
              {adjudication && (
                <Dialog
                  label="Reopen the dispute"
                  title="Reopen the dispute?"
                  variant="subtle"
                  size="compact-sm"
                >
                  {(close) => (
                    <Form action="Reopen" onSubmit={() => reopen().then(close)}>
                      <Text size="sm">
                        This undoes the decision by {adjudication.by}. The trace is disputed again, and is not
                        exported as verified until someone settles it. The audit trail keeps the decision.
                      </Text>
                    </Form>
                  )}
                </Dialog>
              )}
              {can_settle && (
                <Button component={Link} to={`/disputes/${id}`} size="compact-sm">
                  {held_back ? "Settle before reading" : "Settle"}
                </Button>
              )}
              <ExcludeButton
                name={record.id}
                excluded={state === "excluded"}
                effect="It is no longer given to readers or exported as verified. Its reviews are kept."
                exclude={(reason) =>
                  call(() => api.POST("/api/v1/items/{id}/exclude/", { ...byId(id), body: { reason } }))
                }
              />
            </Group>
            {current.map(
              (review) =>
                (review.comment || review.skip_reason) && (
                  <Text key={review.reader} size="sm" c="yellow.5" px={6} style={{ whiteSpace: "pre-wrap" }}>
                    {remarkOf(review)}
                  </Text>
                ),
            )}
            <Scores scores={scores} />
            <TraceBody
              trace={record}
              stage={(stage) => (
                <PlainStage stage={stage} flags={flags}>
                  {current.map((review) => (
                    <StageVerdict key={review.reader} by={review.reader} {...review} stage={stage} />
                  ))}
                  {adjudication && (
                    <StageVerdict {...adjudication} by={`${adjudication.by}, adjudicating,`} stage={stage} />
                  )}
                  {known && <StageVerdict by="The answer key" verdicts={known} stage={stage} />}
                </PlainStage>
              )}
            />
          </>
        );
      }}
    </ViewerPage>
  );
}
