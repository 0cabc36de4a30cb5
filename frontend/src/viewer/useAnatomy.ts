import { useSelector, useStore } from "../ui/useStore";
import type { ViewerStore } from "./ViewerStore";
import { VolumeAnatomy } from "./VolumeAnatomy";

const NONE = new VolumeAnatomy(0);

/** The regions of the scan that is on screen. */
export const useAnatomy = (view: ViewerStore) =>
  useStore(useSelector(view, (state) => state.volume?.regions ?? NONE));
