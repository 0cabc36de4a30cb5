import { circleAround, measurementOf, pointUnder } from "./measurements";
import type { Tool } from "./tool";

/**
 * Gives the clicked point to a page that has asked for one with `ViewerStore.requestPin`.
 * The key and the button belong to that page, because the viewer knows nothing of reviews.
 */
export const pin: Tool = {
  section: "measure",
  worksOnImageSets: true,
  Controls: ({ pinButton }) => pinButton,
  click(context, at) {
    const { view } = context;
    if (view.state.pinRequest)
      view.finishMeasurement(measurementOf(context, "point", [pointUnder(context, at)]));
  },
  mark: { kind: "point", outline: ([centre = [0, 0]]) => circleAround(centre, 9) },
};
