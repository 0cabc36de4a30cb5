/** An adjudicator's draft of one dispute, and how it reaches the server. */

import { api, byId, call, type Schemas } from "../../api/client";
import type { DraftStore, OnServer } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import type { KeptWork } from "../drafts/useUnsentDrafts";

export type Dispute = Schemas["DisputeDetail"];
export type Ruling = DraftStore<Schemas["DecisionRequest"]>;

export const fetchDispute = (id: number): Promise<Dispute> =>
  call(() => api.GET("/api/v1/disputes/{id}/", byId(id)));

const onServer = ({ record, draft }: Dispute): OnServer => ({
  stages: record.stages,
  revision: 0,
  review: null,
  draft,
});

export function rulingFor(dispute: Dispute, adjudicator: string): Ruling {
  const { id } = dispute;
  return openDraft(KEPT_RULINGS.prefix(adjudicator) + id, onServer(dispute), {
    gone: "This dispute has been settled, or its readers now agree.",
    fetch: () => fetchDispute(id).then(onServer),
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

export const KEPT_RULINGS: KeptWork = {
  prefix: (adjudicator) => `ruling ${adjudicator} `,
  page: (id) => `/disputes/${id}`,
  open: async (adjudicator, id) => rulingFor(await fetchDispute(id), adjudicator),
};
