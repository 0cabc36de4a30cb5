import { PLANES } from "../../domain/geometry";
import { nextOf, type Tool } from "./tool";

/** Chooses the plane in the large pane, and whether the other two are shown beside it. */
export const layout: Tool = {
  gestures: [["Enlarge a view", ["Double click"]]],
  actions: [
    {
      label: "Show one view or three",
      keys: ["L"],
      button: "Layout",
      run: (view) => view.set({ alone: !view.state.alone, hovered: null }),
      pressed: (view) => view.state.alone,
    },
    {
      label: "Enlarge the next plane",
      keys: ["V"],
      run: (view) => view.set({ main: nextOf(PLANES, view.state.main), hovered: null }),
    },
  ],
  doubleClick: ({ view, plane }) =>
    view.set(plane === view.state.main ? { alone: !view.state.alone } : { main: plane, hovered: null }),
};
