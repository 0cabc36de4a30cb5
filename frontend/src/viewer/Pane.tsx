import { type PointerEvent, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Pair, ScreenTransform } from "../domain/camera";
import type { Plane } from "../domain/geometry";
import { project, slabRange } from "../domain/reslice";
import { CoverageStrip } from "./CoverageStrip";
import { type Mark, Marks } from "./Marks";
import { Corners, Sides } from "./overlays";
import { onWheel, pressOnSlice } from "./pointer";
import { SliceBar } from "./SliceBar";
import { SliceCanvas } from "./SliceCanvas";
import { TOOLS } from "./tools";
import { dragPoint } from "./tools/measurements";
import type { Drag, PaneContext } from "./tools/tool";
import type { ViewerStore } from "./ViewerStore";
import type { Scan } from "./Volume";

function useSize(element: { current: HTMLElement | null }, layout: string): Pair {
  const [size, setSize] = useState<Pair>([0, 0]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new layout is measured before it is painted
  useLayoutEffect(() => {
    const pane = element.current;
    if (!pane) return;
    const measure = (): void => setSize([pane.clientWidth, pane.clientHeight]);
    // The pane may be in the second window, whose resizing only its own observer sees.
    const observer = new (pane.ownerDocument.defaultView ?? window).ResizeObserver(measure);
    observer.observe(pane);
    measure();
    return () => observer.disconnect();
  }, [element, layout]);
  return size;
}

interface Props {
  view: ViewerStore;
  scan: Scan;
  plane: Plane;
  index: number;
  marks: readonly Mark[];
}

/** One plane of one scan. Its parent gives it a new key for another scan, so no picture outlives its own. */
export function Pane({ view, scan, plane, index, marks }: Props) {
  const { cameras, window, inverted, projection, slab, main, alone, tool, pinRequest } = view.state;
  const grid = scan.grids[plane];
  const element = useRef<HTMLElement>(null);
  const drag = useRef<Drag>(null);
  const [pointer, setPointer] = useState<Pair | null>(null);
  const size = useSize(element, `${main} ${alone}`);
  const transform = useMemo(
    () => new ScreenTransform(grid, cameras[plane], size),
    [grid, cameras[plane], plane, size],
  );
  const range = useMemo(
    (): Pair => (projection === "slice" ? [index, index] : slabRange(scan, plane, index, slab)),
    [scan, plane, index, projection, slab],
  );
  const picture = useMemo(() => project(scan, plane, range, projection), [scan, plane, range, projection]);
  const missing = useMemo(() => scan.slices.filter((slice) => !slice).length, [scan]);
  const context: PaneContext = { view, scan, plane, index, transform, picture };
  const latest = useRef(context);

  useLayoutEffect(() => {
    latest.current = context;
    if (picture && transform.perMillimetre && (plane === "axial" || !missing))
      view.noteDrawn(scan, plane, index, range);
  });

  const at = useCallback((event: { clientX: number; clientY: number }): Pair => {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return [event.clientX - left, event.clientY - top];
  }, []);

  useEffect(() => {
    // React's own wheel listener is passive, and could not stop a pinch from zooming the page.
    const listener = (event: WheelEvent): void => onWheel(latest.current, event, at(event));
    const pane = element.current;
    pane?.addEventListener("wheel", listener, { passive: false });
    return () => pane?.removeEventListener("wheel", listener);
  }, [at]);

  const begin = (event: PointerEvent, started: Drag): void => {
    event.stopPropagation();
    element.current?.setPointerCapture(event.pointerId);
    drag.current = started;
    // The keys now go to the viewer. A field keeps its selection, which may be about to be pinned.
    if (document.activeElement instanceof HTMLTextAreaElement) document.activeElement.blur();
    view.set({ pressCount: view.state.pressCount + 1 });
  };

  return (
    <section
      ref={element}
      className="pane"
      aria-label={`${plane} view`}
      data-main={plane === main}
      data-aiming={!!(tool || pinRequest)}
      // Keeps the phrase that the reader has selected in the text.
      onMouseDown={(event) => event.preventDefault()}
      onContextMenu={(event) => event.preventDefault()}
      onDoubleClick={() => {
        for (const one of TOOLS) one.doubleClick?.(context);
      }}
      onPointerDown={(event) => begin(event, pressOnSlice(context, event.nativeEvent, at(event)))}
      onPointerMove={(event) => {
        if (view.state.hovered !== plane) view.set({ hovered: plane });
        if (drag.current) drag.current.move(at(event));
        setPointer(at(event));
      }}
      onPointerUp={() => drag.current?.end?.()}
      onLostPointerCapture={() => {
        drag.current = null;
      }}
      onPointerLeave={() => {
        view.set({ hovered: null });
        setPointer(null);
      }}
    >
      <SliceCanvas {...{ picture, transform, window, inverted }} />
      {picture && transform.perMillimetre > 0 && (
        <>
          {TOOLS.map(
            ({ Overlay }, at) =>
              // biome-ignore lint/suspicious/noArrayIndexKey: the table of tools is constant
              Overlay && <Overlay key={at} context={context} pointer={pointer} />,
          )}
          <Marks
            context={context}
            marks={marks}
            onGrab={(event, place, end) => begin(event, dragPoint(context, place, end))}
          />
        </>
      )}
      {!picture && <div className="pane-note">Loading slice {index + 1}…</div>}
      {plane !== "axial" && missing > 0 && (
        <div className="pane-note partial">
          Incomplete: {Math.floor(100 - (100 * missing) / scan.slices.length)}% loaded
        </div>
      )}
      <Sides context={context} />
      <Corners context={context} range={range} />
      {plane === main && <CoverageStrip context={context} />}
      <SliceBar context={context} />
    </section>
  );
}
