/** The orientation letters and the corner text of a pane. */

import type { Pair } from "../domain/camera";
import { along, depthsOf, sideOf } from "../domain/geometry";

import { capitalised, valueText } from "../domain/vocabulary";
import type { PaneContext } from "./tools/tool";

export function Sides({ context: { scan, transform } }: { context: PaneContext }) {
  const { right, down } = transform.grid;
  const sides = { right, bottom: down, left: along([0, 0, 0], right, -1), top: along([0, 0, 0], down, -1) };
  return Object.entries(sides).map(([edge, direction]) => (
    <span key={edge} className="side" data-edge={edge}>
      {sideOf(direction)}
      {scan.orientation_assumed && "?"}
    </span>
  ));
}

function describe({ view, scan, plane }: PaneContext, range: Pair): string {
  const { projection } = view.state;
  const rounded = (value: number): number => Number(value.toFixed(2));
  if (projection === "slice")
    return plane === "axial" && scan.thickness ? ` · ${rounded(scan.thickness)} mm` : "";
  const depths = depthsOf(scan, plane);
  const one = plane === "axial" ? scan.usual_step : (depths[1] ?? 0) - (depths[0] ?? 0);
  const thickness = (depths[range[1]] ?? 0) - (depths[range[0]] ?? 0) + one;
  return ` · ${projection === "mip" ? "MIP" : "MinIP"} ${Number(thickness.toFixed(1))} mm`;
}

export function Corners({ context, range }: { context: PaneContext; range: Pair }) {
  const { view, scan, plane, index, transform } = context;
  const { window, main, inverted } = view.state;
  const { age, sex, kernel, contrast } = scan.facts;
  const facts = [[age && `${age} y`, sex].filter(Boolean).join(" "), kernel, contrast]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <div className="corner" data-corner="top left">
        {plane === main && <div className="scan-name">{scan.name}</div>}
        <div>{capitalised(plane) + describe(context, range)}</div>
        {plane === main && <div>{facts}</div>}
      </div>
      <div className="corner" data-corner="top right" data-testid="slice">
        {index + 1} / {transform.grid.count}
      </div>
      {plane === main && (
        <div className="corner" data-corner="bottom left" data-testid="window">
          W {valueText(window.width, Math.abs(scan.scale))} L {valueText(window.center, scan.scale)}
          {inverted && " · Inverted"}
        </div>
      )}
    </>
  );
}
