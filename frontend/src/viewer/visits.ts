/** Going to what a text names, and back again. The view moves only when the reader asks. */

import { type Anatomy, boxAround, candidatesOf, type Link, type Region, regionsOf } from "../domain/anatomy";
import { framing } from "../domain/camera";
import { meetingPoint, PLANES, type Place, type Vector } from "../domain/geometry";
import { PRESETS, type ViewerState, type ViewerStore } from "./ViewerStore";

export interface Visit {
  link: Link;
  /** Which of the link's candidates is shown, if one is. */
  candidate?: number;
}

export type Viewpoint = Pick<ViewerState, "cameras" | "window" | "main" | "projection"> & {
  scan: number;
  point: Vector;
};

const MOST_VIEWPOINTS = 20;

export const anatomyOf = ({ state }: ViewerStore): Anatomy | null =>
  state.volume?.regions.state.anatomy ?? null;

function remember(view: ViewerStore): void {
  const { scan } = view;
  const { indices, cameras, window, main, projection, viewpoints } = view.state;
  if (!scan || !indices) return;
  const now = { scan: scan.id, point: meetingPoint(scan, indices), cameras, window, main, projection };
  view.set({ viewpoints: [...viewpoints, now].slice(-MOST_VIEWPOINTS) });
}

function frame(view: ViewerStore, regions: readonly Region[], visit: Visit): void {
  const { scan } = view;
  if (!scan) return;
  const [first] = regions;
  view.set({
    link: visit.link,
    visit,
    cine: false,
    ...(scan.unit === "HU" && { window: PRESETS[visit.link.window] }),
  });
  if (!first) return;
  for (const plane of PLANES) view.setCamera(plane, framing(scan.grids[plane], boxAround(regions)));
  view.goTo(first.point);
}

/** The reader's own `pin` outranks the region. */
export function goThere(view: ViewerStore, link: Link | null, pin?: Place): void {
  if (!link && !pin) return;
  remember(view);
  if (pin) {
    view.restore(pin);
    view.set({ link, visit: null });
  } else if (link) frame(view, regionsOf(link, anatomyOf(view)), { link });
}

export function goBack(view: ViewerStore): void {
  const last = view.state.viewpoints.at(-1);
  if (!last) return;
  const { scan, point, ...looks } = last;
  view.switchTo(scan);
  view.set({ ...looks, visit: null, cine: false, viewpoints: view.state.viewpoints.slice(0, -1) });
  view.goTo(point);
}

export function goToNextCandidate(view: ViewerStore): void {
  const { link, visit, volume } = view.state;
  const candidates = link ? candidatesOf(link, anatomyOf(view)) : [];
  if (!link || !candidates.length) return;
  const last = visit?.link === link ? visit.candidate : undefined;
  if (last === undefined) remember(view);
  const candidate = ((last ?? -1) + 1) % candidates.length;
  void volume?.regions.loadCandidates();
  frame(view, candidates.slice(candidate, candidate + 1), { link, candidate });
}
