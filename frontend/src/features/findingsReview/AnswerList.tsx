import { type ReactNode, useRef, useState } from "react";
import type { Schemas } from "../../api/client";
import { confirmableTogether, type Entry, entryOf, type FindingsWork } from "../../domain/findingsWork";
import { count } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useFindingAnatomy } from "../anatomy/useFindingAnatomy";
import { SECTIONS } from "../findings/FindingList";
import { Card } from "../findings/FindingRow";
import { useKnownFindings } from "../findings/queries";
import type { Row } from "../findings/rows";
import { Wordings } from "../findings/Wordings";
import { AddFinding } from "./AddFinding";
import { AnswerRow } from "./AnswerRow";
import { answerWords, titleOf } from "./answerWords";
import type { FindingPinning } from "./useFindingPins";
import type { FindingsEditor } from "./useFindingsEditor";
import "./findingsReview.css";

const SCROLL_PIXELS = 120;

interface Props {
  editor: FindingsEditor;
  pinning: FindingPinning;
  view: ViewerStore;
  notUnderstood: Schemas["TraceSentence"][];
  lead?: ReactNode;
  /** Whether to note a confirmed row whose region has not been on screen. */
  notesUnseen?: boolean;
  /** What to show under an entry, such as the readers' answers in a dispute. */
  under?(entry: Entry, row?: Row): ReactNode;
}

/** A list of findings to answer. It takes the keys for doing so. */
export function AnswerList({ editor, pinning, view, notUnderstood, lead, under, notesUnseen }: Props) {
  const { work, rows, groups, adding } = editor;
  const { data: known = [] } = useKnownFindings();
  const anatomy = useFindingAnatomy(view, editor);
  const [showsUnread, setShowsUnread] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  useKeys({
    ...editor.keys,
    leave: () => !(view.state.tool || view.state.pinRequest) && editor.keys.leave?.(),
    pin: pinning.toggle,
    textDown: () => body.current?.scrollBy(0, SCROLL_PIXELS),
    textUp: () => body.current?.scrollBy(0, -SCROLL_PIXELS),
  });
  const drawn = (entry: Entry | undefined, row?: Row) => {
    const about = known.find(({ name }) => name === (row?.finding ?? entry?.added?.finding));
    return (
      entry && (
        <AnswerRow key={entry.key} {...{ entry, row, about, editor, pinning, view, anatomy, notesUnseen }}>
          {under?.(entry, row)}
        </AnswerRow>
      )
    );
  };
  const section = (status: keyof typeof SECTIONS) => {
    const own = groups.filter(([first]) => first.status === status);
    return (
      own.length > 0 && (
        <section aria-label={SECTIONS[status]}>
          <h3>{SECTIONS[status]}</h3>
          {own.map((group) => (
            <div key={group[0].key} className="finding-group" data-rivals={group.length > 1}>
              {group.map((row) => drawn(entryOf(work, row.key), row))}
            </div>
          ))}
        </section>
      )
    );
  };
  const added = work.entries.filter((entry) => entry.added);
  const together = confirmableTogether(work, rows).length;
  return (
    <>
      <div ref={body} className="panel-body">
        {lead}
        <div className="finding-list answer-list">
          {!rows.length && <p className="dim">No finding was recognised in this examination's traces.</p>}
          {section("present")}
          {section("uncertain")}
          {added.length > 0 && (
            <section aria-label="Missed by the traces">
              <h3>Missed by the traces</h3>
              {added.map((entry) => (
                <div key={entry.key} className="finding-group">
                  {drawn(entry)}
                </div>
              ))}
            </section>
          )}
          {section("absent")}
          {notUnderstood.length > 0 && (
            <section aria-label="Not understood">
              <h3>Not understood</h3>
              <div className="finding-group">
                <Card
                  top={
                    <span className="finding-name">
                      <b>{count(notUnderstood.length, "sentence")}</b>{" "}
                      <span className="dim">will stay bright in the traces</span>
                    </span>
                  }
                  open={showsUnread}
                  onToggle={() => setShowsUnread(!showsUnread)}
                >
                  <Wordings sentences={notUnderstood} />
                </Card>
              </div>
            </section>
          )}
        </div>
      </div>
      {pinning.active && (
        <div className="pin-bar" data-pinning>
          <div role="status">
            Click this finding in the scan, or measure it.
            <KeyButton command="leave" onClick={pinning.toggle}>
              Cancel
            </KeyButton>
          </div>
        </div>
      )}
      {adding ? (
        <AddFinding known={known} instead={adding.instead} onAdd={editor.add} />
      ) : (
        <div className="list-actions">
          <KeyButton
            command="addFinding"
            className="outlined"
            disabled={editor.locked}
            onClick={editor.startAdding}
          >
            Add a missed finding
          </KeyButton>
          {together > 0 && (
            <KeyButton
              command="confirmNormal"
              className="outlined"
              disabled={editor.locked}
              onClick={editor.confirmTogether}
            >
              Confirm {count(together, "normal row")}
            </KeyButton>
          )}
        </div>
      )}
    </>
  );
}

/** Where another copy of the answers differs from the one on screen. */
export function AnswerDifferences({
  mine,
  other,
  rows,
}: {
  mine: FindingsWork;
  other: FindingsWork;
  rows: readonly Row[];
}) {
  const said = (work: FindingsWork, key: string): string => {
    const entry = entryOf(work, key);
    const pins = entry?.pins.length ? `, with ${count(entry.pins.length, "pin")}` : "";
    return entry
      ? answerWords(
          entry,
          rows.find((row) => row.key === key),
        ) + pins
      : "not added";
  };
  const entries = [...other.entries, ...mine.entries.filter(({ key }) => !entryOf(other, key))];
  return (
    <>
      {entries
        .filter(({ key }) => said(mine, key) !== said(other, key))
        .map((entry) => (
          <div key={entry.key}>
            In the other version,{" "}
            <b>
              {titleOf(
                entry,
                rows.find(({ key }) => key === entry.key),
              )}
            </b>
            : {said(other, entry.key)}.
          </div>
        ))}
    </>
  );
}
