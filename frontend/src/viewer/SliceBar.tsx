import { type PointerEvent, useMemo } from "react";
import { runsOf } from "./Coverage";
import type { PaneContext } from "./tools/tool";

/** A scroll bar through the pictures. On the axial view it also shows which have arrived. */
export function SliceBar({ context: { view, scan, plane, index, transform } }: { context: PaneContext }) {
  const { count } = transform.grid;
  const ranges = useMemo(() => (plane === "axial" ? runsOf(scan.slices) : []), [plane, scan]);
  const share = (slices: number): string => `${(100 * slices) / count}%`;
  const seek = (event: PointerEvent<HTMLElement>): void => {
    event.stopPropagation();
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { top, height } = event.currentTarget.getBoundingClientRect();
    view.scroll(
      Math.floor(((event.clientY - top) / height) * count) - (view.state.indices?.[plane] ?? 0),
      plane,
    );
  };
  return (
    <div
      className="slice-bar"
      role="slider"
      tabIndex={-1}
      aria-label={`${plane} slice`}
      aria-orientation="vertical"
      aria-valuemin={1}
      aria-valuemax={count}
      aria-valuenow={index + 1}
      onPointerDown={seek}
      onPointerMove={seek}
    >
      {ranges.map(([first, end]) => (
        <i key={first} style={{ top: share(first), height: share(end - first) }} />
      ))}
      <b style={{ top: share(index + 0.5) }} />
    </div>
  );
}
