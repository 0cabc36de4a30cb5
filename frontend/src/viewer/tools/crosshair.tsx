import { crossing } from "../../domain/geometry";
import { pointUnder } from "./measurements";
import type { PaneContext, Tool } from "./tool";

/** Links the three planes. */
export const crosshair: Tool = {
  gestures: [["Show a point in every plane", ["Click"]]],
  click: (context, at) => context.view.goTo(pointUnder(context, at)),
  Overlay: ReferenceLine,
};

/** Shows where the plane that the wheel would scroll crosses this one. */
function ReferenceLine({ context: { view, scan, plane, transform } }: { context: PaneContext }) {
  if (view.plane === plane || !view.state.indices) return null;
  const [from, to] = crossing(scan, view.state.indices, plane, view.plane);
  const [[x1, y1], [x2, y2]] = [transform.toScreen(from), transform.toScreen(to)];
  return (
    <svg className="reference" aria-hidden>
      <line {...{ x1, y1, x2, y2 }} />
    </svg>
  );
}
