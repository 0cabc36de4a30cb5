import { ApiError, api, call, pause } from "../../api/client";
import { isChanged } from "../../domain/reviewRules";
import { Store } from "../../domain/store";
import {
  FINDINGS_DRAFTS,
  type FindingsAssignment,
  type FindingsDraft,
  fetchFindings,
  fetchNextFindings,
  openFindingsDraft,
} from "../findingsReview/findingsDraft";
import {
  type Assignment,
  fetchAhead,
  fetchAssignment,
  openReviewDraft,
  type ReviewDraft,
  revealed,
} from "./reviewDraft";

export interface Opened {
  assignment: Assignment;
  draft: ReviewDraft;
  /** Differs each time a trace is opened, even the same one. */
  visit: number;
}

export interface OpenedList {
  assignment: FindingsAssignment;
  draft: FindingsDraft;
  visit: number;
}

/** A trace, or an examination's list of findings. */
type Work = Assignment | FindingsAssignment;

const RETRY_MS = 2000;
const PAINT_MS = 120;

/** The traces of an examination whose findings are in come before another examination's findings. */
const fetchNext = async (batch?: number): Promise<Work | undefined> =>
  (await call(() => api.POST("/api/v1/assignments/next/", { body: { batch } }))) ?? fetchNextFindings(batch);

function isServable({ state, scans, batch }: Assignment): boolean {
  const status = scans[0]?.status ?? "missing";
  const shown = ["found", "preparing", "ready"].includes(status);
  return (
    state === "open" &&
    batch.state === "open" &&
    (shown || (batch.allow_missing_scans && status !== "excluded"))
  );
}

/** Whether sending this may take back a statement, which a trace fetched beforehand would still show as accepted. */
const mayRetractAStatement = ({ assignment, draft }: Opened): boolean =>
  !!assignment.read_once && (draft.revision > 0 || draft.state.work.stages.some(isChanged));

/** Decides which trace or list the reader sees next, loads it, and prefetches the one after it. */
export class ReadingSession extends Store<{
  opened: Opened | null;
  list: OpenedList | null;
  error: ApiError | null;
}> {
  private visits = 0;
  /** The next trace on this scan, fetched while the present one is read. */
  private ahead: Assignment | null = null;
  private readonly revisited = new Set<number>();
  private unwatch = (): void => {};

  constructor(
    private readonly reader: string,
    private readonly go: (path: string, replace: boolean) => void,
  ) {
    super({ opened: null, list: null, error: null });
  }

  open(id: number, replace = false): Promise<void> {
    return this.load(() => fetchAssignment(id), replace);
  }

  openFindings(id: number, replace = false): Promise<void> {
    return this.load(() => fetchFindings(id), replace);
  }

  next(batch?: number, replace = false): Promise<void> {
    return this.load(() => fetchNext(batch), replace);
  }

  /** Opens the next trace. At the end of a scan, first revisits once each earlier trace that a correction affects. */
  advance(): Promise<void> {
    if (this.state.list) return this.next(this.state.list.assignment.batch.id);
    const { assignment, draft } = this.state.opened as Opened;
    const others = assignment.same_scan.filter(({ id }) => id !== assignment.id);
    const corrected =
      others.some(({ mark }) => mark === "edited" || mark === "rejected") ||
      draft.state.work.stages.some(({ verdict }) => verdict === "edit");
    if (!assignment.read_once || !corrected || others.some(({ mark }) => mark === "open"))
      return this.next(assignment.batch.id);
    return this.load(async () => {
      const { read_once: now, batch } = await fetchAssignment(assignment.id);
      const id =
        batch.state === "closed"
          ? undefined
          : now?.to_amend.find((one) => !this.revisited.has(one) && one !== assignment.id);
      if (!id) return fetchNext(batch.id);
      const found = await fetchAssignment(id);
      this.revisited.add(id).add(assignment.id);
      return found;
    }, false);
  }

  /** Asks for the next stage of a trace that is read step by step. */
  reveal(): Promise<void> {
    const { assignment } = this.state.opened as Opened;
    return this.load(() => revealed(assignment, assignment.record.stages.length + 1), true);
  }

  /** Another tab may have corrected a statement or a finding that is still grey here. */
  async refreshAssistance(): Promise<void> {
    const { opened } = this.state;
    if (!opened?.assignment.read_once && !opened?.assignment.findings) return;
    this.ahead = null;
    const now = await fetchAssignment(opened.assignment.id).catch(() => null);
    const shown = this.state.opened;
    if (now && shown?.visit === opened.visit)
      this.set({
        opened: {
          ...shown,
          assignment: { ...shown.assignment, read_once: now.read_once, findings: now.findings },
        },
      });
  }

  /** Steps back through what the reader has submitted, latest first. */
  back(): Promise<void> {
    const shown = this.state.opened?.assignment.id ?? 0;
    return this.load(async () => {
      const { results } = await call(() =>
        api.GET("/api/v1/assignments/", { params: { query: { page_size: 300 } } }),
      );
      return fetchAssignment(results[results.findIndex(({ id }) => id === shown) + 1]?.id ?? shown);
    }, false);
  }

  leave(): void {
    this.visits++;
    this.unwatch();
  }

  private async load(fetch: () => Promise<Work | undefined>, replace: boolean): Promise<void> {
    for (const visit = ++this.visits; visit === this.visits; await pause(RETRY_MS)) {
      const found = await fetch().catch((error: ApiError) => error);
      if (visit !== this.visits) return;
      if (!found) return this.go("/queue", replace);
      if (!(found instanceof ApiError))
        return "record" in found ? this.show(found, replace, false) : this.showList(found, replace);
      if (found.code === "findings_first") return this.next(undefined, replace);
      this.set({ error: found });
      if (!found.transient) return;
    }
  }

  private showList(assignment: FindingsAssignment, replace: boolean): void {
    const draft = openFindingsDraft(assignment, this.reader);
    this.ahead = null;
    this.unwatch();
    this.unwatch = draft.subscribe(() => {
      if (!draft.state.sent) return;
      this.unwatch();
      void this.advance();
    });
    this.set({ list: { assignment, draft, visit: ++this.visits }, opened: null, error: null });
    this.go(FINDINGS_DRAFTS.page(assignment.id), replace);
  }

  private show(assignment: Assignment, replace: boolean, fetchedAhead: boolean): void {
    const draft = openReviewDraft(assignment, this.reader);
    // They were sent more stages than this: in another tab, or before the batch was set to go step by step.
    const lacksStages = (): boolean =>
      assignment.record.held_back > 0 && draft.state.work.stages.length > assignment.record.stages.length;
    const catchUp = (): void =>
      void this.load(() => revealed(assignment, draft.state.work.stages.length), true);
    this.ahead = null;
    this.unwatch();
    if (lacksStages()) {
      catchUp();
      return;
    }
    const opened = { assignment, draft, visit: ++this.visits };
    this.unwatch = draft.subscribe(() => {
      if (!draft.state.sent && !lacksStages()) return;
      this.unwatch();
      const judged = !!draft.request && "verdicts" in draft.request;
      if (!draft.state.sent) catchUp();
      else if (assignment.batch.practice && judged && !assignment.expected)
        void this.open(assignment.id, true);
      else if (this.ahead && !mayRetractAStatement(opened)) this.show(this.ahead, false, true);
      else void this.advance();
    });
    this.set({ opened, list: null, error: null });
    this.go(`/read/${assignment.id}`, replace);
    // If prefetching fails, the next trace is fetched when it is needed.
    this.lookAhead(opened, fetchedAhead).catch(() => {});
  }

  private async lookAhead(opened: Opened, outdated: boolean): Promise<void> {
    const stillHere = (): boolean => opened.visit === this.visits;
    let { assignment } = opened;
    await pause(PAINT_MS);
    if (outdated && stillHere()) {
      // It was fetched before the last submit, so its counts and pins are behind, and it may have been taken away.
      const now = await fetchAssignment(assignment.id).catch((error: ApiError) =>
        error.status === 404 || error.code === "paused" ? null : assignment,
      );
      if (!stillHere()) return;
      if (
        now?.revision !== assignment.revision ||
        !isServable(now) ||
        now.draft?.version !== assignment.draft?.version
      ) {
        if (!opened.draft.touched) return this.next(assignment.batch.id, true);
      }
      assignment = now ?? assignment;
      this.set({ opened: { ...opened, assignment } });
    }
    const following = assignment.same_scan.find(({ id, mark }) => mark === "open" && id !== assignment.id);
    const ahead = following && stillHere() ? await fetchAhead(following.id) : null;
    if (stillHere()) this.ahead = ahead && isServable(ahead) ? ahead : null;
  }
}
