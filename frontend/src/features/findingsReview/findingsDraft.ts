/** A reader's draft of one list of findings, and how it reaches the server. */

import { api, byId, call, type Schemas } from "../../api/client";
import {
  type FindingsWork,
  initialFindings,
  isWorkOn,
  type ListedRow,
  sentOf,
} from "../../domain/findingsWork";
import type { DraftStore, ServerState, WorkRules } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import type { DraftKind } from "../drafts/useUnsentDrafts";

export type FindingsAssignment = Schemas["FindingsAssignment"];
type Request = Schemas["FindingsSubmissionRequest"] | Schemas["SkipRequest"];
export type FindingsDraft = DraftStore<Request, FindingsWork>;

export const fetchFindings = (id: number): Promise<FindingsAssignment> =>
  call(() => api.GET("/api/v1/findings-reviews/{id}/", byId(id)));

export const fetchNextFindings = (batch?: number): Promise<FindingsAssignment | undefined> =>
  call(() => api.POST("/api/v1/findings-reviews/next/", { body: { batch } }));

export const findingsRules = (rows: readonly ListedRow[]): WorkRules<FindingsWork> => ({
  fits: (work) => isWorkOn(work, rows),
  key: (work) => sorted([sentOf(work), work.comment]),
  same: (one, other) => sorted(one) === sorted(other),
});

/** The server stores a draft with its keys in another order. */
const sorted = (value: unknown): string =>
  JSON.stringify(value, (_, inner) =>
    inner?.constructor === Object
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );

const serverStateOf = ({
  findings,
  revision,
  review,
  draft,
}: FindingsAssignment): ServerState<FindingsWork> => ({
  revision,
  draft,
  start: initialFindings(findings, review),
  submitted: !!review,
  rules: findingsRules(findings),
});

export function openFindingsDraft(assignment: FindingsAssignment, reader: string): FindingsDraft {
  const { id } = assignment;
  return openDraft(FINDINGS_DRAFTS.prefix(reader) + id, serverStateOf(assignment), {
    gone: "These findings are no longer assigned to you.",
    fetch: () => fetchFindings(id).then(serverStateOf),
    save(content, version, revision) {
      const body = { content, base_version: version, base_revision: revision };
      return call(() => api.PUT("/api/v1/findings-reviews/{id}/draft/", { ...byId(id), body }));
    },
    send(request: Request, version) {
      const body = { ...request, base_version: version };
      return "reason" in body
        ? call(() => api.POST("/api/v1/findings-reviews/{id}/skip/", { ...byId(id), body }))
        : call(() => api.POST("/api/v1/findings-reviews/{id}/submit/", { ...byId(id), body }));
    },
  });
}

export const FINDINGS_DRAFTS: DraftKind = {
  prefix: (reader) => `findings ${reader} `,
  page: (id) => `/read/findings/${id}`,
  open: async (reader, id) => openFindingsDraft(await fetchFindings(id), reader),
};
