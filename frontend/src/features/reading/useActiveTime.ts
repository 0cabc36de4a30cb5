import { useEffect } from "react";
import { SIGNS_OF_LIFE } from "../../domain/activity";
import { usePicked } from "../../ui/useStore";
import type { View } from "../../viewer/ViewerStore";
import type { Sheet } from "./reviewDraft";

const IDLE_MS = 60_000;

/** Adds up the time between the reader's actions. A longer pause counts as one minute. */
export function useActiveTime(sheet: Sheet, view: View): void {
  const secondWindow = usePicked(view, (state) => state.secondWindow);
  useEffect(() => {
    let last = performance.now();
    const count = (): void => {
      const now = performance.now();
      sheet.seconds += Math.min(now - last, IDLE_MS) / 1000;
      last = now;
    };
    const windows = secondWindow ? [window, secondWindow] : [window];
    const pairs = windows.flatMap((target) => SIGNS_OF_LIFE.map((kind) => [target, kind] as const));
    for (const [target, kind] of pairs)
      target.addEventListener(kind, count, { capture: true, passive: true });
    return () => {
      for (const [target, kind] of pairs) target.removeEventListener(kind, count, { capture: true });
    };
  }, [sheet, secondWindow]);
}
