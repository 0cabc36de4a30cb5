/** The drafts that this page has opened. They go on saving after the person has moved to another trace. */

import { type DraftEndpoint, DraftStore, type ServerState } from "./DraftStore";

const drafts = new Map<string, DraftStore<unknown, unknown>>();

export function openDraft<Request, Work>(
  name: string,
  now: ServerState<Work>,
  server: DraftEndpoint<Request, Work>,
): DraftStore<Request, Work> {
  for (const [key, { state }] of drafts) {
    if (state.sent) drafts.delete(key);
  }
  if (!drafts.get(name)?.reopen(now))
    drafts.set(name, new DraftStore(name, now, server) as DraftStore<unknown, unknown>);
  return drafts.get(name) as DraftStore<Request, Work>;
}

// The question need not be answered twice when another tab has been asked it too.
addEventListener("storage", () => {
  for (const draft of drafts.values()) {
    if (draft.state.conflict) draft.reconcile();
  }
});

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.atRisk)) event.preventDefault();
});
