/** Copies of unsent work, how to tell which was made from which, and this browser's store of them. */

import { hashOf } from "../../domain/reviewRules";

/** A version vector: for each writer, the last of its changes that a copy includes. */
export type VersionVector = Record<string, number>;

export interface Copy<Request = unknown, Work = unknown> {
  work: Work;
  clock: VersionVector;
  seconds: number;
  /** A submission that has not been answered yet. */
  request?: Request;
  madeAt?: number;
}

export const includes = (one: Pick<Copy, "clock">, other: Pick<Copy, "clock">): boolean =>
  Object.entries(other.clock).every(([writer, change]) => (one.clock[writer] ?? 0) >= change);

export const merged = (one: VersionVector, other: VersionVector): VersionVector =>
  Object.fromEntries(
    Object.keys({ ...one, ...other }).map((writer) => [
      writer,
      Math.max(one[writer] ?? 0, other[writer] ?? 0),
    ]),
  );

/** Stands for what the server holds, where that has no clock: a review, or a draft by another client. */
export const serverClock = (revision: number, version = 0): VersionVector => ({
  review: revision,
  [`draft of ${revision}`]: version,
});

/** Storage may be full or forbidden, in which case the server's copy is the only one. */
function stored<Result>(act: () => Result): Result | null {
  try {
    return act();
  } catch {
    return null;
  }
}

export const storageKeys = (): string[] => stored(() => Object.keys(localStorage)) ?? [];

/** Also reads the format of release 0.2.0: one copy per trace with no clock, or an adjudicator's bare work. */
function read<Request, Work>(key: string): Copy<Request, Work> {
  const text = localStorage.getItem(key) ?? "";
  const kept = JSON.parse(text);
  if (kept.clock) return kept;
  const { work = kept, seconds = 0, request, revision = 0, version = 0 } = kept;
  return { work, seconds, request, clock: { ...serverClock(revision, version), [hashOf(text)]: 1 } };
}

/** Each copy has a key of its own and is never rewritten, so no tab can erase what it has not read. */
export class LocalCopies<Request, Work> {
  constructor(private readonly name: string) {}

  private entries(): [string, Copy<Request, Work>][] {
    return storageKeys()
      .filter((key) => `${key} `.startsWith(`${this.name} `))
      .flatMap((key) => stored((): [string, Copy<Request, Work>][] => [[key, read(key)]]) ?? []);
  }

  /** The latest first. */
  all(): Copy<Request, Work>[] {
    return this.entries()
      .map(([, copy]) => copy)
      .sort((one, other) => (other.madeAt ?? 0) - (one.madeAt ?? 0));
  }

  /** Says whether it could be kept. If so, it takes the place of the copies that it was made from. */
  keep(id: string, copy: Copy<Request, Work>): boolean {
    const key = `${this.name} ${id}`;
    if (stored(() => localStorage.setItem(key, JSON.stringify(copy))) === null) return false;
    this.dropUpTo(copy, key);
    return true;
  }

  dropUpTo(copy: Copy<Request, Work>, except = ""): void {
    for (const [key, other] of this.entries()) {
      if (key !== except && includes(copy, other)) stored(() => localStorage.removeItem(key));
    }
  }
}
