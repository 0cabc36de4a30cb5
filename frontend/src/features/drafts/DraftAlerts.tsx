import { Alert, Button, Group, Text } from "@mantine/core";
import { finalText, type ReviewState, sameReview } from "../../domain/reviewRules";
import { JUDGED, REASONS, stageName } from "../../domain/vocabulary";
import { useStore } from "../../ui/useStore";
import { StageText } from "../traces/StageText";
import type { DraftStore } from "./DraftStore";
import "./drafts.css";

/** Whatever keeps the work from reaching the server, and what to do about it. */
export function DraftAlerts<Request>({ draft, onChosen }: { draft: DraftStore<Request>; onChosen?(): void }) {
  const { work, conflict, fault, sending, offline } = useStore(draft);
  const choose = (version: "mine" | "other"): void => {
    draft.choose(version);
    onChosen?.();
  };
  return (
    <>
      {conflict && (
        <Alert
          color="yellow"
          title={
            conflict.submitted
              ? "You have since submitted this trace from another tab or computer."
              : "This trace was changed in another tab or on another computer."
          }
        >
          <Differences mine={work} other={conflict.other.work} />
          <Group gap="xs">
            <Button size="xs" onClick={() => choose("mine")}>
              Keep what is on this screen
            </Button>
            <Button size="xs" variant="default" onClick={() => choose("other")}>
              Load the other version
            </Button>
            <Text size="xs">The version that you do not choose is discarded.</Text>
          </Group>
        </Alert>
      )}
      {fault && <Alert color="red">{fault}</Alert>}
      {sending && offline && (
        <Alert color="yellow">
          The server cannot be reached. Your review is kept on this computer, and will be sent when the
          connection returns.
        </Alert>
      )}
    </>
  );
}

function Differences({ mine, other }: { mine: ReviewState; other: ReviewState }) {
  const only = ({ stages }: ReviewState, at: number): ReviewState => ({
    stages: stages.slice(at, at + 1),
    comment: "",
  });
  const stages = other.stages.filter(
    (_, at) => mine.stages[at] && !sameReview(only(mine, at), only(other, at)),
  );
  return (
    <section className="other-version" aria-label="The other version">
      {stages.map((stage) => (
        <div key={stage.key}>
          In the other version, <b>{stageName(stage.key)}</b> is{" "}
          {stage.verdict ? JUDGED[stage.verdict] : "not judged"}
          {stage.reasons.length > 0 && ` (${stage.reasons.map((code) => REASONS[code]).join(", ")})`}.
          {stage.verdict === "edit" && (
            <StageText text={finalText(stage)} original={stage.original} changedLinesOnly />
          )}
        </div>
      ))}
      {other.comment !== mine.comment && (
        <div>The other version has {other.comment ? `the comment “${other.comment}”` : "no comment"}.</div>
      )}
    </section>
  );
}
