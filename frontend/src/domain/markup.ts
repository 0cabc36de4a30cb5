/**
 * Lays a stage out as headings, lists, labelled rows and tables, keeping every character's offset.
 * Only the markup itself is hidden: a reader must see each word that they are asked to approve.
 */

import { Lexer, type Token } from "marked";

export interface StyledSpan {
  start: number;
  end: number;
  bold: boolean;
  italic: boolean;
}

export interface Line {
  kind: "text" | "heading" | "item" | "labelled" | "row";
  start: number;
  end: number;
  indent: number;
  afterBlank: boolean;
  /** An item has its marker, empty for a bullet, and its text. A labelled line has its label and its text. */
  cells: StyledSpan[][];
}

const HEADING = /^\s*#{1,6}\s+(?=\S)/;
const BULLET = /^\s*[-*•]\s+(?=\S)/;
const NUMBERED = /^\s*(\d{1,3}[.)]|\(?[a-z]\))\s+(?=\S)/i;
const LABEL = /^(\*\*|__)?(\p{L}[\p{L}\p{N} /&,'’-]{0,34}?)(?::\1|\1:)(?:\s+|$)/u;
const TABLE_ROW = /^\s*\|.*\|\s*$/;
const TABLE_RULE = /^[\s|:-]+$/;
// Matching emphasis takes time that grows with the square of the number of marks.
const MARK_LIMIT = 200;

const plain = (start: number, end: number): StyledSpan[] => [{ start, end, bold: false, italic: false }];

function spansOf(tokens: Token[], start: number, style: Pick<StyledSpan, "bold" | "italic">): StyledSpan[] {
  let at = start;
  return tokens.flatMap((token) => {
    const from = at;
    at += token.raw.length;
    const marks = token.type === "strong" ? 2 : token.type === "em" ? 1 : 0;
    const inner: Token[] = marks && "tokens" in token ? (token.tokens ?? []) : [];
    if (!marks || inner.map(({ raw }) => raw).join("") !== token.raw.slice(marks, -marks)) {
      return { start: from, end: at, ...style };
    }
    return spansOf(inner, from + marks, { ...style, [marks === 2 ? "bold" : "italic"]: true });
  });
}

function inline(text: string, start: number, end: number): StyledSpan[] {
  // Between digits an asterisk is a multiplication sign, as in 5*4*3 mm.
  const source = text.slice(start, end).replace(/(?<=\d)\*(?=\d)/g, "×");
  const marks = source.match(/[*_]/g)?.length ?? 0;
  if (marks < 2 || marks > MARK_LIMIT) return plain(start, end);
  const tokens = Lexer.lexInline(source);
  if (tokens.map(({ raw }) => raw).join("") !== source) return plain(start, end);
  return spansOf(tokens, start, { bold: false, italic: false });
}

function shape(text: string, start: number, end: number, labels: boolean): Pick<Line, "kind" | "cells"> {
  const source = text.slice(start, end);
  const heading = HEADING.exec(source);
  if (heading) return { kind: "heading", cells: [inline(text, start + heading[0].length, end)] };
  if (TABLE_ROW.test(source)) {
    const bars = [...source.matchAll(/\|/g)].map((bar) => start + bar.index);
    return { kind: "row", cells: bars.slice(1).map((bar, at) => inline(text, (bars[at] ?? 0) + 1, bar)) };
  }
  // Options run together on one line are a paragraph, not an item.
  const numbered = /^\s*\(a\).*\s\(b\)\s/i.test(source) ? null : NUMBERED.exec(source);
  const marker = numbered ?? BULLET.exec(source);
  const first = start + source.length - source.trimStart().length;
  const body = marker ? start + marker[0].length : first;
  const label = LABEL.exec(text.slice(body, end));
  if (label && (labels || (!marker && body + label[0].length === end))) {
    const from = body + (label[1]?.length ?? 0);
    const name = [...(numbered ? plain(first, body) : []), ...plain(from, from + (label[2]?.length ?? 0))];
    if (body + label[0].length === end) return { kind: "heading", cells: [name] };
    return { kind: "labelled", cells: [name, inline(text, body + label[0].length, end)] };
  }
  if (!marker) return { kind: "text", cells: [inline(text, body, end)] };
  return { kind: "item", cells: [numbered ? plain(first, body) : [], inline(text, body, end)] };
}

export function layOut(text: string): Line[] {
  const lay = (labels: boolean): Line[] => {
    let previous = 0;
    return [...text.matchAll(/[^\r\n]+/g)].flatMap(({ 0: source, index: start }) => {
      if (!source.trim() || (source.includes("|") && source.includes("--") && TABLE_RULE.test(source)))
        return [];
      const afterBlank = previous > 0 && /\n\s*\n/.test(text.slice(previous, start));
      previous = start + source.length;
      const indent = Math.min(4, (source.length - source.trimStart().length) >> 1);
      return { start, end: previous, indent, afterBlank, ...shape(text, start, previous, labels) };
    });
  };
  // A column of labels helps when there are several. One alone is just a sentence with a colon.
  const labelled = lay(true);
  return labelled.filter(({ kind }) => kind === "labelled").length > 1 ? labelled : lay(false);
}
