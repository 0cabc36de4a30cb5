import { boxAround, regionsOf, WINDOWS } from "../domain/anatomy";
import { codesOf } from "../domain/vocabulary";
import { useStore } from "../ui/useStore";
import { reachOf, runsOf } from "./Coverage";
import type { PaneContext } from "./tools/tool";
import { useAnatomy } from "./useAnatomy";

/** Beside the slice bar: a line for each window where its slices have been shown, and the current region. */
export function CoverageStrip({ context: { view, scan, plane } }: { context: PaneContext }) {
  useStore(view.coverage);
  const { anatomy } = useAnatomy(view);
  const stack = view.coverage.stackOf(scan, plane);
  if (!stack) return null;
  const { depths, shown, normal } = stack;
  const bars = (things: readonly unknown[] = []) =>
    runsOf(things).map(([first, end]) => (
      <i
        key={first}
        style={{
          top: `${(100 * first) / depths.length}%`,
          height: `${(100 * (end - first)) / depths.length}%`,
        }}
      />
    ));
  const regions = view.state.link ? regionsOf(view.state.link, anatomy) : [];
  const [low, high] = reachOf(boxAround(regions), normal);
  const counts = codesOf(WINDOWS).map(
    (name) => `${shown[name]?.filter(Boolean).length ?? 0} in the ${WINDOWS[name]} window`,
  );
  const words = `Slices shown, of ${depths.length}: ${counts.join(", ")}`;
  return (
    <div className="coverage" role="img" aria-label={words} title={words}>
      <div data-of="region">
        {regions.length > 0 && bars(depths.map((depth) => depth >= low && depth <= high))}
      </div>
      {codesOf(WINDOWS).map((name) => (
        <div key={name} data-of={name}>
          {bars(shown[name])}
        </div>
      ))}
    </div>
  );
}
