import { useEffect } from "react";
import { ACTIVITY_EVENTS } from "../../domain/activity";
import { useSelector } from "../../ui/useStore";
import type { ViewerStore } from "../../viewer/ViewerStore";

const IDLE_MS = 60_000;

/** Adds up the time between the reader's actions. A longer pause counts as one minute. */
export function useActiveTime(draft: { seconds: number }, view: ViewerStore): void {
  const secondWindow = useSelector(view, (state) => state.secondWindow);
  useEffect(() => {
    let last = performance.now();
    const count = (): void => {
      const now = performance.now();
      draft.seconds += Math.min(now - last, IDLE_MS) / 1000;
      last = now;
    };
    const windows = secondWindow ? [window, secondWindow] : [window];
    const pairs = windows.flatMap((target) => ACTIVITY_EVENTS.map((kind) => [target, kind] as const));
    for (const [target, kind] of pairs)
      target.addEventListener(kind, count, { capture: true, passive: true });
    return () => {
      for (const [target, kind] of pairs) target.removeEventListener(kind, count, { capture: true });
    };
  }, [draft, secondWindow]);
}
