import type { Action, Tool } from "./tool";

const by =
  (slices: number): Action["run"] =>
  (view) =>
    view.scroll(slices);

/** Moves through the slices of a scan, or the pictures of an image set. The wheel is handled in pointer.ts. */
export const scroll: Tool = {
  worksOnImageSets: true,
  gestures: [["Scroll slices", ["Wheel", "Two fingers"]]],
  actions: [
    { label: "Previous slice", keys: ["ArrowUp"], repeats: true, run: by(-1) },
    { label: "Next slice", keys: ["ArrowDown"], repeats: true, run: by(1) },
    { label: "Ten slices back", keys: ["PageUp"], repeats: true, run: by(-10) },
    { label: "Ten slices forward", keys: ["PageDown"], repeats: true, run: by(10) },
    { label: "First slice", keys: ["Home"], run: by(Number.NEGATIVE_INFINITY) },
    { label: "Last slice", keys: ["End"], run: by(Number.POSITIVE_INFINITY) },
  ],
};
