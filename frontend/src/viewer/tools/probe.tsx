import { regionAt } from "../../domain/anatomy";
import { pointAt } from "../../domain/geometry";
import { OUTSIDE } from "../../domain/reslice";
import { capitalised, valueText } from "../../domain/vocabulary";
import { anatomyOf } from "../visits";
import type { Tool } from "./tool";

/** Shows the value of the pixel under the pointer, in HU where the scan has them, and names its structure. */
export const probe: Tool = {
  Overlay({ context: { view, scan, plane, index, transform, picture }, pointer }) {
    const anatomy = anatomyOf(view);
    const pixel = pointer && transform.toPixel(pointer);
    const value =
      pixel &&
      transform.holds(pixel) &&
      picture?.[Math.round(pixel[1]) * transform.grid.width + Math.round(pixel[0])];
    const region = pixel && anatomy && regionAt(anatomy, pointAt(scan, plane, index, ...pixel));
    return (
      <div className="corner" data-corner="bottom right">
        {region && <div data-testid="structure">{capitalised(region.name)}</div>}
        <div data-testid="value">
          {typeof value === "number" &&
            value !== OUTSIDE &&
            `${valueText(value, scan.scale)} ${scan.unit}`.trim()}
        </div>
      </div>
    );
  },
};
