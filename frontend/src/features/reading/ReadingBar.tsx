import { Modal, Progress } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { count, number } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { KeyHelp } from "../../keymap/KeyHelp";
import { useKeys } from "../../keymap/useKeys";
import { VIEWER_GESTURES, VIEWER_KEYS } from "../../viewer/tools";
import type { DraftStore } from "../drafts/DraftStore";
import { SaveState } from "../drafts/SaveState";
import { TopBar } from "../layout/Page";
import { StageText } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";

interface Props<Request, Work> {
  batch: Assignment["batch"];
  /** Given while a list of findings is on screen. */
  lists?: { done: number; total: number };
  draft: DraftStore<Request, Work>;
  lost?: string;
}

export function ReadingBar<Request, Work>({ batch, lists, draft, lost }: Props<Request, Work>) {
  const { done, total } = lists ?? batch;
  // How many traces will conflict is not known until every list has been answered.
  const open = !lists && batch.read === "findings-only";
  return (
    <TopBar title={batch.name}>
      <Link to="/queue">Queue ›</Link>
      <span className="here">{batch.name}</span>
      {!open && (
        <Progress aria-label="Done" w={180} size={5} color="blue.4" value={(100 * done) / (total || 1)} />
      )}
      <span className="dim spacer">
        {open
          ? `${count(done, "trace")} read`
          : `${number(done)} of ${lists ? count(total, "examination") : number(total)}`}
      </span>
      {lost && (
        <span role="alert" className="save-state here" data-state="trouble">
          {lost}
        </span>
      )}
      <SaveState draft={draft} />
      <HelpButtons guidelines={batch.guidelines} step={lists ? "Findings" : "Review"} />
    </TopBar>
  );
}

export function HelpButtons({
  guidelines,
  step = "Review",
}: {
  guidelines: string;
  step?: "Findings" | "Review";
}) {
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
            <KeyHelp step={step} viewer={VIEWER_KEYS} mouse={VIEWER_GESTURES} />
          ) : (
            <StageText text={guidelines} />
          )}
        </Modal>
      )}
    </>
  );
}
