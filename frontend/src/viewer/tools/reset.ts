import type { Tool } from "./tool";

export const reset: Tool = {
  worksOnImageSets: true,
  actions: [{ label: "Reset the view", keys: ["Space"], button: "Reset", run: (view) => view.reset() }],
};
