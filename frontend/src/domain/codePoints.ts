import type { Span } from "./textDiff";

/** The server counts code points, and JavaScript counts UTF-16 units. This moves spans of one text into units. */
export function inUnitsOf(text: string): <T extends Span>(span: T) => T {
  const units = [0];
  for (const character of text) units.push((units.at(-1) ?? 0) + character.length);
  const at = (offset: number): number => units[Math.max(0, offset)] ?? text.length;
  return (span) => ({ ...span, start: at(span.start), end: at(span.end) });
}
