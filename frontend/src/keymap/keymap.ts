/**
 * The keys for reviewing. The handlers, the hints on buttons and the key help are all built from this table.
 * A key may serve one command on a list of findings and another on a trace.
 * The viewer's keys are declared by its tools, in viewer/tools/.
 */

export interface Binding {
  group: "Findings" | "Review" | "Traces" | "Viewer";
  label: string;
  keys: readonly string[];
  /** Holding the key repeats it. Never so for a verdict. */
  repeats?: boolean;
  whileTyping?: boolean;
}

export const KEYMAP = {
  confirmFinding: { group: "Findings", label: "Confirm the row", keys: ["A"] },
  correctFinding: { group: "Findings", label: "Correct its side, place, size or degree", keys: ["E"] },
  denyFinding: { group: "Findings", label: "Not there, or for a normal row, not so", keys: ["R"] },
  unsure: { group: "Findings", label: "Unsure", keys: ["S"] },
  confirmNormal: { group: "Findings", label: "Confirm the normal rows together", keys: ["F", "Shift+A"] },
  addFinding: { group: "Findings", label: "Add a missed finding", keys: ["Q"] },
  wordings: { group: "Findings", label: "Show all its wordings", keys: ["Y"] },
  reportRow: { group: "Findings", label: "Report that it was misread", keys: ["X"] },
  pickAnswer: { group: "Findings", label: "In a dispute, take the next reader's answer", keys: ["Shift+Q"] },
  skipScan: { group: "Findings", label: "Can't judge this examination", keys: ["Shift+S"] },
  accept: { group: "Review", label: "Accept the stage as shown", keys: ["A"] },
  acceptOriginal: { group: "Review", label: "Drop the edit and accept the original", keys: ["Shift+E"] },
  edit: { group: "Review", label: "Edit the stage", keys: ["E"] },
  reject: { group: "Review", label: "Reject the stage", keys: ["R"] },
  acceptRest: { group: "Review", label: "Accept the remaining stages", keys: ["F", "Shift+A"] },
  confirm: { group: "Review", label: "Keep this verdict and go on", keys: ["Enter"] },
  takeOffer: { group: "Review", label: "Take the proposed correction", keys: ["Y"] },
  takeOfferAndGoOn: { group: "Review", label: "Take it and go on", keys: ["Shift+Y"] },
  strike: { group: "Review", label: "Strike the marked or chosen sentence", keys: ["Z"] },
  nextSentence: { group: "Review", label: "Choose the next sentence", keys: ["."], repeats: true },
  previousSentence: { group: "Review", label: "Choose the previous sentence", keys: [","], repeats: true },
  nextOption: { group: "Review", label: "Change the answer to the next option", keys: ["Q"] },
  significant: { group: "Review", label: "Clinically significant", keys: ["X"] },
  nextStage: { group: "Review", label: "Next stage or row", keys: ["J"], repeats: true },
  previousStage: { group: "Review", label: "Previous stage or row", keys: ["K"], repeats: true },
  textDown: { group: "Review", label: "Scroll the text down", keys: ["Shift+ArrowDown"], repeats: true },
  textUp: { group: "Review", label: "Scroll the text up", keys: ["Shift+ArrowUp"], repeats: true },
  pin: { group: "Review", label: "Pin the selected phrase or the row to the scan", keys: ["P"] },
  goThere: { group: "Review", label: "Go to the row's anatomy, or the stage's next", keys: ["/", "Shift+G"] },
  takePinCorrection: { group: "Review", label: "Change the words to fit their pin", keys: ["Shift+P"] },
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
  findings: { group: "Traces", label: "Your findings on this scan", keys: ["Shift+F"] },
  rank: {
    group: "Traces",
    label: "In a comparison, see the outputs side by side and rank them",
    keys: ["Shift+R"],
  },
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
  const typedSymbol = /^[[\]?+=/\\]$/.test(press.key);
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
