import { useEffect, useState } from "react";
import { useNavigate, useParams, useSearchParams } from "react-router";
import { useStore } from "../../ui/useStore";
import { useMe } from "../accounts/SignedIn";
import { ReadingSession } from "./ReadingSession";

/** Keeps the address and the trace on screen in step. */
export function useReadingSession() {
  const { pseudonym } = useMe();
  const navigate = useNavigate();
  const named = useParams()["*"];
  const batch = Number(useSearchParams()[0].get("batch")) || undefined;
  const [session] = useState(
    () => new ReadingSession(pseudonym, (path, replace) => void navigate(path, { replace })),
  );

  useEffect(() => {
    // The router lags behind the address, and after a quick Back may never see it change, so it is read directly.
    const follow = (): void => {
      const [, isList, digits] = /^\/read\/(findings\/)?(\d+)/.exec(location.pathname) ?? [];
      const [id, { list, opened }] = [Number(digits), session.state];
      if (id && id !== (isList ? list : opened)?.assignment.id)
        void (isList ? session.openFindings(id, true) : session.open(id, true));
    };
    if (named && /^(findings\/)?0*[1-9]/.test(named)) follow();
    else void session.next(batch, true);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [session, named, batch]);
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
    openFindings: (id: number) => void session.openFindings(id),
    back: () => void session.back(),
  };
}
