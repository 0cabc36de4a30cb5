import { useEffect, useRef, useState } from "react";
import type { Store } from "../../domain/store";
import { codesOf, REASONS, type Reason } from "../../domain/vocabulary";
import * as rules from "../../domain/work";
import { KEYMAP } from "../../keymap/keymap";
import { type Handlers, keyboard } from "../../keymap/useKeys";
import { usePicked, useStore } from "../../ui/useStore";
import type { View } from "../../viewer/View";

/** Which stage the keys act on, and whether the reader is typing in it or being asked why they changed it. */
interface Cursor {
  at: number;
  mode: "reading" | "editing" | "reasons";
  /** Only keys scroll to a stage. Under a pointer, the text must stay still for a second click. */
  byKey?: boolean;
  /** The stage has just been changed for the reader, who would take "accept" to mean as it now stands. */
  amended?: boolean;
}

interface Step {
  work: rules.Work;
  at: number;
}

/** Where the work is kept: a reader's sheet, or an adjudicator's ruling. */
export interface Desk
  extends Pick<Store<{ work: rules.Work; sending?: boolean; sent?: boolean }>, "state" | "subscribe"> {
  change(work: rules.Work): void;
}

export type Judging = ReturnType<typeof useJudging>;

export function useJudging(sheet: Desk, view: View, doubted?: (stage: rules.StageWork) => boolean) {
  const { work, sending, sent } = useStore(sheet);
  const [cursor, setCursor] = useState<Cursor>(() => {
    const at = rules.unfinished(work)[0] ?? 0;
    return { at, mode: "reading", byKey: at > 0 };
  });
  const history = useRef({ undo: [] as Step[], redo: [] as Step[], typingIn: null as string | null });
  const locked = !!(sending || sent);
  const stage = work.stages[cursor.at] as rules.StageWork;

  // Someone who turns to the scan wants the number keys for its windows, not for reasons.
  const touches = usePicked(view, (state) => state.touches);
  useEffect(() => {
    if (touches)
      setCursor((now) => (now.mode === "reasons" ? { ...now, mode: "reading", byKey: false } : now));
  }, [touches]);

  useEffect(() => view.follow(stage.key), [view, stage.key]);

  /** All the typing in one visit to a field is undone together. */
  const apply = (changed: rules.Work, typingIn: string | null = null): void => {
    if (locked) return;
    const past = history.current;
    if (!typingIn || typingIn !== past.typingIn) past.undo.push({ work: sheet.state.work, at: cursor.at });
    Object.assign(past, { redo: [], typingIn });
    sheet.change(changed);
  };
  const move = (at: number, mode: Cursor["mode"] = "reading"): void => {
    history.current.typingIn = null;
    if (!locked && work.stages[at]) setCursor({ at, mode, byKey: keyboard.acting });
  };
  const goOn = (from: number): void => {
    const left = rules.unfinished(sheet.state.work);
    move(left.find((at) => at > from) ?? left[0] ?? from);
  };
  const travel = (from: Step[], to: Step[]): void => {
    const step = locked ? undefined : from.pop();
    if (!step) return;
    to.push({ work, at: cursor.at });
    sheet.change(step.work);
    move(step.at);
  };

  const accept = (at: number): void => {
    if (cursor.amended && at === cursor.at) confirm(at);
    else {
      apply(rules.judge(work, at, "accept"));
      goOn(at);
    }
  };
  const reject = (at: number): void => {
    apply(rules.judge(work, at, "reject"));
    move(at, "reasons");
  };
  const edit = (at: number): void => {
    move(at, "editing");
    if (at === cursor.at) document.querySelector<HTMLElement>(".editor textarea")?.focus();
  };
  const finishEditing = (): void => {
    if (stage.verdict === "edit" && !rules.textFault(stage)) confirm(cursor.at);
    else move(cursor.at);
  };
  const confirm = (at: number): void => {
    const { verdict, reasons = [] } = work.stages[at] ?? {};
    if (!verdict) return;
    if (rules.isStale(work, at)) apply(rules.judge(work, at, verdict));
    if (verdict !== "accept" && !reasons.length) move(at, "reasons");
    else goOn(at);
  };
  /** Sets one line of a stage, or with no prefix all of it. */
  const choose = (at: number, prefix: string, value: string): void => {
    const own = work.stages[at];
    if (own) amend(rules.type(work, at, rules.withLine(rules.finalText(own), prefix, value)), at);
  };
  /** The rest of the stage is still to be read, so the cursor stays on it. */
  const amend = (changed: rules.Work, at: number): void => {
    if (locked) return;
    apply(changed);
    const { verdict, reasons = [] } = changed.stages[at] ?? {};
    const amended = verdict === "edit";
    setCursor({
      at,
      mode: amended && !reasons.length ? "reasons" : "reading",
      byKey: keyboard.acting,
      amended,
    });
  };
  const giveReason = (reason: Reason, stay: boolean): void => {
    const others = stage.reasons.filter((given) => given !== reason);
    const reasons = stay && others.length < stage.reasons.length ? others : [...others, reason];
    apply(rules.changeStage(work, cursor.at, { reasons }));
    if (stay) move(cursor.at, "reasons");
    else goOn(cursor.at);
  };
  /** After a reason the cursor has moved on, so the key also reaches the last stage that was changed. */
  const toggleSignificant = (): void => {
    const at = work.stages.findLastIndex((one, index) => index <= cursor.at && rules.isChanged(one));
    if (at >= 0) apply(rules.changeStage(work, at, { significant: !work.stages[at]?.significant }));
  };
  const acceptRest = (): void => {
    const accepted = rules.acceptRest(work, doubted);
    if (accepted !== work) apply(accepted);
    goOn(-1);
  };

  const keys: Handlers = {
    accept: () => accept(cursor.at),
    edit: () => edit(cursor.at),
    reject: () => reject(cursor.at),
    confirm: () => confirm(cursor.at),
    acceptRest,
    significant: toggleSignificant,
    nextStage: () => move(cursor.at + 1),
    previousStage: () => move(cursor.at - 1),
    undo: () => travel(history.current.undo, history.current.redo),
    redo: () => travel(history.current.redo, history.current.undo),
    leave: () => (cursor.mode === "editing" ? finishEditing() : cursor.mode === "reasons" && move(cursor.at)),
    // Words typed at an editor that has lost the focus must not become verdicts.
    ...(cursor.mode === "editing" && {
      allows: (command) =>
        KEYMAP[command].group === "Viewer" || ["edit", "leave", "pin", "submit"].includes(command),
    }),
    ...(cursor.mode === "reasons" &&
      (cursor.byKey || !stage.reasons.length) && {
        choose: (position, more) => giveReason(codesOf(REASONS)[position] as Reason, more),
      }),
  };
  const actions = {
    accept,
    edit,
    reject,
    confirm,
    choose,
    amend,
    acceptRest,
    finishEditing,
    giveReason,
    toggleSignificant,
  };
  return { work, cursor, locked, keys, apply, move, goOn, ...actions };
}
