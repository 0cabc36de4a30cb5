import { useEffect } from "react";
import { useSelector } from "../../ui/useStore";
import type { ControlProps, Tool } from "./tool";

const FRAME_MS = 66;

/** Plays the large pane's slices in a loop. */
export const cine: Tool = {
  actions: [
    {
      label: "Play or stop cine",
      keys: ["N"],
      button: "Cine",
      run: (view) => view.set({ cine: !view.state.cine }),
      pressed: (view) => view.state.cine,
    },
  ],
  Controls: Player,
};

function Player({ view }: ControlProps) {
  const playing = useSelector(view, (state) => state.cine);
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(() => {
      const { main, indices } = view.state;
      view.setIndex(main, ((indices?.[main] ?? 0) + 1) % (view.scan?.grids[main].count ?? 1));
    }, FRAME_MS);
    return () => clearInterval(timer);
  }, [view, playing]);
  return null;
}
