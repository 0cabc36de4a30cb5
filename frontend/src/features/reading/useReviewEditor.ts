import { useEffect, useRef, useState } from "react";
import * as rules from "../../domain/reviewRules";
import { type Reason, reasonsFor } from "../../domain/vocabulary";
import { type Binding, KEYMAP } from "../../keymap/keymap";
import { type Handlers, keyboard } from "../../keymap/useKeys";
import { useSelector, useStore } from "../../ui/useStore";
import type { ViewerStore } from "../../viewer/ViewerStore";
import type { DraftStore } from "../drafts/DraftStore";

/** Which stage the keys act on, and whether the reader is typing in it or being asked why they changed it. */
interface Cursor {
  at: number;
  mode: "reading" | "editing" | "reasons";
  /** Only keys scroll to a stage. Under a pointer, the text must stay still for a second click. */
  byKey?: boolean;
}

interface Step {
  work: rules.ReviewState;
  at: number;
}

const WHILE_EDITING: Binding[] = [KEYMAP.edit, KEYMAP.leave, KEYMAP.pin, KEYMAP.submit];

const asksWhy = (stage: rules.StageState): boolean => rules.lacksReason(stage) && !rules.textError(stage);

export type ReviewEditor = ReturnType<typeof useReviewEditor>;

export function useReviewEditor(
  draft: Pick<DraftStore, "state" | "subscribe" | "change">,
  view: ViewerStore,
  needsOwnVerdict?: (stage: rules.StageState) => boolean,
) {
  const { work, sending, sent } = useStore(draft);
  const [cursor, setCursor] = useState<Cursor>(() => {
    const unexplained = work.stages.findIndex(asksWhy);
    const at = unexplained < 0 ? (rules.unfinishedStages(work)[0] ?? 0) : unexplained;
    return { at, mode: unexplained < 0 ? "reading" : "reasons", byKey: at > 0 || unexplained === 0 };
  });
  const history = useRef({ undo: [] as Step[], redo: [] as Step[], typingIn: null as string | null });
  const locked = !!(sending || sent);
  const stage = work.stages[cursor.at] as rules.StageState;

  // Someone who turns to the scan wants the number keys for its windows, not for reasons.
  const pressCount = useSelector(view, (state) => state.pressCount);
  const pressCountBefore = useRef(pressCount);
  useEffect(() => {
    if (pressCount !== pressCountBefore.current)
      setCursor((now) => (now.mode === "reasons" ? { ...now, mode: "reading", byKey: false } : now));
  }, [pressCount]);

  useEffect(() => view.follow(stage.key), [view, stage.key]);

  /** All the typing in one visit to a field is undone together. */
  const apply = (changed: rules.ReviewState, typingIn: string | null = null): void => {
    if (locked) return;
    const past = history.current;
    if (!typingIn || typingIn !== past.typingIn) past.undo.push({ work: draft.state.work, at: cursor.at });
    Object.assign(past, { redo: [], typingIn });
    draft.change(changed);
  };
  /** By default, a stage that lacks its reason asks for it. */
  const move = (at: number, mode?: Cursor["mode"]): void => {
    const own = draft.state.work.stages[at];
    history.current.typingIn = null;
    if (!locked && own)
      setCursor({ at, mode: mode ?? (asksWhy(own) ? "reasons" : "reading"), byKey: keyboard.acting });
  };
  const goOn = (from: number): void => {
    const left = rules.unfinishedStages(draft.state.work);
    move(left.find((at) => at > from) ?? left[0] ?? from);
  };
  const goOnIfFinished = (at: number): void => {
    if (!rules.unfinishedStages(draft.state.work).includes(at)) goOn(at);
  };
  const travel = (from: Step[], to: Step[]): void => {
    const step = locked ? undefined : from.pop();
    if (!step) return;
    to.push({ work, at: cursor.at });
    draft.change(step.work);
    move(step.at);
  };

  const acceptOriginal = (at: number): void => {
    apply(rules.judge(work, at, "accept"));
    goOn(at);
  };
  /** Accepts the stage as it is on screen, so it never drops an edit. */
  const accept = (at: number): void =>
    work.stages[at]?.verdict === "edit" ? confirm(at) : acceptOriginal(at);
  const reject = (at: number): void => {
    apply(rules.judge(work, at, "reject"));
    move(at, "reasons");
  };
  const edit = (at: number): void => {
    move(at, "editing");
    if (at === cursor.at) document.querySelector<HTMLElement>(".editor textarea")?.focus();
  };
  const finishEditing = (): void => {
    if (stage.verdict === "edit" && !rules.textError(stage)) confirm(cursor.at);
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
  const amend = (changed: rules.ReviewState, at: number): void => {
    if (locked) return;
    apply(changed);
    move(at);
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
    const accepted = rules.acceptRest(work, needsOwnVerdict);
    if (accepted !== work) apply(accepted);
    goOn(-1);
  };

  const keys: Handlers = {
    accept: () => accept(cursor.at),
    acceptOriginal: () => stage.verdict === "edit" && acceptOriginal(cursor.at),
    edit: () => edit(cursor.at),
    reject: () => reject(cursor.at),
    confirm: () => confirm(cursor.at),
    acceptRest,
    significant: toggleSignificant,
    nextStage: () => move(cursor.at + 1),
    previousStage: () => move(cursor.at - 1),
    undo: () => travel(history.current.undo, history.current.redo),
    redo: () => travel(history.current.redo, history.current.undo),
    leave: () =>
      cursor.mode === "editing" ? finishEditing() : cursor.mode === "reasons" && move(cursor.at, "reading"),
    // Words typed at an editor that has lost the focus must not become verdicts.
    ...(cursor.mode === "editing" && {
      allows: (binding) => binding.group === "Viewer" || WHILE_EDITING.includes(binding),
    }),
    ...(cursor.mode === "reasons" &&
      (cursor.byKey || !stage.reasons.length) && {
        choose(position, more) {
          const reason = reasonsFor(stage.key)[position];
          if (reason) giveReason(reason, more);
        },
      }),
  };
  const actions = {
    accept,
    acceptOriginal,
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
  return { work, cursor, locked, keys, apply, move, goOn, goOnIfFinished, ...actions };
}
