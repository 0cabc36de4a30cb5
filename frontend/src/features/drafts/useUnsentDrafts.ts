import { useEffect } from "react";
import { callBackTo } from "./callBack";
import type { DraftStore } from "./DraftStore";
import { storageKeys } from "./localCopies";

export interface DraftKind {
  /** The start of its keys in the browser's storage, up to the id. */
  prefix(person: string): string;
  page(id: number): string;
  open(person: string, id: number): Promise<Pick<DraftStore<unknown, unknown>, "state">>;
}

const CHANGED_ELSEWHERE =
  "This computer has unsent work that you also changed in another tab or on another computer.";

/** Work that a closed tab left unsent is sent when the person comes back, whichever page they open. */
export function useUnsentDrafts(person: string, kind: DraftKind): void {
  useEffect(() => {
    const prefix = kind.prefix(person);
    const keys = storageKeys().filter((key) => key.startsWith(prefix));
    for (const id of new Set(keys.map((key) => Number.parseInt(key.slice(prefix.length), 10)))) {
      if (location.pathname === kind.page(id)) continue;
      kind.open(person, id).then(
        ({ state }) =>
          state.conflict && callBackTo(kind.page(id), CHANGED_ELSEWHERE, "Choose which version to keep"),
        () => {},
      );
    }
  }, [person, kind]);
}
