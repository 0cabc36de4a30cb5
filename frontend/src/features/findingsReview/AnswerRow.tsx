import { type ReactNode, useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";
import * as rules from "../../domain/findingsWork";
import { codesOf, count } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS, type Command } from "../../keymap/keymap";
import { useKeys } from "../../keymap/useKeys";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { NotShown } from "../anatomy/NotShown";
import { PinFaults } from "../anatomy/PinFaults";
import type { FindingAnatomy } from "../anatomy/useFindingAnatomy";
import { SizeChips, warningsOf } from "../findings/FindingRow";
import { detailsOf, type Row, wordingsOf } from "../findings/rows";
import { Wordings } from "../findings/Wordings";
import { answerWords, detailWords, PROBLEMS, SIGNS, titleOf } from "./answerWords";
import { DetailChoices } from "./DetailChoices";
import type { FindingPinning } from "./useFindingPins";
import type { FindingsEditor } from "./useFindingsEditor";

const FIRST_WORDINGS = 2;
type Buttons = [rules.Answer, Command, string][];
const BUTTONS: Record<"abnormal" | "normal" | "added", Buttons> = {
  abnormal: [
    ["confirm", "confirmFinding", "Confirm"],
    ["correct", "correctFinding", "Correct"],
    ["not_there", "denyFinding", "Not there"],
    ["unsure", "unsure", "Unsure"],
  ],
  normal: [
    ["confirm", "confirmFinding", "Confirm"],
    ["not_there", "denyFinding", "Something is there"],
    ["unsure", "unsure", "Unsure"],
  ],
  added: [
    ["confirm", "confirmFinding", "Keep"],
    ["correct", "correctFinding", "Details"],
    ["not_there", "denyFinding", "Leave out"],
  ],
};

interface Props {
  entry: rules.Entry;
  row?: Row;
  about?: Schemas["FindingName"];
  editor: FindingsEditor;
  pinning: FindingPinning;
  view: ViewerStore;
  anatomy: FindingAnatomy;
  notesUnseen?: boolean;
  /** Shown under its title, whether or not it is the current row. */
  children?: ReactNode;
}

export function AnswerRow({
  entry,
  row,
  about,
  editor,
  pinning,
  view,
  anatomy,
  notesUnseen,
  children,
}: Props) {
  const { key, answer } = entry;
  const { cursor, work, rows } = editor;
  const mode = cursor.key === key ? cursor.mode : null;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (mode) card.current?.scrollIntoView({ block: "nearest" });
  }, [mode]);
  const buttons = BUTTONS[row ? (row.status === "absent" ? "normal" : "abnormal") : "added"];
  const wordings = row && mode ? wordingsOf(row.mentions).length : 0;
  const link = anatomy.linkOf(entry);
  const linked = anatomy.hasPlace(entry) ? "anatomy" : undefined;
  const details = row ? detailsOf(row) : detailWords(entry.details);
  const place = row?.place ?? "";
  const quiet = answer === "confirm" && !entry.problem;
  return (
    <section
      ref={card}
      className="finding answer-row"
      aria-label={[titleOf(entry, row), row?.place].filter(Boolean).join(", ")}
      aria-current={!!mode}
      data-status={row?.status}
      data-answer={answer ?? undefined}
    >
      <button
        type="button"
        className="finding-top"
        tabIndex={-1}
        onMouseDown={(event) => event.preventDefault()}
        onClick={({ target }) => {
          editor.move(key);
          if ((target as Element).closest(".anatomy") && !view.state.pinRequest) anatomy.go(entry);
        }}
      >
        <span className="answer-sign" aria-hidden>
          {answer && SIGNS[answer]}
        </span>
        <span className="finding-name">
          <b className={place ? undefined : linked}>{titleOf(entry, row)}</b>{" "}
          <span className="dim">
            {place && <span className={linked}>{place}</span>}
            {details.slice(place.length)}
          </span>
        </span>
        <span className="finding-count">{row && count(row.traces, "trace")}</span>
        <span className="finding-notes">
          {row &&
            (mode || !answer) &&
            row.status !== "absent" &&
            warningsOf(row).map((words) => <span key={words}>{words} </span>)}
          {row && rules.contradicts(work, rows, row) && (
            <span>⚠ Another answer says that something is there. </span>
          )}
          {answer && (
            <span className={quiet ? "unseen" : "answer-words"}>
              {children ? "Outcome" : "You"}: {answerWords(entry, row)}
            </span>
          )}
        </span>
      </button>
      {children}
      {entry.pins.length > 0 && <div className="finding-body finding-pins">{pinning.chipsOf(entry)}</div>}
      <PinFaults faults={anatomy.faultsOf(entry)} keyed={!!mode} />
      {notesUnseen && link && (answer === "confirm" || answer === "correct") && (
        <NotShown view={view} links={[link]} />
      )}
      {mode && (
        <div className="finding-body">
          {row && mode !== "correcting" && (
            <>
              <SizeChips row={row} />
              {row.descriptions.length > 0 && (
                <p className="descriptions">Also described as: {row.descriptions.join(", ")}</p>
              )}
              <Wordings
                sentences={row.mentions}
                limit={mode === "wordings" ? Number.POSITIVE_INFINITY : FIRST_WORDINGS}
              />
            </>
          )}
          <div className="answer-buttons">
            {buttons
              .filter(([given]) => given !== "correct" || !entry.added?.text)
              .map(([given, command, label]) => (
                <KeyButton
                  key={given}
                  command={command}
                  className="outlined"
                  pressed={given === answer}
                  disabled={editor.locked}
                  onClick={() => editor.answer(key, given)}
                >
                  {label}
                </KeyButton>
              ))}
          </div>
          {mode === "correcting" ? (
            <DetailChoices {...{ entry, row, about, editor, view }} />
          ) : mode === "reporting" ? (
            <Report entry={entry} editor={editor} />
          ) : (
            <div className="answer-buttons">
              {linked && (
                <KeyButton command="goThere" className="quiet" onClick={() => anatomy.go(entry)}>
                  Go there
                </KeyButton>
              )}
              <KeyButton command="pin" className="quiet" pressed={pinning.active} onClick={pinning.toggle}>
                Pin
              </KeyButton>
              {wordings > FIRST_WORDINGS && (
                <KeyButton
                  command="wordings"
                  className="quiet"
                  onClick={() => editor.toggle(key, "wordings")}
                >
                  {mode === "wordings" ? "Fewer wordings" : `All ${wordings} wordings`}
                </KeyButton>
              )}
              {row && (
                <KeyButton
                  command="reportRow"
                  className="quiet"
                  onClick={() => editor.toggle(key, "reporting")}
                >
                  Misread…
                </KeyButton>
              )}
            </div>
          )}
        </div>
      )}
    </section>
  );
}

function Report({ entry, editor }: Pick<Props, "entry" | "editor">) {
  const choose = (problem?: rules.Problem): void =>
    problem && editor.report(entry.key, problem === entry.problem ? undefined : problem);
  useKeys({ choose: (position) => choose(codesOf(PROBLEMS)[position]) });
  return (
    <fieldset className="reasons">
      <legend>
        What is wrong with this row?{" "}
        <span className="dim">The admin is told, and it counts as unsure unless you answer it.</span>
      </legend>
      {codesOf(PROBLEMS).map((problem, position) => (
        <KeyButton
          key={problem}
          hint={CHOICE_KEYS[position]}
          pressed={entry.problem === problem}
          onClick={() => choose(problem)}
        >
          {PROBLEMS[problem]}
        </KeyButton>
      ))}
    </fieldset>
  );
}
