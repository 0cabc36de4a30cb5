import type { Tool } from "./tool";

export const pan: Tool = {
  worksOnImageSets: true,
  gestures: [["Pan", ["Middle drag", "Shift drag"]]],
  claimDrag: ({ view, plane, transform }, event, from) =>
    event.button === 1 || event.shiftKey
      ? { move: (to) => view.setCamera(plane, transform.panned([to[0] - from[0], to[1] - from[1]])) }
      : null,
};
