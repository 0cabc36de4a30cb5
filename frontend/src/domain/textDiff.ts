/** What an edit changed, word by word, and where a phrase is afterwards. */

import { diffArrays } from "diff";

export interface Span {
  start: number;
  end: number;
}

/** The new text has `start` to `end` where the old one had `removed`, which began at `was`. */
export interface Change extends Span {
  removed: string;
  was: number;
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}\p{M}]+(?:[.,]\p{N}+)*|./gsu) ?? [];

export function changesBetween(before: string, after: string): Change[] {
  if (before === after) return [];
  const parts = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: 1500 });
  if (!parts) return [{ start: 0, end: after.length, removed: before, was: 0 }];
  const changes: Change[] = [];
  let [at, was] = [0, 0];
  for (const part of parts) {
    const text = part.value.join("");
    const last = changes.at(-1);
    if (part.added || part.removed) {
      // Changes that only a space separates read better as one.
      const joins = last && /^ ?$/.test(after.slice(last.end, at));
      const change = joins ? last : { start: at, end: at, removed: "", was };
      change.end = at + (part.added ? text.length : 0);
      change.removed = before.slice(change.was, was + (part.removed ? text.length : 0));
      if (!joins) changes.push(change);
    }
    if (!part.removed) at += text.length;
    if (!part.added) was += text.length;
  }
  return changes;
}

/** Follows a phrase through changes. It takes in words that replace its own, but not those added beside it. */
export function follow<T extends Span>(span: T, changes: readonly Change[], after: string): T {
  let { start, end } = span;
  for (const change of changes) {
    const wasEnd = change.was + change.removed.length;
    if (wasEnd <= span.start) start = change.end + span.start - wasEnd;
    else if (change.was <= span.start) start = change.start;
    if (change.was < span.end) end = change.end + Math.max(0, span.end - wasEnd);
  }
  const phrase = after.slice(start, Math.max(start, end));
  if (phrase.trim()) start += phrase.length - phrase.trimStart().length;
  return { ...span, start, end: start + phrase.trim().length };
}

/** As the server compares: without differences of white space or Unicode form, and nothing looser. */
export function sameText(one: string, other: string): boolean {
  const comparable = (text: string): string =>
    text
      .normalize("NFC")
      .replace(/\p{White_Space}+/gu, " ")
      .trim();
  return one === other || comparable(one) === comparable(other);
}

export const overlaps = (one: Span, other: Span): boolean => one.start < other.end && other.start < one.end;
