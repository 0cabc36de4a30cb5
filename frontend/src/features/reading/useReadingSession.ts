import { useEffect, useState } from "react";
import { useNavigate, useParams, useSearchParams } from "react-router";
import { useStore } from "../../ui/useStore";
import { useMe } from "../accounts/SignedIn";
import { ReadingSession } from "./ReadingSession";

/** Keeps the address and the trace on screen in step. */
export function useReadingSession() {
  const { pseudonym } = useMe();
  const navigate = useNavigate();
  const id = Number(useParams().id) || null;
  const batch = Number(useSearchParams()[0].get("batch")) || undefined;
  const [session] = useState(
    () => new ReadingSession(pseudonym, (path, replace) => void navigate(path, { replace })),
  );

  useEffect(() => {
    // The router lags behind the address, and after a quick Back may never see it change, so it is read directly.
    const follow = (): void => {
      const named = Number(/^\/read\/(\d+)/.exec(location.pathname)?.[1]);
      if (named && named !== session.state.opened?.assignment.id) void session.open(named, true);
    };
    if (id) follow();
    else void session.next(batch, true);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [session, id, batch]);
  useEffect(() => {
    const refresh = (): void => void session.refreshAssistance();
    addEventListener("focus", refresh);
    return () => {
      removeEventListener("focus", refresh);
      session.leave();
    };
  }, [session]);

  return {
    ...useStore(session),
    next: () => void session.advance(),
    reveal: () => void session.reveal(),
    open: (id: number) => void session.open(id),
    back: () => void session.back(),
  };
}
