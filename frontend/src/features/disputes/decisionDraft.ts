/** An adjudicator's draft of one dispute, and how it reaches the server. */

import { api, byId, call, type Schemas } from "../../api/client";
import type { DraftStore, ServerState } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import type { DraftKind } from "../drafts/useUnsentDrafts";

export type Dispute = Schemas["DisputeDetail"];
export type DecisionDraft = DraftStore<Schemas["DecisionRequest"]>;

export const fetchDispute = (id: number): Promise<Dispute> =>
  call(() => api.GET("/api/v1/disputes/{id}/", byId(id)));

const serverStateOf = ({ record, draft }: Dispute): ServerState => ({
  stages: record.stages,
  revision: 0,
  review: null,
  draft,
});

export function openDecisionDraft(dispute: Dispute, adjudicator: string): DecisionDraft {
  const { id } = dispute;
  return openDraft(DECISION_DRAFTS.prefix(adjudicator) + id, serverStateOf(dispute), {
    gone: "This dispute has been settled, or its readers now agree.",
    fetch: () => fetchDispute(id).then(serverStateOf),
    save: (content, version) =>
      call(() =>
        api.PUT("/api/v1/disputes/{id}/draft/", { ...byId(id), body: { content, base_version: version } }),
      ),
    send: (decision, version) =>
      call(() =>
        api.POST("/api/v1/disputes/{id}/decide/", {
          ...byId(id),
          body: { ...decision, base_version: version },
        }),
      ),
  });
}

export const DECISION_DRAFTS: DraftKind = {
  prefix: (adjudicator) => `ruling ${adjudicator} `,
  page: (id) => `/disputes/${id}`,
  open: async (adjudicator, id) => openDecisionDraft(await fetchDispute(id), adjudicator),
};
