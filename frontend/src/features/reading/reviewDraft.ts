/** A reader's draft of one assignment, and how it reaches the server. */

import { type ApiError, api, byId, call, type Schemas } from "../../api/client";
import { callBackTo } from "../drafts/callBack";
import type { DraftEndpoint, DraftStore, ServerState } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import { reviewWork } from "../drafts/reviewWork";
import type { DraftKind } from "../drafts/useUnsentDrafts";

export type Assignment = Schemas["Assignment"];
type Request = Schemas["SubmissionRequest"] | Schemas["SkipRequest"];
export type ReviewDraft = DraftStore<Request>;

const NOT_SUBMITTED = "A trace was not submitted, because it seems to contradict itself or your findings.";

export const fetchAssignment = (id: number): Promise<Assignment> =>
  call(() => api.GET("/api/v1/assignments/{id}/", byId(id)));

/** The server does not count it as opened, so it cannot be submitted while the batch is paused. */
export const fetchAhead = (id: number): Promise<Assignment> =>
  call(() => api.GET("/api/v1/assignments/{id}/", { params: { path: { id }, query: { ahead: true } } }));

/** In a batch that is read step by step, asks for stages until it has that many. */
export async function revealed(assignment: Assignment, wanted: number): Promise<Assignment> {
  const { stages, held_back: heldBack } = assignment.record;
  if (!heldBack || stages.length >= wanted) return assignment;
  const request = { ...byId(assignment.id), body: { stages: stages.length + 1 } };
  return revealed(await call(() => api.POST("/api/v1/assignments/{id}/reveal/", request)), wanted);
}

const serverStateOf = ({ record, revision, review, draft }: Assignment): ServerState =>
  reviewWork({ stages: record.stages, revision, review, draft });

function endpointOf(id: number): DraftEndpoint<Request> {
  const post = (body: Request) =>
    call(() =>
      "reason" in body
        ? api.POST("/api/v1/assignments/{id}/skip/", { ...byId(id), body })
        : api.POST("/api/v1/assignments/{id}/submit/", { ...byId(id), body }),
    );
  return {
    gone: "This trace is no longer assigned to you.",
    fetch: () => fetchAssignment(id).then(serverStateOf),
    save(content, version, revision) {
      const body = { content, base_version: version, base_revision: revision };
      return call(() => api.PUT("/api/v1/assignments/{id}/draft/", { ...byId(id), body }));
    },
    send(request, version) {
      const body = { ...request, base_version: version };
      return post(body).catch(async (error: ApiError) => {
        if (error.code === "contradictory")
          callBackTo(REVIEW_DRAFTS.page(id), NOT_SUBMITTED, "Open it and submit again");
        // The batch may have been set to go step by step after they were sent the whole trace.
        const now = error.status === 400 ? await fetchAssignment(id) : null;
        if (!now?.record.held_back || !("verdicts" in body)) throw error;
        await revealed(now, body.verdicts.length);
        return post(body);
      });
    },
  };
}

export const openReviewDraft = (assignment: Assignment, reader: string): ReviewDraft =>
  openDraft(
    REVIEW_DRAFTS.prefix(reader) + assignment.id,
    serverStateOf(assignment),
    endpointOf(assignment.id),
  );

export const REVIEW_DRAFTS: DraftKind = {
  prefix: (reader) => `work ${reader} `,
  page: (id) => `/read/${id}`,
  open: async (reader, id) => openReviewDraft(await fetchAssignment(id), reader),
};
