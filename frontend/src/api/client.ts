import createClient from "openapi-fetch";
import { idleSeconds } from "../domain/activity";
import { Store } from "../domain/store";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code: string,
    readonly body?: unknown,
  ) {
    super(message);
  }

  get transient(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

const PATIENCE_MS = 30_000;

export const csrfHeader = (): Record<string, string> => ({
  "X-CSRFToken": /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "",
});

export const api = createClient<paths>({
  fetch: (request) =>
    fetch(request, {
      headers: {
        ...Object.fromEntries(request.headers),
        ...csrfHeader(),
        "X-Idle-Seconds": String(idleSeconds()),
      },
      // A save that hangs must fail, or it would never be tried again.
      signal: /\/(assignments|disputes|findings-\w+)\//.test(request.url)
        ? AbortSignal.timeout(PATIENCE_MS)
        : null,
    }),
});

/** Set while requests are held back until the person has signed in again. */
export const login = new Store({ expired: false });

export function signedInAgain(): Promise<void> {
  login.set({ expired: true });
  return new Promise((resolve) => {
    const stop = login.subscribe(() => {
      if (login.state.expired) return;
      stop();
      resolve();
    });
  });
}

export function errorOf(status: number, body: unknown): ApiError {
  const { detail, code } = (body ?? {}) as { detail?: string; code?: string };
  const fallback = status
    ? `The server returned an error (status ${status}).`
    : "The server cannot be reached.";
  return new ApiError(detail ?? fallback, status, code ?? "error", body);
}

type Sent<Data> = () => Promise<{ data?: Data; error?: unknown; response: Response }>;

/** The answer's body, or an ApiError. */
export async function callOnce<Data>(send: Sent<Data>): Promise<Data> {
  const answer = await send().catch(() => Promise.reject(errorOf(0, null)));
  if (!answer.response.ok) throw errorOf(answer.response.status, answer.error);
  return answer.data as Data;
}

/** Like `callOnce`, but an expired login only delays the request. */
export async function call<Data>(send: Sent<Data>): Promise<Data> {
  for (;;) {
    try {
      return await callOnce(send);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 401)) throw error;
      await signedInAgain();
    }
  }
}

/** Waits, but no longer than it takes for the network to come back. */
export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      removeEventListener("online", end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    addEventListener("online", end);
  });
}

export const byId = (id: number) => ({ params: { path: { id } } });
