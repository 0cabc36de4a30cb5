/** The radiologist's words for the codes that the API uses. */

export const REASONS = {
  false_finding: "Finding is not there",
  missed_finding: "Missed finding",
  wrong_location: "Wrong side or location",
  wrong_severity: "Wrong size or severity",
  false_comparison: "False comparison",
  missed_comparison: "Missed comparison",
  does_not_follow: "Does not follow",
  misread_question: "Misread the question",
  cites_report: "Cites a report",
  wording: "Wording only",
  other: "Other",
  wrong_option: "Wrong option",
  wrong_order: "Wrong order",
  wrong_match: "Wrong match",
} as const;
export type Reason = keyof typeof REASONS;

const OF_THE_PICTURE: Reason[] = ["false_finding", "missed_finding", "wrong_location"];

/** The reasons that are offered for a stage, in the order of their keys. */
export function reasonsFor(stageKey: string): Reason[] {
  const [name] = stageKey.split("_");
  if (name === "question" || name === "reference")
    return [...OF_THE_PICTURE, "wrong_option", "wording", "other"];
  if (["history", "step", "diagnosis", "turn"].includes(name ?? ""))
    return [...OF_THE_PICTURE, "wrong_order", "wrong_match", "does_not_follow", "wording", "other"];
  return codesOf(REASONS).slice(0, codesOf(REASONS).indexOf("other") + 1);
}

export const SKIP_REASONS = {
  wrong_body_part: "Wrong body part",
  unreadable_scan: "Unreadable scan",
  flawed_question: "Flawed question",
  needs_prior: "Needs a prior study",
  outside_field: "Outside my field",
} as const;
export type SkipReason = keyof typeof SKIP_REASONS;

export const WAYS = {
  "findings-first": [
    "Findings first",
    "A reader checks a scan's findings once. Each trace then shows what agrees with them and what does not.",
  ],
  "findings-only": [
    "Findings only",
    "They then read only the scan's conflicting traces, also those outside the sample. It is the quickest, but gives no error estimate.",
  ],
  traces: ["Trace by trace", "A reader judges every sentence of each trace against the scan."],
} as const;

export const JUDGED = { accept: "accepted", edit: "edited", reject: "rejected" };

const TASK_TYPES = new Map([
  ["closedended", "Multiple choice"],
  ["openended", "Open question"],
  ["report", "Report"],
  ["case", "Case"],
  ["run", "A model's turns"],
]);

export const taskTypeName = (code: string): string => TASK_TYPES.get(code) ?? code;
export const number = (value: number): string => value.toLocaleString("en").replace("-", "−");
export const count = (value: number, noun: string): string =>
  `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const when = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const codesOf = <Code extends string>(words: Record<Code, unknown>): Code[] =>
  Object.keys(words) as Code[];
export const day = (date: string): string =>
  new Date(date).toLocaleDateString(undefined, {
    day: "numeric",
    month: "short",
    timeZone: "UTC",
    ...(date.slice(0, 4) !== String(new Date().getFullYear()) && { year: "numeric" }),
  });

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  const hours = seconds / 3600;
  return hours < 1.5
    ? `${Math.round(seconds / 60)} min`
    : `${number(Number(hours.toFixed(hours < 20 ? 1 : 0)))} h`;
}

/** With a decimal near either end, where whole points would hide most of the difference. */
export function percent(share: number): string {
  const fromEnd = Math.min(share, 1 - share);
  const isEnd = fromEnd < 1e-9;
  if (!isEnd && fromEnd < 0.0005) return share < 0.5 ? "<0.1%" : ">99.9%";
  return `${(100 * share).toFixed(!isEnd && fromEnd < 0.1 ? 1 : 0)}%`;
}

export const stageName = (key: string): string =>
  capitalised(key.replace(/^reason(?=_|$)/, "reasoning").replaceAll("_", " "));

export const CHECKS = {
  option: "Not among the options",
  side: "Sides differ",
  lobe: "Lobes differ",
  size: "Sizes differ",
  presence: "There and not there",
  unobserved: "Never observed",
  cites_report: "Cites a report",
  empty: "Empty",
  cut_off: "Cut off",
  repeated: "Repeats itself",
  other_traces: "Other traces differ",
  report: "The report differs",
  omission: "Finding left out",
} as const;

/** A value of a prepared scan in the units of its source, which was multiplied by `scale`. */
export const valueText = (value: number, scale: number): string =>
  String(Number((Math.round(value) / scale).toPrecision(6))).replace("-", "−");

/** A DICOM examination is known only by a digest, so its scan's name stands for it. */
export const examinationName = ({
  examination,
  scan,
}: {
  examination: string;
  scan: { name: string };
}): string => (scan.name.startsWith(examination) ? examination : scan.name);
