/** Taking a sentence out of a stage, together with a label, bullet or heading that had nothing else under it. */

import type { Span } from "./textDiff";

const MARKER = String.raw`[ \t]*(?:[-*•][ \t]+|\d{1,3}[.)][ \t]+)?`;
const LABEL = String.raw`[*_]{0,2}\p{L}[\p{L}\p{N} /&,'’()-]{0,40}?[*_]{0,2}:[*_]{0,2}`;
const LAST_LABEL = new RegExp(String.raw`(^${MARKER}|[.!?;][*_]*[ \t]+)(${LABEL})[ \t]*$`, "u");
const FIRST_LABEL = new RegExp(String.raw`^${MARKER}(${LABEL})(?:\s|$)`, "u");
const BARE = new RegExp(String.raw`^(?:${MARKER}|[ \t]*\|[^|]*\|[ \t]*\|?)[ \t]*$`, "u");
const HEADING = new RegExp(String.raw`^(?:(#{1,6})\s.*|(\*\*)[^*.]+\*\*:?|(${MARKER})${LABEL})\s*$`, "u");
const SIDE = /\b(?:left|right)\b/i;
const PART = /\b(?:lobe|apex|base|segment)/i;

const indentOf = (line: string): number => new RegExp(`^${MARKER}`).exec(line)?.[0].length ?? 0;
const headingKind = (line: string): string | undefined => HEADING.exec(line)?.slice(1).join();

/** Whether the line that follows would lose what it is about without this label. */
function leansOn(line: string, label: string, next: string): boolean {
  if (!next.trim()) return false;
  if (indentOf(next) > indentOf(line)) return true;
  const own = FIRST_LABEL.exec(next)?.[1] ?? (headingKind(next) && next);
  return !own || (SIDE.test(label) && !SIDE.test(own) && PART.test(own));
}

export function withoutSentence(text: string, { start, end }: Span): string {
  const above = text.slice(0, start).split("\n");
  const below = text.slice(end).split("\n");
  let before = above.pop() ?? "";
  const [, after = "", lineEnd = ""] = /^[ \t]*(.*)(\r?)/.exec(below.shift() ?? "") ?? [];
  const [, , label] = LAST_LABEL.exec(before) ?? [];
  if (label && (after ? FIRST_LABEL.test(after) : !leansOn(before, label, below[0] ?? "")))
    before = before.slice(0, before.lastIndexOf(label));
  if (!BARE.test(before + after))
    return [...above, (after ? before + after : before.trimEnd()) + lineEnd, ...below].join("\n");

  const heading = above.findLastIndex((line) => line.trim());
  const [kind, next] = [headingKind(above[heading] ?? ""), below.find((line) => line.trim())];
  if (kind && (!next || headingKind(next) === kind) && !leansOn(next ?? "", above[heading] ?? "", next ?? ""))
    above.length = heading;
  if (!above.at(-1)?.trim() && below.length && !below[0]?.trim()) below.shift();
  const joined = [...above, ...below].join("\n");
  return next ? joined : joined.trimEnd();
}
