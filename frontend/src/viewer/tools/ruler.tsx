import { lengthOf } from "../../domain/geometry";
import { drawMeasurement } from "./measurements";
import type { Tool } from "./tool";

/** Measures a distance in millimetres. */
export const ruler: Tool = {
  section: "measure",
  actions: [
    {
      label: "Measure a distance",
      keys: ["M"],
      button: "Measure",
      run: (view) => view.toggleTool(ruler),
      pressed: (view) => view.state.tool === ruler,
    },
  ],
  drag: (context, from) => drawMeasurement(context, "length", from),
  mark: {
    kind: "length",
    outline: ([[x1, y1] = [0, 0], [x2, y2] = [x1, y1]]) => ({
      shape: <line {...{ x1, y1, x2, y2 }} />,
      box: { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) },
      radius: 0,
    }),
    label: (_context, measurement) => `${lengthOf(measurement).toFixed(1)} mm`,
  },
};
