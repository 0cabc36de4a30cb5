import type { ReactNode } from "react";
import { count } from "../../domain/vocabulary";
import { detailsOf, type Row } from "./rows";
import "./findings.css";

interface Opening {
  open: boolean;
  onToggle(): void;
  /** Shown while it is open. */
  children: ReactNode;
  under?: ReactNode;
}

/** A card of the list, which opens when its top is clicked. */
export function Card({
  top,
  status,
  open,
  onToggle,
  under,
  children,
}: Opening & { top: ReactNode; status?: string }) {
  return (
    <div className="finding" data-status={status}>
      <button type="button" className="finding-top" aria-expanded={open} onClick={onToggle}>
        {top}
      </button>
      {under}
      {open && <div className="finding-body">{children}</div>}
    </div>
  );
}

/** `traces` is how many the whole list was made from. */
export function FindingRow({ row, traces, children, ...opening }: Opening & { row: Row; traces: number }) {
  const warnings = warningsOf(row);
  const top = (
    <>
      <span className="finding-name">
        <b>{row.title}</b> <span className="dim">{detailsOf(row)}</span>
      </span>{" "}
      <span className="finding-count">
        {count(row.traces, "trace")}
        <span className="meter">
          <span style={{ width: `${(100 * row.traces) / traces}%` }} />
        </span>
      </span>{" "}
      {warnings.length > 0 && <span className="finding-warnings">{warnings.join("\n")}</span>}
    </>
  );
  return (
    <Card top={top} status={row.status} {...opening}>
      <SizeChips row={row} />
      {children}
    </Card>
  );
}

export const warningsOf = (row: Row): string[] => [
  ...row.disagreements.map(({ message }) => message),
  ...(row.left_out_of_report ? ["The report trace leaves it out."] : []),
];

export function SizeChips({ row }: { row: Row }) {
  if (row.sizes.length < 2) return null;
  return (
    <div className="chips">
      {row.sizes.map(({ mm, traces, disputed }) => (
        <span key={mm} className={disputed ? "chip wanted" : "chip"}>
          {mm} mm in {count(traces, "trace")}
        </span>
      ))}
    </div>
  );
}
