/**
 * Keeps pins on their phrases while a text is edited. Each is followed from the text in which it was placed,
 * not from the last keystroke, so it comes back when its words are typed again, pasted or restored.
 */

import type { Place } from "./geometry";
import { type Change, changesBetween, follow, overlaps, type Span } from "./textDiff";

export interface Pin extends Place, Span {
  /** Where it stood in `Pinned.pinnedIn`. */
  placed?: Span;
  /** While its phrase is gone from the text: the words that it was placed on, and those that it last had. */
  lost?: [string, string];
}

export interface Pinned {
  pins: Pin[];
  /** The text in which the pins were placed, if it has changed since. */
  pinnedIn?: string;
}

const WORD = /[\p{L}\p{N}]+/gu;
const WORDS_BEYOND = 2;

const wordCount = (text: string): number => text.match(WORD)?.length ?? 0;

/** Where the phrase stands, unless that is in the middle of a number. */
function occurrences(phrase: string, text: string): Span[] {
  const escaped = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const before = /^\d/.test(phrase) ? "(?<!\\d[.,]?)" : "";
  const after = /\d$/.test(phrase) ? "(?![.,]?\\d)" : "";
  return [...text.matchAll(new RegExp(before + escaped + after, "g"))].map(({ index: start }) => ({
    start,
    end: start + phrase.length,
  }));
}

/** Words that replace a phrase are the phrase. Those that replace a much longer passage are not. */
function inPlace(placed: Span, from: string, changes: readonly Change[], text: string): Span {
  let { start, end } = follow(placed, changes, text);
  const [whole] = occurrences(from.slice(placed.start, placed.end), text.slice(start, end));
  if (whole) return { start: start + whole.start, end: start + whole.end };
  for (const change of changes) {
    const removed = { start: change.was, end: change.was + change.removed.length };
    const beyond = `${from.slice(removed.start, placed.start)} ${from.slice(placed.end, removed.end)}`;
    if (!overlaps(removed, placed) || wordCount(beyond) <= WORDS_BEYOND) continue;
    if (removed.start < placed.start) start = change.end;
    else end = change.start;
  }
  return follow({ start, end }, [], text);
}

/** Makes the text as it stands the one that the pins are followed from. */
export const anchored = (pins: readonly Pin[]): Pinned => ({
  pins: pins.map((pin) => ({ ...pin, placed: undefined })),
  pinnedIn: undefined,
});

export function followPins({ pins, pinnedIn }: Pinned, before: string, text: string): Pinned {
  if (before === text || !pins.length) return { pins, pinnedIn };
  const from = pinnedIn ?? before;
  const [changes, latest] = [changesBetween(from, text), changesBetween(before, text)];
  let moved = false;
  const followed = pins.map((pin): Pin => {
    const placed = pin.placed ?? { start: pin.start, end: pin.end };
    const phrase = from.slice(placed.start, placed.end) || pin.lost?.[0];
    if (!phrase) return { ...pin, placed, start: text.length, end: text.length };
    const span = placed.end > placed.start ? inPlace(placed, from, changes, text) : { start: 0, end: 0 };
    const words = text.slice(span.start, span.end);
    const stands = words === phrase || wordCount(words) > 0;
    const lost = pin.lost ?? [phrase, before.slice(pin.start, pin.end)];
    // A single letter left over from backspacing is too short to identify the phrase elsewhere.
    const [pasted] = (words === phrase || (stands && !pin.lost) ? [] : lost)
      .flatMap((wanted) => (wanted === phrase || wanted.length > 1 ? occurrences(wanted, text) : []))
      .filter((found) => !(stands && overlaps(found, span)) && latest.some((added) => overlaps(found, added)))
      .sort((one, other) => Math.abs(one.start - pin.start) - Math.abs(other.start - pin.start));
    // What is typed in front of a corrected phrase is no part of the correction.
    const last = before.slice(pin.start, pin.end);
    const prefixed =
      !phrase.endsWith(last) &&
      occurrences(last, words).some(({ start, end }) => start && end === words.length);
    const found =
      pasted ?? (prefixed && words !== phrase ? { start: span.end - last.length, end: span.end } : null);
    moved ||= !!found;
    if (found || stands) return { ...pin, ...(found ?? span), placed, lost: undefined };
    const at = placed.end > placed.start ? Math.min(span.start, text.length) : text.length;
    return { ...pin, start: at, end: at, placed, lost };
  });
  return moved ? anchored(followed) : { pins: followed, pinnedIn: from };
}
