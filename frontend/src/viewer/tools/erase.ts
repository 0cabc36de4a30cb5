import type { Tool } from "./tool";

export const erase: Tool = {
  actions: [
    {
      label: "Remove the last measurement",
      keys: ["Delete", "Backspace"],
      run: (view) => view.set({ measurements: view.state.measurements.slice(0, -1) }),
    },
  ],
};
