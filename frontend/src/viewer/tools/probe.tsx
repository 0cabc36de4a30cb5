import { OUTSIDE } from "../../domain/reslice";
import { valueText } from "../../domain/vocabulary";
import type { Tool } from "./tool";

/** Shows the value of the pixel under the pointer, in HU where the scan has them. */
export const probe: Tool = {
  Overlay({ context: { scan, transform, picture }, pointer }) {
    const pixel = pointer && transform.toPixel(pointer);
    const value =
      pixel &&
      transform.holds(pixel) &&
      picture?.[Math.round(pixel[1]) * transform.grid.width + Math.round(pixel[0])];
    return (
      <div className="corner" data-corner="bottom right" data-testid="value">
        {typeof value === "number" &&
          value !== OUTSIDE &&
          `${valueText(value, scan.scale)} ${scan.unit}`.trim()}
      </div>
    );
  },
};
