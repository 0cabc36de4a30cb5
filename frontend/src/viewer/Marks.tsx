/** Measurements and pins, drawn over a picture. */

import { type PointerEvent, useLayoutEffect, useRef } from "react";
import { nearestIndex, pixelOf } from "../domain/geometry";
import { arrange, type Box, leader } from "../domain/labelLayout";
import { TOOLS } from "./tools";
import type { PaneContext } from "./tools/tool";
import { isPinnable, type Measurement } from "./ViewerStore";

export interface Mark {
  place: Measurement;
  /** A pin's number or letter. A mark without one is a measurement, whose points can be dragged. */
  number?: number | string;
}

function boxOf(element: HTMLElement): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  const pane = element.offsetParent?.getBoundingClientRect();
  return { x: x - (pane?.x ?? 0), y: y - (pane?.y ?? 0), width, height };
}

interface Props {
  context: PaneContext;
  marks: readonly Mark[];
  onGrab(event: PointerEvent, place: Measurement, end: number): void;
}

export function Marks({ context, marks, onGrab }: Props) {
  const { view, scan, plane, index, transform } = context;
  const visible = marks.filter(
    ({ place }) =>
      place.scan === scan.id &&
      place.content === scan.content &&
      (place.plane === plane || place.kind === "point") &&
      nearestIndex(scan, plane, place.points[0] ?? []) === index,
  );
  const drawn = visible.flatMap((mark) => {
    const style = TOOLS.find((tool) => tool.mark?.kind === mark.place.kind)?.mark;
    const ends = mark.place.points.map((point) => transform.toScreen(pixelOf(scan, plane, index, point)));
    return style ? { ...mark, ...style.outline(ends), ends, text: style.label?.(context, mark.place) } : [];
  });
  const roots = useRef<(HTMLElement | null)[]>([]);
  // A label's size is known only once it has been laid out.
  useLayoutEffect(() => {
    const letters = roots.current[0]?.closest(".pane")?.querySelectorAll<HTMLElement>(".side") ?? [];
    const wanted = drawn.flatMap(({ box: mark, radius }, at) => {
      const [label, line] = [
        roots.current[at]?.querySelector("button"),
        roots.current[at]?.querySelector(".leader"),
      ];
      return label && line
        ? { mark, radius, label, line, size: [label.offsetWidth, label.offsetHeight] as const }
        : [];
    });
    const boxes = arrange(wanted, transform.size, Array.from(letters, boxOf));
    for (const [at, { mark, radius, label, line }] of wanted.entries()) {
      const box = boxes[at];
      label.style.visibility = box ? "" : "hidden";
      line.setAttribute("visibility", box ? "inherit" : "hidden");
      if (!box) continue;
      Object.assign(label.style, { left: `${box.x}px`, top: `${box.y}px` });
      for (const [name, value] of Object.entries(leader(box, mark, radius)))
        line.setAttribute(name, `${value}`);
    }
  });
  return drawn.map(({ place, number, ends, shape, text }, key) => {
    return (
      <div
        // biome-ignore lint/suspicious/noArrayIndexKey: a mark has no state and no id
        key={key}
        className="mark"
        data-kind={place.kind}
        ref={(root) => {
          roots.current[key] = root;
        }}
      >
        <svg aria-hidden>
          <line className="leader" />
          {shape}
          {ends.length > 1 &&
            ends.map(([cx, cy], end) => (
              <circle
                // biome-ignore lint/suspicious/noArrayIndexKey: a point is known by its position
                key={end}
                className={number ? "end" : "end handle"}
                {...{ cx, cy, r: 2.5 }}
                onPointerDown={number ? undefined : (event) => onGrab(event, place, end)}
              />
            ))}
        </svg>
        <button
          type="button"
          tabIndex={-1}
          className="mark-label"
          disabled={!view.state.pinRequest || !isPinnable(place)}
          onPointerDown={(event) => event.stopPropagation()}
          onClick={() => view.finishMeasurement(place)}
        >
          {number && <span className="pin-number">{number}</span>}
          {text}
        </button>
      </div>
    );
  });
}
