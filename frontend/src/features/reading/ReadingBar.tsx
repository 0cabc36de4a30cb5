import { Modal, Progress } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { number } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { KeyHelp } from "../../keymap/KeyHelp";
import { useKeys } from "../../keymap/useKeys";
import { VIEWER_GESTURES, VIEWER_KEYS } from "../../viewer/tools";
import { SaveState } from "../drafts/SaveState";
import { TopBar } from "../layout/Page";
import { StageText } from "../traces/StageText";
import type { Assignment, ReviewDraft } from "./reviewDraft";

export function ReadingBar({
  batch,
  draft,
  lost,
}: {
  batch: Assignment["batch"];
  draft: ReviewDraft;
  lost?: string;
}) {
  return (
    <TopBar title={batch.name}>
      <Link to="/queue">Queue ›</Link>
      <span className="here">{batch.name}</span>
      <Progress
        aria-label="Done"
        w={180}
        size={5}
        color="blue.4"
        value={(100 * batch.done) / (batch.total || 1)}
      />
      <span className="dim spacer">
        {number(batch.done)} of {number(batch.total)}
      </span>
      {lost && (
        <span role="alert" className="save-state here" data-state="trouble">
          {lost}
        </span>
      )}
      <SaveState draft={draft} />
      <HelpButtons guidelines={batch.guidelines} />
    </TopBar>
  );
}

export function HelpButtons({ guidelines }: { guidelines: string }) {
  const [dialog, setDialog] = useState<"help" | "guidelines" | null>(null);
  const close = (): void => setDialog(null);
  useKeys({ help: () => setDialog("help"), guidelines: () => guidelines && setDialog("guidelines") });
  useKeys({ help: close, guidelines: close }, { inDialog: true });
  return (
    <>
      {guidelines && (
        <KeyButton
          command="guidelines"
          hint={false}
          className="quiet"
          onClick={() => setDialog("guidelines")}
        >
          Guidelines
        </KeyButton>
      )}
      <KeyButton command="help" className="quiet" onClick={() => setDialog("help")}>
        Keys
      </KeyButton>
      {dialog && (
        <Modal
          opened
          onClose={close}
          title={dialog === "help" ? "Keys" : "Guidelines"}
          size={dialog === "help" ? 1100 : "lg"}
        >
          {dialog === "help" ? (
            <KeyHelp viewer={VIEWER_KEYS} mouse={VIEWER_GESTURES} />
          ) : (
            <StageText text={guidelines} />
          )}
        </Modal>
      )}
    </>
  );
}
