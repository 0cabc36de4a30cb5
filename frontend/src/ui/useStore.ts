import { useSyncExternalStore } from "react";
import type { Store } from "../domain/store";

export function useStore<State>(store: Pick<Store<State>, "state" | "subscribe">): State {
  return useSyncExternalStore(store.subscribe, () => store.state);
}

/** Renders again only when the picked value changes. */
export function useSelector<State, Value>(store: Store<State>, pick: (state: State) => Value): Value {
  return useSyncExternalStore(store.subscribe, () => pick(store.state));
}
