import { useMemo } from "react";
import { type Anatomy, candidatesOf, captionOf, regionsOf } from "../../domain/anatomy";
import { nearestIndex, pixelOf, pointAt } from "../../domain/geometry";
import { outlineOf, type RegionMap, sectionOf } from "../../domain/regionMap";
import { count } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { useAnatomy } from "../useAnatomy";
import { goBack, goToNextCandidate, type Visit } from "../visits";
import type { Action, PaneContext, Tool } from "./tool";

const BACK: Action = { label: "Go back to the last view", keys: ["Shift+B", "\\"], run: goBack };
const CANDIDATE: Action = {
  label: "Next automatic candidate for a nodule or effusion",
  keys: ["Shift+N"],
  run: goToNextCandidate,
};

/** Outlines the scan's regions, and says which one the reader has gone to. */
export const anatomy: Tool = {
  actions: [
    {
      label: "Show or hide outlines",
      keys: ["Shift+O"],
      button: "Outlines",
      run: (view) => view.set({ outlines: !view.state.outlines }),
      pressed: (view) => view.state.outlines,
    },
    BACK,
    CANDIDATE,
  ],
  Overlay,
};

const flashes = new WeakMap<Visit, number>();
let visits = 0;

/** A key that is new for each visit, so that the flash starts again. */
function flashOf(visit: Visit): number {
  if (!flashes.has(visit)) flashes.set(visit, ++visits);
  return flashes.get(visit) ?? 0;
}

function Overlay({ context }: { context: PaneContext }) {
  const { view, plane } = context;
  const { outlines, link, visit, main } = view.state;
  const { anatomy, candidateMap, settled } = useAnatomy(view);
  const candidate = visit && candidatesOf(visit.link, anatomy)[visit.candidate ?? -1];
  const current = visit?.link ?? (outlines ? link : null);
  const codes = current ? regionsOf(current, anatomy).flatMap((one) => one.codes) : [];
  const kind = outlines ? "current" : "current flash";
  return (
    <>
      {anatomy && outlines && <Outline context={context} map={anatomy.map} kind="all" />}
      {anatomy && !candidate && codes.length > 0 && (
        <Outline
          key={visit && flashOf(visit)}
          context={context}
          map={anatomy.map}
          codes={codes}
          kind={kind}
        />
      )}
      {candidate && candidateMap && (
        <Outline
          key={flashOf(visit)}
          context={context}
          map={candidateMap}
          codes={candidate.codes}
          kind={kind}
        />
      )}
      {plane === main && visit && <Caption {...{ context, visit, anatomy, settled }} />}
      {plane === main && !visit && outlines && settled && !anatomy?.regions.length && (
        <div className="visit" role="status">
          No regions are known for this scan.
        </div>
      )}
    </>
  );
}

interface OutlineProps {
  context: PaneContext;
  map: RegionMap;
  codes?: readonly number[];
  kind: string;
}

function Outline({ context: { scan, plane, index, transform }, map, codes, kind }: OutlineProps) {
  const { width, height } = transform.grid;
  const own = nearestIndex(map, plane, pointAt(scan, plane, index, width / 2, height / 2));
  // biome-ignore lint/correctness/useExhaustiveDependencies: the codes are compared by value
  const path = useMemo(
    () => outlineOf(sectionOf(map, plane, own), map.grids[plane].width, codes),
    [map, plane, own, String(codes)],
  );
  const onScreen = (x: number, y: number) =>
    transform.toScreen(pixelOf(scan, plane, index, pointAt(map, plane, own, x, y)));
  const [[x, y], [rightX, rightY], [downX, downY]] = [onScreen(0, 0), onScreen(0.5, 0), onScreen(0, 0.5)];
  return (
    <svg className={`outline ${kind}`} aria-hidden>
      <path d={path} transform={`matrix(${[rightX - x, rightY - y, downX - x, downY - y, x, y]})`} />
    </svg>
  );
}

interface CaptionProps {
  context: PaneContext;
  visit: Visit;
  anatomy: Anatomy | null;
  settled: boolean;
}

function Caption({ context: { view }, visit: { link, candidate }, anatomy, settled }: CaptionProps) {
  const candidates = candidatesOf(link, anatomy);
  const words =
    candidate !== undefined
      ? `Automatic ${link.candidates} candidate ${candidate + 1} of ${candidates.length}. It may be wrong.`
      : settled
        ? captionOf(link, regionsOf(link, anatomy))
        : "This scan's regions are still being found.";
  return (
    <div className="visit" role="status" onPointerDown={(event) => event.stopPropagation()}>
      <span>{words}</span>
      {candidates.length > Number(candidate !== undefined) && view.state.link === link && (
        <KeyButton command={CANDIDATE} onClick={() => goToNextCandidate(view)}>
          {candidate === undefined ? `Show ${count(candidates.length, "automatic candidate")}` : "Next"}
        </KeyButton>
      )}
      <KeyButton command={BACK} onClick={() => goBack(view)}>
        Go back
      </KeyButton>
    </div>
  );
}
