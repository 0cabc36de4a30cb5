/** PNG and JPEG pictures. Nothing is known of their values, scale or sides, so none of those is shown. */

import { useElementSize } from "@mantine/hooks";
import { type PointerEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Schemas } from "../api/client";
import { type Pair, ScreenTransform } from "../domain/camera";

import { KeyButton } from "../keymap/KeyButton";

import { useStore } from "../ui/useStore";

import type { Mark } from "./Marks";
import { onWheel, pressOnImage } from "./pointer";
import { Toolbar } from "./Toolbar";
import type { Drag } from "./tools/tool";
import { AS_STORED, type SetImage, type ViewerStore } from "./ViewerStore";
import "./imageSet.css";

interface Props {
  view: ViewerStore;
  scan: Schemas["Scan"];
  imageSet: readonly SetImage[];
  pins?: readonly Mark[];
  pinButton?: ReactNode;
  end?: ReactNode;
  advice?: ReactNode;
}

const addressOf = (scan: Schemas["Scan"], { file }: SetImage): string =>
  `/api/v1/scans/${scan.id}/figures/${file}`;

export function ImageSet({ view, scan, imageSet, pins = [], pinButton, end, advice }: Props) {
  useLayoutEffect(() => view.openImageSet(scan.id, scan.content, imageSet), [view, scan, imageSet]);
  const state = useStore(view);
  const image =
    state.scanId === scan.id ? imageSet.find(({ number }) => number === state.imageNumber) : undefined;
  return (
    <>
      <Toolbar isImageSet view={view} scan={null} pinButton={pinButton} end={end} />
      {image && state.stage && !image.stages.includes(state.stage) && (
        <div className="viewer-notices" role="status">
          {image.stages.length
            ? "This picture belongs to another step."
            : "No step uses this picture, so a model was not shown it."}
        </div>
      )}
      {image?.file ? (
        <Picture key={`${scan.id} ${image.file}`} {...{ view, scan, image, pins }} />
      ) : (
        <div className="viewer-message" role="status">
          <strong>{image ? "This picture is missing" : "No picture to show yet"}</strong>
          <p>{image?.cause}</p>
          {!scan.content && advice}
        </div>
      )}
      {image && (image.title || image.caption || image.credit.length > 0) && (
        <section className="image-caption" aria-label="Caption">
          <b>{image.title}</b> {image.caption}
          <small>{image.credit.map(([column, value]) => `${column}: ${value}`).join(" · ")}</small>
        </section>
      )}
      {imageSet.length > 1 && (
        <nav className="image-strip" aria-label="Pictures">
          {imageSet.map((one) => (
            <button
              key={one.number}
              type="button"
              tabIndex={-1}
              aria-current={one === image}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => view.showImage(one.number)}
            >
              {one.file ? <img src={addressOf(scan, one)} alt="" /> : <i>Missing</i>}
              {one.title}
            </button>
          ))}
        </nav>
      )}
    </>
  );
}

interface PictureProps extends Pick<Props, "view" | "scan"> {
  image: SetImage;
  pins: readonly Mark[];
}

function Picture({ view, scan, image, pins }: PictureProps) {
  const { cameras, window, inverted, pinRequest, pressCount } = useStore(view);
  const { ref, ...box } = useElementSize<HTMLElement>();
  const [failed, setFailed] = useState(false);
  const drag = useRef<Drag>(null);
  const [width, height] = [image.width ?? 1, image.height ?? 1];
  const grid = { width, height, count: 1, origin: [], right: [1, 0, 0], down: [0, 1, 0], step: [] };
  const transform = new ScreenTransform(grid, cameras.axial, [box.width, box.height]);
  const context = { view, plane: "axial", transform } as const;
  const [left, top] = transform.toScreen([-0.5, -0.5]);
  const slope = ((inverted ? -1 : 1) * 255) / window.width;
  const levels = { type: "linear", slope, intercept: 0.5 - (slope * window.center) / 255 };
  const pane = useRef<HTMLDivElement>(null);
  const within = (event: { clientX: number; clientY: number }): Pair => {
    const { x = 0, y = 0 } = pane.current?.getBoundingClientRect() ?? {};
    return [event.clientX - x, event.clientY - y];
  };
  // React's own wheel listener is passive, so it could not stop a pinch from zooming the page.
  useEffect(() => {
    const element = pane.current;
    const turn = (event: WheelEvent): void => onWheel(context, event, within(event));
    element?.addEventListener("wheel", turn, { passive: false });
    return () => element?.removeEventListener("wheel", turn);
  });
  const press = (event: PointerEvent<HTMLElement>): void => {
    const from = within(event);
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    view.set({ pressCount: pressCount + 1 });
    drag.current = pressOnImage(context, event.nativeEvent, from, () => {
      const pixel = transform.toPixel(from);
      if (!pinRequest || !transform.holds(pixel)) return;
      const points = [[...pixel.map((value) => Math.round(value * 10) / 10), image.number]];
      view.finishMeasurement({
        scan: scan.id,
        content: scan.content,
        kind: "point",
        points,
        plane: "figure",
        ...window,
      });
    });
  };
  if (failed) {
    return (
      <div className="viewer-message" role="alert">
        <strong>This picture could not be loaded</strong>
        <KeyButton className="outlined" onClick={() => setFailed(false)}>
          Try again
        </KeyButton>
      </div>
    );
  }
  return (
    <section ref={ref} className="image-view" aria-label="Picture">
      <div
        ref={pane}
        className="pane"
        data-aiming={!!pinRequest}
        onPointerDown={press}
        onPointerMove={(event) => drag.current?.move(within(event))}
        onPointerUp={() => drag.current?.end?.()}
        onLostPointerCapture={() => {
          drag.current = null;
        }}
        onMouseDown={(event) => event.preventDefault()}
        onContextMenu={(event) => event.preventDefault()}
        role="none"
      >
        <img
          src={addressOf(scan, image)}
          alt={image.title}
          draggable={false}
          style={{
            left,
            top,
            width: width * transform.perMillimetre,
            height: height * transform.perMillimetre,
          }}
          onLoad={() => view.set({ shown: scan.content })}
          onError={() => setFailed(true)}
        />
        <svg aria-hidden>
          <filter id="levels" colorInterpolationFilters="sRGB">
            <feComponentTransfer>
              <feFuncR {...levels} />
              <feFuncG {...levels} />
              <feFuncB {...levels} />
            </feComponentTransfer>
          </filter>
        </svg>
        {pins.map(({ place, number }) => {
          const [x = 0, y = 0, on] = place.points[0] ?? [];
          const [cx, cy] = transform.toScreen([x, y]);
          return (
            place.content === scan.content &&
            on === image.number && (
              <div key={`${number} ${x} ${y}`} className="mark">
                <svg aria-hidden>
                  <circle cx={cx} cy={cy} r={9} />
                </svg>
                <span className="mark-label" style={{ top: cy, left: cx + 21, pointerEvents: "none" }}>
                  <span className="pin-number">{number}</span>
                </span>
              </div>
            )
          );
        })}
        <span className="corner" data-corner="bottom left">
          {width} × {height} px
          {(window !== AS_STORED || inverted) && " · contrast changed"}
        </span>
      </div>
    </section>
  );
}
