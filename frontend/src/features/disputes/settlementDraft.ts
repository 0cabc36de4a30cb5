/** An adjudicator's draft of one disputed list of findings, and how it reaches the server. */

import { api, byId, call, type Schemas } from "../../api/client";
import { type FindingsWork, initialFindings } from "../../domain/findingsWork";
import type { DraftStore, ServerState } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import type { DraftKind } from "../drafts/useUnsentDrafts";
import { findingsRules } from "../findingsReview/findingsDraft";

export type FindingsDispute = Schemas["FindingsDispute"];
export type SettlementDraft = DraftStore<Schemas["FindingsDecisionRequest"], FindingsWork>;

export const fetchFindingsDispute = (id: number): Promise<FindingsDispute> =>
  call(() => api.GET("/api/v1/findings-disputes/{id}/", byId(id)));

const serverStateOf = ({
  findings,
  agreed,
  contested,
  draft,
}: FindingsDispute): ServerState<FindingsWork> => ({
  revision: 0,
  draft,
  start: initialFindings(findings, agreed, contested),
  submitted: false,
  rules: findingsRules(findings),
});

export function openSettlementDraft(dispute: FindingsDispute, adjudicator: string): SettlementDraft {
  const { id } = dispute;
  return openDraft(SETTLEMENT_DRAFTS.prefix(adjudicator) + id, serverStateOf(dispute), {
    gone: "These findings have been settled, or their readers now agree.",
    fetch: () => fetchFindingsDispute(id).then(serverStateOf),
    save(content, version) {
      const body = { content, base_version: version };
      return call(() => api.PUT("/api/v1/findings-disputes/{id}/draft/", { ...byId(id), body }));
    },
    send(decision, version) {
      const body = { ...decision, base_version: version };
      return call(() => api.POST("/api/v1/findings-disputes/{id}/decide/", { ...byId(id), body }));
    },
  });
}

export const SETTLEMENT_DRAFTS: DraftKind = {
  prefix: (adjudicator) => `settlement ${adjudicator} `,
  page: (id) => `/disputes/findings/${id}`,
  open: async (adjudicator, id) => openSettlementDraft(await fetchFindingsDispute(id), adjudicator),
};
