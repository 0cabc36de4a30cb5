import type { ReactNode } from "react";
import { count } from "../../domain/vocabulary";
import { detailsOf, type Row } from "./rows";
import "./findings.css";

interface Opening {
  open: boolean;
  onToggle(): void;
  /** Shown while it is open. */
  children: ReactNode;
}

/** A card of the list, which opens when its top is clicked. */
export function Card({
  top,
  status,
  open,
  onToggle,
  children,
}: Opening & { top: ReactNode; status?: string }) {
  return (
    <div className="finding" data-status={status}>
      <button type="button" className="finding-top" aria-expanded={open} onClick={onToggle}>
        {top}
      </button>
      {open && <div className="finding-body">{children}</div>}
    </div>
  );
}

/** `traces` is how many the whole list was made from. */
export function FindingRow({ row, traces, children, ...opening }: Opening & { row: Row; traces: number }) {
  const warnings = [
    ...row.disagreements.map(({ message }) => message),
    ...(row.left_out_of_report ? ["The report trace leaves it out."] : []),
  ];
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
      {row.sizes.length > 1 && (
        <div className="chips">
          {row.sizes.map(({ mm, traces }) => (
            <span key={mm} className="chip">
              {mm} mm in {count(traces, "trace")}
            </span>
          ))}
        </div>
      )}
      {children}
    </Card>
  );
}
