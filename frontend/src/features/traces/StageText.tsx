import { Fragment, type MouseEvent, type ReactNode, useMemo } from "react";
import { type Line, layOut, type StyledSpan } from "../../domain/markup";
import { type Change, changesBetween, type Span } from "../../domain/textDiff";
import "./traces.css";

export interface Note extends Span {
  chip: ReactNode;
}

/** `kind` is a class for those characters. */
export interface Highlight extends Span {
  kind: string;
}

interface Props {
  highlights?: readonly Highlight[];
  text: string;
  /** When given, what differs from it is marked word by word. */
  original?: string;
  notes?: readonly Note[];
  changedLinesOnly?: boolean;
  onClick?(event: MouseEvent): void;
}

const INSERTED = "inserted";

/** Writes a text's runs in order, with what was removed and each note's chip at its place between them. */
class LineWriter {
  private readonly insets: { at: number; whole: boolean; node: ReactNode }[];
  /** Where each class begins and ends. Like the insets they are kept last first, and used up as it writes. */
  private readonly edges: { at: number; kind: string; by: number }[];
  private readonly depths = new Map<string, number>();

  constructor(
    private readonly text: string,
    changes: readonly Change[],
    notes: readonly Note[],
    highlights: readonly Highlight[],
  ) {
    this.edges = [
      ...changes.map((change) => ({ ...change, kind: INSERTED })),
      ...notes.map((note) => ({ ...note, kind: "pinned" })),
      ...highlights,
    ]
      .flatMap(({ start, end, kind }) => [
        { at: start, kind, by: 1 },
        { at: end, kind, by: -1 },
      ])
      .sort((one, other) => other.at - one.at);
    const removed = changes.filter((change) => change.removed.trim());
    this.insets = [
      ...notes.map(({ end, chip }) => ({ at: end, whole: false, node: chip })),
      ...removed.map(({ start, removed }) => ({
        at: start,
        whole: removed.includes("\n"),
        node: <del>{removed.trim().includes("\n") ? removed.trim() : removed.replaceAll("\n", "")}</del>,
      })),
    ]
      .sort((one, other) => one.at - other.at)
      .reverse();
  }

  upTo(offset: number, wholeLinesOnly = false): ReactNode[] {
    const due: ReactNode[] = [];
    for (
      let next = this.insets.at(-1);
      next && next.at <= offset && (next.whole || !wholeLinesOnly);
      next = this.insets.at(-1)
    ) {
      due.push(<Fragment key={`inset ${this.insets.length}`}>{next.node}</Fragment>);
      this.insets.pop();
    }
    return due;
  }

  private kindsAt(offset: number): string[] {
    for (let edge = this.edges.at(-1); edge && edge.at <= offset; edge = this.edges.at(-1)) {
      this.depths.set(edge.kind, (this.depths.get(edge.kind) ?? 0) + edge.by);
      this.edges.pop();
    }
    return [...this.depths].flatMap(([kind, depth]) => (depth > 0 ? kind : []));
  }

  spans(spans: readonly StyledSpan[]): ReactNode[] {
    const written: ReactNode[] = [];
    for (const { start, end, bold, italic } of spans) {
      let from = start;
      do {
        const kinds = this.kindsAt(from);
        const to = Math.min(end, this.edges.at(-1)?.at ?? end);
        const Tag = kinds.includes(INSERTED) ? "ins" : bold ? "strong" : italic ? "em" : "span";
        const classes = [bold && "bold", italic && "italic", ...kinds.filter((kind) => kind !== INSERTED)];
        written.push(
          ...this.upTo(from),
          <Tag key={from} data-at={from} className={classes.filter(Boolean).join(" ") || undefined}>
            {this.text.slice(from, to)}
          </Tag>,
        );
        from = to;
      } while (from < end);
    }
    return written;
  }

  line(line: Line): ReactNode {
    const gone = this.upTo(line.start, true);
    const cells = line.cells.map((spans) => this.spans(spans));
    cells.at(-1)?.push(...this.upTo(line.end));
    const role = line.kind === "heading" && { role: "heading", "aria-level": 4 };
    return (
      <Fragment key={line.start}>
        {gone.length > 0 && <div className="line">{gone}</div>}
        <div
          className="line"
          data-kind={line.kind}
          data-indent={line.indent}
          data-spaced={line.afterBlank}
          {...role}
        >
          {cells.map((cell, column) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a cell is known by its column
            <div key={column}>{cell}</div>
          ))}
        </div>
      </Fragment>
    );
  }
}

export function StageText({
  text,
  original = text,
  notes = [],
  highlights = [],
  changedLinesOnly,
  onClick,
}: Props) {
  const lines = useMemo(() => layOut(text), [text]);
  const changes = useMemo(() => changesBetween(original, text), [original, text]);
  const writer = new LineWriter(text, changes, notes, highlights);
  const marked = [...changes, ...notes];
  const written = lines
    .filter(
      (line) => !changedLinesOnly || marked.some(({ start, end }) => start <= line.end && end >= line.start),
    )
    .map((line) => writer.line(line));
  const rest = writer.upTo(Number.POSITIVE_INFINITY);
  return (
    // biome-ignore lint/a11y: the links in it are reached with a key of their own
    <div className="stage-text" onClick={onClick}>
      {written}
      {rest.length > 0 && <div className="line">{rest}</div>}
      {!lines.length && !rest.length && <div className="line dim">This stage is empty.</div>}
    </div>
  );
}

/**
 * The characters selected in a card's own text, without the white space at either end.
 * What the card quotes, such as a correction on offer, has offsets into another text.
 */
export function selectedSpan(card: Element): Span | null {
  const selection = getSelection();
  const range = selection && !selection.isCollapsed ? selection.getRangeAt(0) : null;
  const spans = [...card.querySelectorAll<HTMLElement>(":scope > .stage-text [data-at]")].flatMap(
    ({ firstChild: node, dataset }) => {
      if (!node || !range?.intersectsNode(node)) return [];
      const from = node === range.startContainer ? range.startOffset : 0;
      const part = (node.textContent ?? "").slice(
        from,
        node === range.endContainer ? range.endOffset : undefined,
      );
      const start = Number(dataset.at) + from + part.length - part.trimStart().length;
      return part.trim() ? { start, end: start + part.trim().length } : [];
    },
  );
  const [first, last] = [spans[0], spans.at(-1)];
  return first && last ? { start: first.start, end: last.end } : null;
}

/** Where in a card's own text a click on `target` fell. Null if it was elsewhere, or selected something. */
export function clickedOffset(card: Element, target: Element): number | null {
  const selection = getSelection();
  const own = target instanceof HTMLElement && target.closest(".stage-text")?.parentElement === card;
  if (!own || !target.dataset.at || !selection?.isCollapsed || selection.anchorNode !== target.firstChild)
    return null;
  return Number(target.dataset.at) + Math.min(selection.anchorOffset, (target.textContent?.length ?? 1) - 1);
}
