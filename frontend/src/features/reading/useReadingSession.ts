import { useEffect, useState } from "react";
import { useNavigate, useParams, useSearchParams } from "react-router";
import { useStore } from "../../ui/useStore";
import { useMe } from "../accounts/SignedIn";
import { Course } from "./ReadingSession";

/** Keeps the address and the trace on screen in step. */
export function useTrace() {
  const { pseudonym } = useMe();
  const navigate = useNavigate();
  const id = Number(useParams().id) || null;
  const batch = Number(useSearchParams()[0].get("batch")) || undefined;
  const [course] = useState(() => new Course(pseudonym, (path, replace) => void navigate(path, { replace })));

  useEffect(() => {
    // The router lags behind the address, and after a quick Back may never see it change, so it is read directly.
    const follow = (): void => {
      const named = Number(/^\/read\/(\d+)/.exec(location.pathname)?.[1]);
      if (named && named !== course.state.opened?.assignment.id) void course.open(named, true);
    };
    if (id) follow();
    else void course.next(batch, true);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [course, id, batch]);
  useEffect(() => {
    const refresh = (): void => void course.refreshAssistance();
    addEventListener("focus", refresh);
    return () => {
      removeEventListener("focus", refresh);
      course.leave();
    };
  }, [course]);

  return {
    ...useStore(course),
    next: () => void course.onward(),
    reveal: () => void course.reveal(),
    open: (id: number) => void course.open(id),
    back: () => void course.back(),
  };
}
