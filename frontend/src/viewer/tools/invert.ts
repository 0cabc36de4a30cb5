import type { Tool } from "./tool";

export const invert: Tool = {
  worksOnImageSets: true,
  actions: [
    {
      label: "Invert the grey scale",
      keys: ["I"],
      button: "Invert",
      run: (view) => view.set({ inverted: !view.state.inverted }),
      pressed: (view) => view.state.inverted,
    },
  ],
};
