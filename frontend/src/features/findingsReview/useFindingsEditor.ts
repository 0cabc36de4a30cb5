import { useMemo, useRef, useState } from "react";
import * as rules from "../../domain/findingsWork";
import type { Handlers } from "../../keymap/useKeys";
import { useStore } from "../../ui/useStore";
import { type DraftStore, uuid } from "../drafts/DraftStore";
import { groupRivals, type Row } from "../findings/rows";

/** Which entry the keys act on, and what is open under it. */
interface Cursor {
  key: string | null;
  mode: "answering" | "correcting" | "reporting" | "wordings";
}

interface Step {
  work: rules.FindingsWork;
  key: string | null;
}

export type FindingsEditor = ReturnType<typeof useFindingsEditor>;

export function useFindingsEditor(
  draft: Pick<DraftStore<unknown, rules.FindingsWork>, "state" | "subscribe" | "change">,
  rows: readonly Row[],
) {
  const { work, sending, sent } = useStore(draft);
  const groups = useMemo(() => groupRivals(rows), [rows]);
  const rowOf = (key: string | null): Row | undefined => rows.find((row) => row.key === key);
  /** The keys as they are on screen: what is said to be there, then what was added, then the normal rows. */
  const orderOf = ({ entries }: rules.FindingsWork): string[] => {
    const keys = (normal: boolean): string[] =>
      groups
        .filter(([first]) => (first.status === "absent") === normal)
        .flatMap((own) => own.map(({ key }) => key));
    return [...keys(false), ...entries.filter(({ added }) => added).map(({ key }) => key), ...keys(true)];
  };
  const unanswered = (now: rules.FindingsWork): string[] =>
    orderOf(now).filter((key) => !rules.entryOf(now, key)?.answer);
  const [cursor, setCursor] = useState<Cursor>(() => ({
    key: unanswered(work)[0] ?? orderOf(work)[0] ?? null,
    mode: "answering",
  }));
  /** Set while the reader is naming a finding, with the normal row that they have just denied. */
  const [adding, setAdding] = useState<{ instead?: Row } | null>(null);
  const history = useRef({ undo: [] as Step[], redo: [] as Step[], typingIn: null as string | null });
  const locked = sending || sent;

  /** All the changes in one visit to a field are undone together. */
  const apply = (changed: rules.FindingsWork, typingIn: string | null = null): void => {
    if (locked) return;
    const past = history.current;
    if (!typingIn || typingIn !== past.typingIn) past.undo.push({ work: draft.state.work, key: cursor.key });
    Object.assign(past, { redo: [], typingIn });
    draft.change(changed);
  };
  const move = (key: string | null | undefined, mode: Cursor["mode"] = "answering"): void => {
    history.current.typingIn = null;
    if (key) setCursor({ key, mode });
  };
  /** The normal rows wait until the others are answered, since one key can then confirm most of them. */
  const goOn = (from: string | null): void => {
    const [order, left] = [orderOf(draft.state.work), unanswered(draft.state.work)];
    const abnormal = left.filter((key) => rowOf(key)?.status !== "absent");
    const wanted = abnormal.length && rowOf(from)?.status !== "absent" ? abnormal : left;
    move(
      wanted.find((key) => order.indexOf(key) > order.indexOf(from ?? "")) ?? wanted[0] ?? from ?? order[0],
    );
  };
  const step = (by: number): void => {
    const order = orderOf(work);
    move(order[order.indexOf(cursor.key ?? "") + by]);
  };
  const travel = (from: Step[], to: Step[]): void => {
    const last = locked ? undefined : from.pop();
    if (!last) return;
    to.push({ work, key: cursor.key });
    draft.change(last.work);
    setAdding(null);
    move(last.key);
  };

  const answer = (key: string | null, given: rules.Answer): void => {
    const row = rowOf(key);
    if (!key || locked || (!row && given === "unsure")) return;
    const denies = row?.status === "absent" && (given === "not_there" || given === "correct");
    if (given === "correct" && !denies) {
      if (!rules.entryOf(work, key)?.added?.text) move(key, "correcting");
      return;
    }
    apply(rules.giveAnswer(work, rows, key, denies ? "not_there" : given));
    if (denies && !rules.isExplained(work, rows, row)) {
      move(key);
      setAdding({ instead: row });
    } else goOn(key);
  };
  const add = (given: rules.SentAddition | null): void => {
    const key = `added ${uuid()}`;
    const instead = adding?.instead;
    setAdding(null);
    if (!given) {
      if (instead) goOn(instead.key);
      return;
    }
    const side = instead?.finding === given.finding && instead?.side ? { side: instead.side } : {};
    apply({ ...work, entries: [...work.entries, rules.addedEntry(key, { ...given, ...side })] });
    if (given.finding) move(key, "correcting");
    else goOn(key);
  };
  const report = (key: string, problem?: rules.Problem): void => {
    const reported = rules.changeEntry(work, key, { problem });
    // No trace is held to a row that was misread, unless the reader answers it all the same.
    apply(
      problem && !rules.entryOf(work, key)?.answer
        ? rules.giveAnswer(reported, rows, key, "unsure")
        : reported,
    );
    if (problem) goOn(key);
    else move(key);
  };
  const confirmTogether = (): void => {
    if (rules.confirmableTogether(work, rows).length) apply(rules.confirmTogether(work, rows));
    goOn(null);
  };
  const finish = (): void => {
    if (cursor.mode === "correcting" && rules.entryOf(work, cursor.key)?.answer) goOn(cursor.key);
    else move(cursor.key);
  };
  const toggle = (key: string | null, mode: Cursor["mode"]): void => {
    if (rowOf(key)) move(key, cursor.key === key && cursor.mode === mode ? "answering" : mode);
  };
  const startAdding = (): void => {
    if (!locked && work.entries.length < rows.length + rules.ADDED_LIMIT) setAdding({});
  };

  const keys: Handlers = {
    confirmFinding: () =>
      cursor.mode === "correcting" && rules.entryOf(work, cursor.key)?.answer
        ? finish()
        : answer(cursor.key, "confirm"),
    correctFinding: () => (cursor.mode === "correcting" ? finish() : answer(cursor.key, "correct")),
    denyFinding: () => answer(cursor.key, "not_there"),
    unsure: () => answer(cursor.key, "unsure"),
    confirmNormal: confirmTogether,
    addFinding: startAdding,
    wordings: () => toggle(cursor.key, "wordings"),
    reportRow: () => toggle(cursor.key, "reporting"),
    confirm: () => cursor.mode !== "answering" && finish(),
    nextStage: () => step(1),
    previousStage: () => step(-1),
    undo: () => travel(history.current.undo, history.current.redo),
    redo: () => travel(history.current.redo, history.current.undo),
    leave: () => (adding ? add(null) : cursor.mode !== "answering" && finish()),
  };
  const actions = { apply, move, goOn, answer, add, startAdding, report, confirmTogether, finish, toggle };
  return { work, rows, groups, cursor, adding, locked, keys, left: unanswered(work), ...actions };
}
