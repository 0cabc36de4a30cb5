/**
 * The keys for reviewing. The handlers, the hints on buttons and the key help are all built from this table.
 * The viewer's keys are declared by its tools, in viewer/tools/.
 */

export interface Binding {
  group: "Review" | "Traces" | "Viewer";
  label: string;
  keys: readonly string[];
  /** Holding the key repeats it. Never so for a verdict. */
  repeats?: boolean;
  whileTyping?: boolean;
}

export const KEYMAP = {
  accept: { group: "Review", label: "Accept the stage as shown", keys: ["A"] },
  acceptOriginal: { group: "Review", label: "Drop the edit and accept the original", keys: ["Shift+E"] },
  edit: { group: "Review", label: "Edit the stage", keys: ["E"] },
  reject: { group: "Review", label: "Reject the stage", keys: ["R"] },
  acceptRest: { group: "Review", label: "Accept the remaining stages", keys: ["F", "Shift+A"] },
  confirm: { group: "Review", label: "Keep this verdict and go on", keys: ["Enter"] },
  takeOffer: { group: "Review", label: "Make your earlier correction here too", keys: ["Y"] },
  significant: { group: "Review", label: "Clinically significant", keys: ["X"] },
  nextStage: { group: "Review", label: "Next stage", keys: ["J"], repeats: true },
  previousStage: { group: "Review", label: "Previous stage", keys: ["K"], repeats: true },
  textDown: { group: "Review", label: "Scroll the text down", keys: ["Shift+ArrowDown"], repeats: true },
  textUp: { group: "Review", label: "Scroll the text up", keys: ["Shift+ArrowUp"], repeats: true },
  pin: { group: "Review", label: "Pin the selected phrase to the scan", keys: ["P"] },
  comment: { group: "Review", label: "Comment", keys: ["C"] },
  pick: { group: "Review", label: "In a dispute, take the next reader's verdict", keys: ["Q"] },
  undo: { group: "Review", label: "Undo", keys: ["U", "Ctrl+Z"] },
  redo: { group: "Review", label: "Redo", keys: ["Shift+U", "Ctrl+Shift+Z"] },
  leave: { group: "Review", label: "Finish typing, or deselect a tool", keys: ["Escape"], whileTyping: true },
  submit: { group: "Traces", label: "Submit and next", keys: ["Ctrl+Enter"], whileTyping: true },
  overrule: {
    group: "Traces",
    label: "Submit despite a contradiction",
    keys: ["Ctrl+Shift+Enter"],
    whileTyping: true,
  },
  skip: { group: "Traces", label: "Can't judge", keys: ["S"] },
  previousTrace: { group: "Traces", label: "Previous trace on this scan", keys: ["["] },
  nextTrace: { group: "Traces", label: "Next trace on this scan", keys: ["]"] },
  back: { group: "Traces", label: "Back to the last trace submitted", keys: ["B"] },
  report: { group: "Traces", label: "Original report", keys: ["H"] },
  guidelines: { group: "Traces", label: "Guidelines", keys: ["G"] },
  help: { group: "Traces", label: "Show this help", keys: ["?"] },
} as const satisfies Record<string, Binding>;

export type Command = keyof typeof KEYMAP;
export const BINDINGS = Object.entries(KEYMAP) as [Command, Binding][];

/** The keys that choose from a list, such as the reasons, in its order. */
export const CHOICE_KEYS = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "0", "Z"];

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

/** The press as the table spells it. Digits, and letters of other alphabets, go by the key's position. */
export function spell(press: Press): string {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(press.code)?.[1];
  const typedSymbol = /^[[\]?+=]$/.test(press.key);
  const positional =
    digit && !typedSymbol && (press.key.length === 1 || press.key === "Dead") ? digit : undefined;
  const foreign = /^(?!\p{Script=Latin})\p{L}$/u.test(press.key)
    ? /^Key(.)$/.exec(press.code)?.[1]
    : undefined;
  const key = positional ?? foreign ?? (press.key === " " ? "Space" : press.key);
  // AltGr, which some layouts need for a bracket, is reported as Ctrl and Alt.
  const composed = typedSymbol && press.altKey;
  return [
    (press.ctrlKey || press.metaKey) && !composed && "Ctrl",
    press.altKey && !composed && "Alt",
    press.shiftKey && !typedSymbol && "Shift",
    key.length === 1 ? key.toUpperCase() : key,
  ]
    .filter(Boolean)
    .join("+");
}

const SIGNS: Record<string, string> = { Enter: "↵", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

export function written(keys: string): string {
  const mac = /Mac|iPad/.test(navigator.platform);
  return keys
    .split(/\+(?=.)/)
    .map((key) => (key === "Ctrl" && mac ? "⌘" : (SIGNS[key] ?? key)))
    .join(" ");
}
