import { clamp, PLANES } from "../domain/geometry";
import { toggleSecondWindow } from "./SecondWindow";
import { PRESETS, type ViewerStore } from "./ViewerStore";

const after = <T>(values: readonly T[], value: T): T | undefined =>
  values[(values.indexOf(value) + 1) % values.length];

/** What each of the viewer's keys does. Its buttons call the same. */
export function commandsOf(view: ViewerStore) {
  const zoom = (factor: number): void => {
    const camera = view.state.cameras[view.plane];
    view.setCamera(view.plane, { ...camera, zoom: clamp(camera.zoom * factor, 0.5, 30) });
  };
  return {
    sliceUp: () => view.scroll(-1),
    sliceDown: () => view.scroll(1),
    pageUp: () => view.scroll(-10),
    pageDown: () => view.scroll(10),
    firstSlice: () => view.scroll(Number.NEGATIVE_INFINITY),
    lastSlice: () => view.scroll(Number.POSITIVE_INFINITY),
    soft: () => view.set({ window: PRESETS.soft }),
    lung: () => view.set({ window: PRESETS.lung }),
    bone: () => view.set({ window: PRESETS.bone }),
    brain: () => view.set({ window: PRESETS.brain }),
    zoomIn: () => zoom(1.25),
    zoomOut: () => zoom(0.8),
    measure: () => view.toggleTool("length"),
    region: () => view.toggleTool("region"),
    erase: () => view.set({ measurements: view.state.measurements.slice(0, -1) }),
    projection: () =>
      view.set({ projection: after(["slice", "mip", "minip"] as const, view.state.projection) }),
    layout: () => view.set({ alone: !view.state.alone, hovered: null }),
    enlarge: () => view.set({ main: after(PLANES, view.state.main), hovered: null }),
    cine: () => view.set({ cine: !view.state.cine }),
    invert: () => view.set({ inverted: !view.state.inverted }),
    reconstruction: () => {
      const { scan } = view;
      const next =
        scan &&
        after(
          scan.reconstructions.map(({ id }) => id),
          scan.id,
        );
      if (next) view.switchTo(next);
    },
    detach: () => toggleSecondWindow(view),
    reset: () => view.reset(),
    leave: () => view.state.tool !== "window" && view.requestPin(null),
  };
}
