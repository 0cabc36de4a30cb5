/** How long it is since the person did anything, which the server needs for its idle time-out. */

export const ACTIVITY_EVENTS = ["keydown", "pointerdown", "pointermove", "wheel"];

// The wall clock, since performance.now() stops while a laptop sleeps.
let last = Date.now();

export const idleSeconds = (): number => Math.max(0, Math.floor((Date.now() - last) / 1000));

export function watchActivity(target: EventTarget): void {
  const note = (): void => {
    last = Date.now();
  };
  for (const kind of ACTIVITY_EVENTS) target.addEventListener(kind, note, { capture: true, passive: true });
}
