import { limitZoom } from "../../domain/camera";
import type { Action, Tool } from "./tool";

function step(label: string, keys: string[], factor: number): Action {
  return {
    label,
    keys,
    repeats: true,
    // A scan's toolbar has no room for these buttons.
    button: (view) => (view.state.imageSet ? label : undefined),
    run(view) {
      const camera = view.state.cameras[view.plane];
      view.setCamera(view.plane, { ...camera, zoom: limitZoom(camera.zoom * factor) });
    },
  };
}

/** A pinch arrives as a wheel event, so it is handled in pointer.ts. */
export const zoom: Tool = {
  worksOnImageSets: true,
  gestures: [["Zoom", ["Right drag", "Pinch"]]],
  actions: [step("Zoom in", ["+", "="], 1.25), step("Zoom out", ["-"], 0.8)],
  claimDrag: ({ view, plane, transform }, event, from) =>
    event.button === 2 || event.altKey || event.ctrlKey
      ? { move: (to) => view.setCamera(plane, transform.zoomed(Math.exp((from[1] - to[1]) / 200), from)) }
      : null,
};
