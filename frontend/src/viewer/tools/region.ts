import { lengthOf, pixelOf } from "../../domain/geometry";
import { regionValues, reslice } from "../../domain/reslice";
import { valueText } from "../../domain/vocabulary";
import { circleAround, drawMeasurement, millimetres } from "./measurements";
import type { Tool } from "./tool";

/** A circular region of interest, drawn from its centre, with its mean and standard deviation. */
export const region: Tool = {
  section: "measure",
  actions: [
    {
      label: "Mean HU in a circle (ROI)",
      keys: ["O"],
      button: (view) => (view.scan?.unit === "" ? "Region" : "Region HU"),
      run(view) {
        // Its values come from a single slice, so that is what the reader must see.
        view.set({ projection: "slice" });
        view.toggleTool(region);
      },
      pressed: (view) => view.state.tool === region,
    },
  ],
  drag: (context, from) => drawMeasurement(context, "region", from),
  mark: {
    kind: "region",
    outline: ([centre = [0, 0], edge = centre]) =>
      circleAround(centre, Math.hypot(edge[0] - centre[0], edge[1] - centre[1])),
    label({ scan, plane, index }, measurement) {
      const slice = reslice(scan, plane, index);
      const centre = pixelOf(scan, plane, index, measurement.points[0] ?? []);
      const radius = lengthOf(measurement);
      const values = slice && regionValues(slice, scan.grids[plane], centre, radius);
      const mean =
        values &&
        `${valueText(values.mean, scan.scale)} ± ${valueText(values.deviation, Math.abs(scan.scale))} ${scan.unit}`;
      return `${mean ?? "No value"} · ⌀ ${millimetres(2 * radius)}`;
    },
  },
};
