import { Alert, Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { finalText, type ReviewState, sameReview } from "../../domain/reviewRules";
import { JUDGED, REASONS, stageName } from "../../domain/vocabulary";
import { useStore } from "../../ui/useStore";
import { StageText } from "../traces/StageText";
import type { DraftStore } from "./DraftStore";
import "./drafts.css";

interface Props<Request, Work extends { comment: string }> {
  draft: DraftStore<Request, Work>;
  noun?: string;
  /** Says how another copy differs from the one on screen, but for its comment. */
  differences(other: Work): ReactNode;
  onChosen?(): void;
}

/** Whatever keeps the work from reaching the server, and what to do about it. */
export function DraftAlerts<Request, Work extends { comment: string }>({
  draft,
  noun = "trace",
  differences,
  onChosen,
}: Props<Request, Work>) {
  const { work, conflict, fault, sending, offline } = useStore(draft);
  const comment = conflict?.other.work.comment;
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
              ? `You have since submitted this ${noun} from another tab or computer.`
              : `This ${noun} was changed in another tab or on another computer.`
          }
        >
          <section className="other-version" aria-label="The other version">
            {differences(conflict.other.work)}
            {comment !== work.comment && (
              <div>The other version has {comment ? `the comment “${comment}”` : "no comment"}.</div>
            )}
          </section>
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

export function StageDifferences({ mine, other }: { mine: ReviewState; other: ReviewState }) {
  const only = ({ stages }: ReviewState, at: number): ReviewState => ({
    stages: stages.slice(at, at + 1),
    comment: "",
  });
  const stages = other.stages.filter(
    (_, at) => mine.stages[at] && !sameReview(only(mine, at), only(other, at)),
  );
  return (
    <>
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
    </>
  );
}
