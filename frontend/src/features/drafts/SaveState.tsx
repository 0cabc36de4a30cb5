import { login } from "../../api/client";
import { useStore } from "../../ui/useStore";
import type { DraftStore } from "./DraftStore";

export function SaveState<Request, Work>({ draft }: { draft: DraftStore<Request, Work> }) {
  const { saved, offline, sending, sent, conflict, fault } = useStore(draft);
  const { expired } = useStore(login);
  const settled = saved && !sending;
  const local = draft.storedLocally ? "Kept on this computer only" : "Not saved";
  const trouble = settled
    ? draft.unamended && !sent && "Changes not yet submitted"
    : (offline || expired || conflict || fault) && `⚠ ${local}`;
  return (
    <span
      role="status"
      className="save-state"
      data-state={trouble ? "trouble" : settled ? "saved" : "saving"}
    >
      {trouble || (settled ? "✓ Saved" : "Saving…")}
    </span>
  );
}
