import { type ReactNode, useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";
import { count, number } from "../../domain/vocabulary";
import { useKeys } from "../../keymap/useKeys";
import { Card, FindingRow } from "./FindingRow";
import { groupRivals, type Row, type Said } from "./rows";
import { Wordings } from "./Wordings";

export const SECTIONS = {
  present: "Said to be there",
  uncertain: "May be there",
  absent: "Said to be normal or absent",
};
const NOT_UNDERSTOOD = "not-understood";

interface Props {
  list: Pick<Schemas["FindingList"], "findings" | "not_understood" | "traces"> & { sentences?: number };
  /** The keys of the rows that are open. */
  open: readonly string[];
  onToggle(key: string): void;
  source(said: Said): ReactNode;
  /** Shown under a row's title, whether or not it is open. */
  under?(row: Row): ReactNode;
}

export function FindingList({ list, open, onToggle, source, under }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const step = (by: number): void => {
    const tops = [...(element.current?.querySelectorAll<HTMLElement>(".finding-top") ?? [])];
    const at = tops.findIndex((top) => top.parentElement?.contains(document.activeElement));
    tops[at < 0 ? 0 : at + by]?.focus();
  };
  useKeys({ nextStage: () => step(1), previousStage: () => step(-1) });
  // Someone who comes back from a trace finds the row that they left.
  useEffect(() => element.current?.querySelector<HTMLElement>("[aria-expanded=true]")?.focus(), []);

  const opening = (key: string) => ({ open: open.includes(key), onToggle: () => onToggle(key) });
  const groups = groupRivals(list.findings);
  const unread = list.not_understood.length;
  return (
    <div ref={element} className="finding-list">
      {Object.entries(SECTIONS).map(([status, title]) => {
        const own = groups.filter(([first]) => first.status === status);
        return (
          own.length > 0 && (
            <section key={status} aria-label={title}>
              <h3>{title}</h3>
              {own.map((group) => (
                <div key={group[0].key} className="finding-group" data-rivals={group.length > 1}>
                  {group.map((row) => (
                    <FindingRow
                      key={row.key}
                      row={row}
                      traces={list.traces}
                      under={under?.(row)}
                      {...opening(row.key)}
                    >
                      <Wordings sentences={row.mentions} source={source} />
                    </FindingRow>
                  ))}
                </div>
              ))}
            </section>
          )
        );
      })}
      {unread > 0 && (
        <section aria-label="Not understood">
          <h3>Not understood</h3>
          <div className="finding-group">
            <Card
              top={
                <span className="finding-name">
                  <b>{count(unread, "sentence")}</b>{" "}
                  {list.sentences && (
                    <span className="dim">of {number(list.sentences)} in the observations</span>
                  )}
                </span>
              }
              {...opening(NOT_UNDERSTOOD)}
            >
              <Wordings sentences={list.not_understood} source={source} />
            </Card>
          </div>
        </section>
      )}
    </div>
  );
}
