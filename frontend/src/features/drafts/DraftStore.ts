/**
 * Keeps someone's work on one trace or list safe. Every change goes to this browser's storage at once and to the
 * server a moment later, and a submission is sent until it is answered. One copy replaces another only if
 * it was made from it, or if the person chose between the two.
 */

import { ApiError, pause, type Schemas } from "../../api/client";
import type { ReviewState } from "../../domain/reviewRules";
import { Store } from "../../domain/store";
import { type Copy, includes, LocalCopies, merged, serverClock, type VersionVector } from "./localCopies";

/** What the store needs to know of one kind of work. */
export interface WorkRules<Work> {
  /** A draft may have been saved by any client, so it is used only if it fits. */
  fits(draft: unknown): boolean;
  /** What submitting it would say, as text that can be compared. */
  key(work: Work): string;
  /** Unlike `key`, this also compares what does not count yet. */
  same(one: Work, other: Work): boolean;
  /** The work with whatever the server has sent since it was begun. */
  completed?(work: Work): Work;
  /** What a change to submitted work comes to. */
  amended?(was: Work, now: Work): Work;
}

export interface ServerState<Work = ReviewState> {
  revision: number;
  draft: { version: number; content: unknown } | null;
  /** The work as it is without a draft, and whether that has been submitted. */
  start: Work;
  submitted: boolean;
  rules: WorkRules<Work>;
}

export interface DraftEndpoint<Request, Work = ReviewState> {
  fetch(): Promise<ServerState<Work>>;
  save(content: unknown, version: number, revision: number): Promise<{ version: number }>;
  send(request: Request, version: number): Promise<unknown>;
  /** What to say when the server no longer has this work for them. */
  gone: string;
}

/** `after` is the version that it was saved over, which shows that no other client has rewritten it. */
type Content<Work> = Partial<Copy<never, Work>> & { after?: number };

export interface Conflict<Work> {
  other: Copy<unknown, Work>;
  submitted: boolean;
}

interface State<Work> {
  work: Work;
  /** Whether the server has this work. */
  saved: boolean;
  offline: boolean;
  sending: boolean;
  sent: boolean;
  /** There is other work on this trace, and the person must say which stands. */
  conflict: Conflict<Work> | null;
  fault: string | null;
  /** What the server found in the `work` that was last sent, and wants to ask about. */
  asked: { work: Work; contradictions: Schemas["Contradiction"][] } | null;
}

const SAVE_AFTER_MS = 400;
const RETRY_MS = 2000;

/** Browsers offer `crypto.randomUUID` only over HTTPS, and a team may be on a plain address. */
export function uuid(): string {
  const digit = (mask: number, set = 0): string =>
    (((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) & mask) | set).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (kind) =>
    kind === "x" ? digit(15) : digit(3, 8),
  );
}

function remoteOf<Work>({ revision, draft, start, submitted, rules }: ServerState<Work>) {
  const version = draft?.version ?? 0;
  const { work, clock, seconds, after } = (draft?.content ?? {}) as Content<Work>;
  const copy: Copy<never, Work> = rules.fits(work)
    ? {
        work: work as Work,
        clock: clock && after === version - 1 ? clock : serverClock(revision, version),
        seconds: Number(seconds) || 0,
      }
    : { work: start, clock: serverClock(revision), seconds: 0 };
  return { copy, revision, version, submitted: submitted ? rules.key(start) : null };
}

export class DraftStore<Request = unknown, Work = ReviewState> extends Store<State<Work>> {
  seconds: number;
  storedLocally = true;
  touched = false;
  /** Never stored for reuse: a duplicated tab would take it along, and pass for this one. */
  private readonly writer = uuid();
  private changes = 0;
  private readonly local: LocalCopies<Request, Work>;
  private rules: WorkRules<Work>;
  private copy: Copy<Request, Work>;
  private remote: ReturnType<typeof remoteOf<Work>>;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private syncing = false;

  constructor(
    name: string,
    now: ServerState<Work>,
    private readonly server: DraftEndpoint<Request, Work>,
  ) {
    const remote = remoteOf(now);
    const { work } = remote.copy;
    super({
      work,
      saved: true,
      offline: false,
      sending: false,
      sent: false,
      conflict: null,
      fault: null,
      asked: null,
    });
    this.local = new LocalCopies(name);
    this.rules = now.rules;
    this.remote = remote;
    this.copy = this.localCopies().find((copy) => !includes(remote.copy, copy)) ?? remote.copy;
    this.seconds = this.copy.seconds;
    this.touched = this.copy !== remote.copy;
    this.reconcile();
  }

  get revision(): number {
    return this.remote.revision;
  }

  get request(): Request | undefined {
    return this.copy.request;
  }

  /** Whether a submitted review has been changed here, which counts only once it is sent again. */
  get unamended(): boolean {
    return !!this.remote.submitted && this.remote.submitted !== this.rules.key(this.state.work);
  }

  get atRisk(): boolean {
    return this.state.sending || (!this.state.saved && !this.storedLocally);
  }

  change(changed: Work): void {
    if (this.state.sending || this.state.sent) return;
    this.commit((this.remote.submitted && this.rules.amended?.(this.state.work, changed)) || changed);
    this.reconcile({ fault: null });
  }

  send(request: Request): void {
    if (this.state.sending || this.state.sent || this.state.conflict) return;
    // Record a change first, so that any work that another tab has added shows up as a conflict.
    this.change(this.state.work);
    if (this.state.conflict) return;
    this.commit(this.state.work, request);
    this.reconcile({ fault: null, asked: null });
  }

  /** Ends a conflict. The version that is not chosen is discarded. */
  choose(version: "mine" | "other"): void {
    const other = this.state.conflict?.other as Copy<Request, Work> | undefined;
    if (!other) return;
    if (version === "mine") this.commit(this.state.work, undefined, other.clock);
    else if (includes(other, this.remote.copy) || !includes(this.copy, this.remote.copy)) {
      // Another tab may have dropped it since it was shown here.
      this.storedLocally = this.local.keep(`${this.writer} ${++this.changes}`, other);
      this.local.dropUpTo(this.copy);
      this.copy = other;
    } else this.commit(other.work, undefined, other.clock);
    this.reconcile({ fault: null });
  }

  /** Takes in what the server said on opening the trace again, which may be older than the last save. */
  reopen(now: ServerState<Work>): this {
    const { revision, version } = this.remote;
    this.rules = now.rules;
    if ((now.revision - revision || (now.draft?.version ?? 0) - version) > 0) this.adoptServerState(now);
    this.reconcile({ fault: null });
    return this;
  }

  /** Compares this work with every other copy, shows the result, and has it saved if it can be. */
  reconcile(news: Partial<State<Work>> = {}): void {
    if (this.state.sent) return;
    this.local.dropUpTo(this.remote.copy);
    const others = [this.remote.copy, ...this.localCopies()];
    for (const other of others) {
      if (includes(this.copy, other)) continue;
      if (includes(other, this.copy)) this.copy = other;
      else if (!this.copy.request && !other.request && this.isSame(other))
        this.commit(this.copy.work, undefined, other.clock);
    }
    const { copy } = this;
    const other = copy.request ? undefined : others.find((other) => !includes(copy, other));
    this.set({
      work: this.rules.completed?.(copy.work) ?? copy.work,
      saved: includes(this.remote.copy, copy),
      sending: !!copy.request,
      conflict: other ? { other, submitted: (other.clock.review ?? 0) > (copy.clock.review ?? 0) } : null,
      ...news,
    });
    if (copy.request) void this.sync();
    else if (this.wantsSyncing) this.timer ??= setTimeout(() => void this.sync(), SAVE_AFTER_MS);
  }

  private isSame({ clock, work }: Copy<unknown, Work>): boolean {
    return clock.review === this.copy.clock.review && this.rules.same(work, this.copy.work);
  }

  private localCopies(): Copy<Request, Work>[] {
    return this.local.all().filter(({ work }) => this.rules.fits(work));
  }

  private commit(work: Work, request?: Request, alsoSeen: VersionVector = {}): void {
    const clock = { ...merged(this.copy.clock, alsoSeen), [this.writer]: ++this.changes };
    this.touched = true;
    this.copy = { work, request, clock, seconds: this.seconds, madeAt: Date.now() };
    this.storedLocally = this.local.keep(`${this.writer} ${this.changes}`, this.copy);
  }

  private adoptServerState(now: ServerState<Work>): void {
    // If the server already had this tab's work, whoever replaced it had seen it, so their copy wins.
    const acknowledged = includes(this.remote.copy, this.copy);
    this.remote = remoteOf(now);
    if (acknowledged) this.copy = this.remote.copy;
  }

  private get wantsSyncing(): boolean {
    const { saved, sent, conflict, fault } = this.state;
    return !(saved || sent || conflict || fault);
  }

  /** One request at a time, so that each names the version that the last one made. */
  private async sync(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.syncing || !this.wantsSyncing) return;
    this.syncing = true;
    const { copy } = this;
    let news: Partial<State<Work>> = { offline: false };
    try {
      await (copy.request ? this.deliver(copy, copy.request) : this.save(copy)).catch((error: ApiError) =>
        this.catchUp(copy, error),
      );
    } catch (error) {
      if (error instanceof ApiError && error.transient) {
        this.set({ offline: true });
        await pause(RETRY_MS);
        news = {};
      } else if (error instanceof ApiError && error.code === "contradictory") {
        this.withdraw(copy);
        const { contradictions } = error.body as { contradictions: Schemas["Contradiction"][] };
        news.asked = { work: copy.work, contradictions };
      } else {
        this.withdraw(copy);
        news.fault = (error as ApiError).status === 404 ? this.server.gone : (error as Error).message;
      }
    }
    this.syncing = false;
    this.reconcile(news);
  }

  private async save(copy: Copy<Request, Work>): Promise<void> {
    const { work, clock, seconds } = copy;
    const { version: after, revision, submitted } = this.remote;
    const content =
      submitted === this.rules.key(work) ? null : ({ work, clock, seconds, after } satisfies Content<Work>);
    const { version } = await this.server.save(content, after, revision);
    if (this.remote.version <= version && this.remote.revision === revision)
      this.remote = { ...this.remote, version, copy: { work, clock, seconds } };
  }

  private async deliver(copy: Copy<Request, Work>, request: Request): Promise<void> {
    // Send even if the server has a draft that this tab has not seen: this may be a retry whose response was lost.
    await this.server.send(request, includes(copy, this.remote.copy) ? this.remote.version : 0);
    this.local.dropUpTo(copy);
    this.set({ sent: true, saved: true, sending: false, offline: false, conflict: null });
  }

  /** The server has moved on, perhaps only by a save of this tab's whose answer was lost. */
  private async catchUp(copy: Copy<Request, Work>, error: ApiError): Promise<void> {
    if (!["stale", "draft_changed"].includes(error.code)) throw error;
    const { revision } = this.remote;
    this.adoptServerState(await this.server.fetch());
    if (!includes(copy, this.remote.copy)) this.withdraw(copy);
    else if (error.code === "stale" && (copy.request || revision === this.remote.revision)) throw error;
  }

  private withdraw(copy: Copy<Request, Work>): void {
    if (copy.request && this.copy === copy) this.commit(copy.work);
  }
}
