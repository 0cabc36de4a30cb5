import { Textarea } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";
import { fromField, inField, offsetInField } from "../../domain/lineEnds";
import * as rules from "../../domain/reviewRules";
import { sameText } from "../../domain/textDiff";
import { codesOf, REASONS, reasonsFor } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS } from "../../keymap/keymap";
import type { StageAnatomy } from "../anatomy/useStageAnatomy";
import { StageNote } from "../traces/StageNote";
import { clickedOffset, type Highlight, type Note, StageText, selectedSpan } from "../traces/StageText";
import { ReasonChips } from "../traces/TraceBody";
import { LostPins } from "./pins";
import type { ReviewEditor } from "./useReviewEditor";

const VERDICTS = {
  accept: ["Accept", "✓ Accepted"],
  edit: ["Edit", "✎ Edited"],
  reject: ["Reject", "✕ Rejected"],
} as const;

interface Props {
  stages: readonly Schemas["Stage"][];
  at: number;
  editor: ReviewEditor;
  pins?: readonly Note[];
  /** What to know before reading it. */
  lead?: ReactNode;
  highlights?: readonly Highlight[];
  /** Shown straight under its text. */
  marks?: ReactNode;
  /** Called with the place of a click in its text. */
  onPoint?(offset: number): void;
  anatomy: StageAnatomy;
  children?: ReactNode;
}

export function StageCard({
  stages,
  at,
  editor,
  pins,
  highlights = [],
  lead,
  marks,
  onPoint,
  anatomy,
  children,
}: Props) {
  const { work, cursor } = editor;
  const stage = work.stages[at] as rules.StageState;
  const title = stages[at]?.title ?? "";
  const active = cursor.at === at;
  const mode = active ? cursor.mode : "reading";
  const stale = rules.isStale(work, at);
  const standing = stale ? null : stage.verdict;
  const restsOn =
    stages[work.stages.findLastIndex((earlier, index) => index < at && rules.isChanged(earlier))];
  const fault = rules.textError(stage);
  const scrolls = mode === "reasons" || (active && mode === "reading" && cursor.byKey);
  const edited = stage.verdict === "edit";
  const card = useRef<HTMLElement>(null);

  useEffect(() => {
    const target = mode === "reasons" ? card.current?.querySelector(".reasons") : card.current;
    if (scrolls) target?.scrollIntoView({ block: "nearest" });
  }, [scrolls, mode]);

  return (
    <section
      ref={card}
      className="stage"
      aria-label={title}
      aria-current={active}
      data-stage={at}
      data-verdict={standing ?? undefined}
      onMouseDown={(event) => {
        if (mode === "editing" && !(event.target instanceof HTMLTextAreaElement)) {
          event.preventDefault();
          editor.edit(at);
        }
      }}
      onPointerUp={({ target, currentTarget }) => {
        const offset = clickedOffset(currentTarget, target as Element);
        if (active && offset !== null && !(target as Element).closest(".anatomy")) onPoint?.(offset);
        // Not on pointer down: closing another stage's editor would move the words being selected.
        if (!active && !(target as Element).closest("button")) editor.move(at);
      }}
    >
      <header>
        <h3>{title}</h3>
        {codesOf(VERDICTS)
          .filter((verdict) => verdict !== "accept" || !edited || (active && !stale))
          .map((verdict) => (
            <KeyButton
              key={verdict}
              command={verdict}
              hint={active && mode !== "editing" && standing !== verdict ? undefined : false}
              pressed={standing === verdict}
              className={`verdict ${active ? "outlined" : "quiet"}`}
              disabled={editor.locked}
              onClick={() => editor[verdict](at)}
            >
              {verdict === "accept" && edited
                ? "Keep my edit"
                : VERDICTS[verdict][standing === verdict ? 1 : 0]}
            </KeyButton>
          ))}
      </header>
      <StageNote stages={stages} at={at} />
      {lead}
      {mode === "editing" && <TextEditor title={title} at={at} stage={stage} editor={editor} />}
      {(mode !== "editing" || stage.verdict === "edit") && (
        <StageText
          text={rules.finalText(stage)}
          original={stage.original}
          notes={mode === "editing" ? [] : pins}
          highlights={[...highlights, ...anatomy.highlightsOn(at)]}
          onClick={(event) => anatomy.onClick(at, event)}
          changedLinesOnly={mode === "editing"}
        />
      )}
      {marks}
      {mode !== "editing" && anatomy.under(at)}
      {active &&
        mode !== "editing" &&
        stages[at]?.choices.map(({ prefix, values }) => (
          <fieldset key={prefix} className="choice" aria-label={prefix.replace(": ", "") || "Options"}>
            <span className="dim">{prefix ? `Set ${prefix.toLowerCase()}` : "Change to: "}</span>
            {values.map((value) => (
              <KeyButton
                key={value}
                className="outlined"
                pressed={rules.withLine(rules.finalText(stage), prefix, value) === rules.finalText(stage)}
                disabled={editor.locked}
                onClick={() => editor.choose(at, prefix, value)}
              >
                {value}
              </KeyButton>
            ))}
          </fieldset>
        ))}
      {fault && <p className="remark fault">{fault}</p>}
      <LostPins at={at} editor={editor} />
      {mode === "reasons" ? (
        <>
          <Reasons stage={stage} editor={editor} />
          {edited && (
            <div className="chips">
              <span className="spacer" />
              <AcceptOriginal at={at} editor={editor} />
            </div>
          )}
        </>
      ) : (
        rules.isChanged(stage) &&
        mode === "reading" && (
          <div className="chips">
            <button
              type="button"
              className="chips"
              title="Change the reasons"
              onClick={() => editor.move(at, "reasons")}
            >
              <ReasonChips reasons={stage.reasons} significant={stage.significant} />
              {!stage.reasons.length && <span className="chip wanted">Give a reason</span>}
            </button>
            <span className="spacer" />
            {edited && <AcceptOriginal at={at} editor={editor} />}
          </div>
        )
      )}
      {!standing && mode === "reading" && (restsOn || stale) && (
        <p className="remark">
          ⚠ You changed {restsOn ? `the ${restsOn.title.toLowerCase()}` : "something"} that this stage depends
          on.
          {stage.verdict && (
            <KeyButton
              command="confirm"
              hint={active ? undefined : false}
              className="outlined"
              onClick={() => editor.confirm(at)}
            >
              {{ accept: "Still accept", edit: "Keep my edit", reject: "Still reject" }[stage.verdict]}
            </KeyButton>
          )}
        </p>
      )}
      {children}
    </section>
  );
}

function TextEditor({
  title,
  at,
  stage,
  editor,
}: {
  title: string;
  at: number;
  stage: rules.StageState;
  editor: ReviewEditor;
}) {
  const field = useRef<HTMLTextAreaElement>(null);
  // Read while the text is still on screen, so that a selected phrase stays selected in the editor.
  const selected = useRef<ReturnType<typeof selectedSpan>>(undefined);
  const card = document.querySelector(`[data-stage="${at}"]`);
  if (selected.current === undefined) {
    // An earlier edit that was dropped is another text than the one on screen.
    const span = card && stage.typed === rules.finalText(stage) ? selectedSpan(card) : null;
    selected.current = span && {
      start: offsetInField(stage.typed, span.start),
      end: offsetInField(stage.typed, span.end),
    };
  }
  useEffect(() => {
    const end = field.current?.value.length ?? 0;
    field.current?.setSelectionRange(selected.current?.start ?? end, selected.current?.end ?? end);
    field.current?.focus();
  }, []);
  return (
    <div className="editor">
      <Textarea
        ref={field}
        aria-label={`${title} text`}
        autosize
        minRows={2}
        maxLength={rules.TEXT_LIMIT}
        // Some browsers send what is being spell-checked to their maker.
        spellCheck={false}
        value={inField(stage.typed)}
        onChange={(event) =>
          editor.apply(
            rules.type(editor.work, at, fromField(event.target.value, stage.original)),
            `stage ${at}`,
          )
        }
      />
      <div>
        <span className="dim spacer when-focused">
          {stage.verdict === "edit" ? "Your changes" : "No change yet"}
        </span>
        <span className="spacer when-blurred">Keys now control the viewer. Press E to continue typing.</span>
        {stage.verdict !== "edit" && !sameText(stage.typed, stage.original) && (
          <KeyButton
            className="outlined"
            onClick={() => editor.apply(rules.type(editor.work, at, stage.typed))}
          >
            Use this earlier edit
          </KeyButton>
        )}
        <KeyButton command="leave" className="outlined" onClick={editor.finishEditing}>
          Done
        </KeyButton>
      </div>
    </div>
  );
}

function AcceptOriginal({ at, editor }: { at: number; editor: ReviewEditor }) {
  return (
    <KeyButton
      command="acceptOriginal"
      hint={editor.cursor.at === at ? undefined : false}
      className="quiet"
      disabled={editor.locked}
      onClick={() => editor.acceptOriginal(at)}
    >
      Accept original
    </KeyButton>
  );
}

function Reasons({ stage, editor }: { stage: rules.StageState; editor: ReviewEditor }) {
  return (
    <fieldset className="reasons">
      <legend>
        Why?{" "}
        <span className="dim">
          {editor.keys.choose
            ? "Press a reason's key to go on. Hold Shift to give several."
            : "Choose all that apply."}
        </span>
      </legend>
      {[...new Set([...reasonsFor(stage.key), ...stage.reasons])].map((reason, position) => (
        <KeyButton
          key={reason}
          hint={editor.keys.choose && position < reasonsFor(stage.key).length ? CHOICE_KEYS[position] : false}
          pressed={stage.reasons.includes(reason)}
          onClick={() => editor.giveReason(reason, true)}
        >
          {REASONS[reason]}
        </KeyButton>
      ))}
      <KeyButton
        command="significant"
        className="significant"
        pressed={stage.significant}
        onClick={editor.toggleSignificant}
      >
        Clinically significant
      </KeyButton>
    </fieldset>
  );
}
