import { type CSSProperties, useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";

interface Props {
  tracesOnScan: Schemas["Mark"][];
  current: number;
  open(id: number): void;
}

/** A square for each of the reader's traces on this scan. They shrink to keep to one row. */
export function TraceSquares({ tracesOnScan, current, open }: Props) {
  const row = useRef<HTMLDivElement>(null);
  const position = tracesOnScan.findIndex(({ id }) => id === current);
  useEffect(() => {
    row.current?.children[position]?.scrollIntoView({ block: "nearest" });
  }, [position]);
  return (
    <div ref={row} style={{ "--count": tracesOnScan.length } as CSSProperties}>
      {tracesOnScan.map(({ id, mark }, at) => (
        <button
          key={id}
          type="button"
          tabIndex={-1}
          title={`Trace ${at + 1}: ${mark}`}
          data-mark={mark}
          aria-current={id === current}
          onClick={() => open(id)}
        />
      ))}
    </div>
  );
}
