import { useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { Store } from "../domain/store";
import { BINDINGS, type Binding, CHOICE_KEYS, type Command, spell } from "./keymap";

/** A handler that returns false leaves the key to the next one. */
export type Handlers = Partial<Record<Command, () => unknown>> & {
  /** While given, this has the choice keys before any command. `more` is whether Shift was held. */
  choose?: (position: number, more: boolean) => unknown;
  /** While given, any command that it refuses does nothing, whoever handles it. */
  allows?: (binding: Binding) => boolean;
  /** Keys that are not in the keymap, each with its own handler. */
  shortcuts?: readonly (Binding & { run(): void })[];
};

interface Layer {
  handlers: { current: Handlers };
  inDialog: boolean;
}

const layers = new Set<Layer>();

/** Says whether the choice keys are choosing from a list, and so are not doing what the table says. */
export const choosing = new Store({ now: false });

function noteChoosing(): void {
  const now = [...layers].some(({ handlers }) => handlers.current.choose);
  if (now !== choosing.state.now) choosing.set({ now });
}

/** Renders before the next key is read, so that quick keys never meet the last key's handlers. */
function onKey(event: KeyboardEvent): void {
  keyboard.acting = true;
  try {
    flushSync(() => dispatch(event));
  } finally {
    keyboard.acting = false;
  }
}

/** Tells a handler that buttons share whether a key called it. */
export const keyboard = { acting: false };

/** Typing that reaches the second window belongs to the field that is open in the first. */
function typeInto(field: HTMLTextAreaElement | HTMLInputElement, event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey) return;
  if (field instanceof HTMLInputElement && /^(Enter|Arrow)/.test(event.key)) {
    event.preventDefault();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: event.key, bubbles: true, cancelable: true }));
    return;
  }
  const erases = event.key === "Backspace";
  const text = event.key === "Enter" ? "\n" : event.key;
  if (!erases && [...text].length > 1) return;
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  event.preventDefault();
  field.setRangeText(
    erases ? "" : text,
    erases && start === end ? Math.max(0, start - 1) : start,
    end,
    "end",
  );
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function dispatch(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || !event.key) return;
  let target = event.target as Element;
  const field = document.activeElement;
  const takesText =
    field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && field.type === "text");
  if (target.ownerDocument !== document && takesText) {
    target = field;
    typeInto(field, event);
  }
  const keys = spell(event);
  const typing = !!target.closest?.("textarea, select, input:not([type=checkbox])");
  if (["Enter", "Space"].includes(keys) && target.closest?.("button, a, input, summary")) return;
  const dialog = !!document.querySelector("[role=dialog], [role=menu]");
  const listening = [...layers]
    .filter((layer) => layer.inDialog === dialog)
    .map((layer) => layer.handlers.current);
  const position = CHOICE_KEYS.indexOf(keys.replace("Shift+", ""));
  const choose = listening.find((handlers) => handlers.choose)?.choose;
  if (choose && position >= 0 && !typing) {
    event.preventDefault();
    if (!event.repeat) choose(position, event.shiftKey);
    return;
  }
  const [command, fromKeymap] =
    BINDINGS.find(
      ([name, { keys: bound }]) => bound.includes(keys) && listening.some((handlers) => handlers[name]),
    ) ?? [];
  const shortcut = listening
    .flatMap(({ shortcuts = [] }) => shortcuts)
    .find((one) => one.keys.includes(keys));
  const binding = fromKeymap ?? shortcut;
  if (!binding || (typing && !binding.whileTyping)) return;
  if (listening.some(({ allows }) => allows && !allows(binding))) return;
  for (const handler of command ? listening.map((handlers) => handlers[command]) : [shortcut?.run]) {
    if (handler && ((event.repeat && !binding.repeats) || handler() !== false)) {
      event.preventDefault();
      return;
    }
  }
}

/** Listening twice on one window is harmless, so every user of the keymap may call this. */
export function listenForKeys(target: Window): void {
  target.addEventListener("keydown", onKey);
}

export function useKeys(handlers: Handlers, { inDialog = false } = {}): void {
  const current = useRef(handlers);
  useLayoutEffect(() => {
    current.current = handlers;
    noteChoosing();
  });
  // A layout effect, so that no key is lost between a trace appearing and its handlers being ready.
  useLayoutEffect(() => {
    const layer = { handlers: current, inDialog };
    layers.add(layer);
    listenForKeys(window);
    noteChoosing();
    return () => {
      layers.delete(layer);
      noteChoosing();
    };
  }, [inDialog]);
}
