/** Hands mouse and trackpad events to the tools. */

import type { Pair } from "../domain/camera";
import { clamp } from "../domain/geometry";
import { TOOLS, toolsFor } from "./tools";
import { type CameraContext, CLICK_PIXELS, type Drag, type PaneContext } from "./tools/tool";
import { dragWindow } from "./tools/windowLevel";

const TRACKPAD_PIXELS = 24;
let wheel = { at: 0, rest: 0 };

export function onWheel({ view, plane, transform }: CameraContext, event: WheelEvent, at: Pair): void {
  event.preventDefault();
  // Browsers report a pinch as a wheel event with Ctrl held.
  if (event.ctrlKey) {
    view.setCamera(plane, transform.zoomed(Math.exp(-clamp(event.deltaY, -20, 20) / 100), at));
    return;
  }
  // One notch of a wheel is one slice, whatever distance the system reports. A trackpad's small steps add up.
  const notch = event.deltaMode !== 0 || Math.abs(event.deltaY) >= 50 || event.timeStamp - wheel.at > 150;
  const steps = notch ? Math.sign(event.deltaY) : Math.trunc((wheel.rest + event.deltaY) / TRACKPAD_PIXELS);
  wheel = { at: event.timeStamp, rest: notch ? 0 : wheel.rest + event.deltaY - steps * TRACKPAD_PIXELS };
  if (steps) view.scroll(steps, plane);
}

export function pressOnSlice(context: PaneContext, event: PointerEvent, from: Pair): Drag {
  const { view, transform, picture } = context;
  const onPicture = !!picture && transform.holds(transform.toPixel(from));
  const click = (): void => {
    if (onPicture) for (const tool of TOOLS) tool.click?.(context, from);
  };
  return (
    claimedDrag(context, event, from) ??
    (onPicture ? view.state.tool?.drag?.(context, from) : null) ??
    dragOrClick(dragWindow(context, from), from, click)
  );
}

export function pressOnImage(
  context: CameraContext,
  event: PointerEvent,
  from: Pair,
  click: () => void,
): Drag {
  return claimedDrag(context, event, from) ?? dragOrClick(dragWindow(context, from), from, click);
}

function claimedDrag(context: CameraContext, event: PointerEvent, from: Pair): Drag | null {
  for (const tool of toolsFor(!!context.view.state.imageSet)) {
    const drag = tool.claimDrag?.(context, event, from);
    if (drag) return dragOrClick(drag, from);
  }
  return null;
}

/** Holds a drag back until the pointer has really moved. A press that never does is a click. */
function dragOrClick(drag: Drag, from: Pair, click?: () => void): Drag {
  let moved = false;
  return {
    move(to) {
      moved ||= Math.hypot(to[0] - from[0], to[1] - from[1]) >= CLICK_PIXELS;
      if (moved) drag.move(to);
    },
    end: () => (moved ? drag.end?.() : click?.()),
  };
}
