/** Measurements and pins, drawn over a picture. */

import { type PointerEvent, useLayoutEffect, useRef } from "react";
import { lengthOf, nearestIndex, type Place, pixelOf } from "../domain/geometry";
import { arrange, type Box, leader } from "../domain/labelLayout";
import { regionValues, reslice } from "../domain/reslice";
import { valueText } from "../domain/vocabulary";
import type { PaneContext } from "./pointer";

export interface Mark {
  place: Place;
  /** A pin's number or letter. A mark without one is a measurement, which may be adjusted. */
  number?: number | string;
}

export const millimetres = (length: number): string => `${length.toFixed(length < 10 ? 1 : 0)} mm`;

function reading({ scan, plane, index }: PaneContext, place: Place): string {
  if (place.kind === "point") return "";
  if (place.kind === "length") return `${lengthOf(place).toFixed(1)} mm`;
  const slice = reslice(scan, plane, index);
  const center = pixelOf(scan, plane, index, place.points[0] ?? []);
  const values = slice && regionValues(slice, scan.grids[plane], center, lengthOf(place));
  const mean =
    values &&
    `${valueText(values.mean, scan.scale)} ± ${valueText(values.deviation, Math.abs(scan.scale))} ${scan.unit}`;
  return `${mean ?? "No value"} · ⌀ ${millimetres(2 * lengthOf(place))}`;
}

function boxOf(element: HTMLElement): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  const pane = element.offsetParent?.getBoundingClientRect();
  return { x: x - (pane?.x ?? 0), y: y - (pane?.y ?? 0), width, height };
}

interface Props {
  context: PaneContext;
  marks: readonly Mark[];
  onGrab(event: PointerEvent, place: Place, end: number): void;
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
  const drawn = visible.map((mark) => {
    const ends = mark.place.points.map((point) => transform.toScreen(pixelOf(scan, plane, index, point)));
    const [[x, y] = [0, 0], [toX, toY] = [x, y]] = ends;
    const radius = { point: 9, region: Math.hypot(toX - x, toY - y), length: 0 }[mark.place.kind];
    const box = radius
      ? { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }
      : { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) };
    return { ...mark, ends, x, y, toX, toY, radius, box };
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
  return drawn.map(({ place, number, ends, x, y, toX, toY, radius }, key) => {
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
          {radius ? <circle cx={x} cy={y} r={radius} /> : <line x1={x} y1={y} x2={toX} y2={toY} />}
          {place.kind !== "point" &&
            ends.map(([cx, cy], end) => (
              <circle
                key={end ? "to" : "from"}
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
          disabled={!view.state.pinRequest}
          onPointerDown={(event) => event.stopPropagation()}
          onClick={() => view.offer(place)}
        >
          {number && <span className="pin-number">{number}</span>}
          {reading(context, place)}
        </button>
      </div>
    );
  });
}
