import { createElement } from "react";
import type { Pair } from "../../domain/camera";
import { clamp } from "../../domain/geometry";
import { kindOf } from "../Coverage";
import { PRESETS, type ViewerState } from "../ViewerStore";
import type { Action, CameraContext, Drag, Tool } from "./tool";

function preset(name: string, key: string, window: ViewerState["window"]): Action {
  return {
    icon: createElement("i", { className: "swatch", "data-of": kindOf(window) }),
    label: `${name} window`,
    keys: [key],
    button: name,
    run: (view) => view.set({ window }),
    pressed: ({ state }) => state.window.center === window.center && state.window.width === window.width,
  };
}

export const windowLevel: Tool = {
  section: "window",
  gestures: [["Window and level", ["Drag"]]],
  actions: [
    preset("Soft tissue", "1", PRESETS.soft),
    preset("Lung", "2", PRESETS.lung),
    preset("Bone", "3", PRESETS.bone),
    { ...preset("Brain", "4", PRESETS.brain), button: undefined, icon: undefined },
  ],
};

/** What a drag does when no other tool takes it: sideways sets the width, and up or down the level. */
export function dragWindow({ view }: CameraContext, from: Pair): Drag {
  const { center, width } = view.state.window;
  const rate = clamp(width / 400, 0.5, 6);
  return {
    move: (to) =>
      view.set({
        window: {
          center: clamp(Math.round(center + (to[1] - from[1]) * rate), -32000, 32000),
          width: clamp(Math.round(width + (to[0] - from[0]) * rate), 2, 64000),
        },
      }),
  };
}
