/** An adjudicator's draft of one dispute, and how it reaches the server. */

import { api, byId, call, type Schemas } from "../../api/client";
import { finalText, initialReview, type ReviewState, type SentVerdict } from "../../domain/reviewRules";
import type { DraftStore, ServerState } from "../drafts/DraftStore";
import { openDraft } from "../drafts/openDrafts";
import { reviewWork } from "../drafts/reviewWork";
import type { DraftKind } from "../drafts/useUnsentDrafts";
import { differ } from "./ReaderVerdicts";

export type Dispute = Schemas["DisputeDetail"];
export type DecisionDraft = DraftStore<Schemas["DecisionRequest"]>;

export const fetchDispute = (id: number): Promise<Dispute> =>
  call(() => api.GET("/api/v1/disputes/{id}/", byId(id)));

/** Each reader's work. One who was not given the trace, since it fits their findings, has changed nothing. */
export function readersOf({ record: { stages }, reviews, unread }: Dispute): ReviewState[] {
  const accepted = stages.map(({ key }): SentVerdict => ({ stage: key, verdict: "accept" }));
  const given = [...reviews.map(({ verdicts }) => verdicts), ...(unread ? [accepted] : [])];
  return given.map((verdicts) => initialReview(stages, { verdicts, comment: "" }));
}

/** The stages on which the readers agree are filled in. */
function serverStateOf(dispute: Dispute): ServerState {
  const { stages } = dispute.record;
  const readers = readersOf(dispute);
  const verdicts = stages.flatMap(({ key }, at): SentVerdict[] => {
    const given = readers.flatMap((reader) => reader.stages[at] ?? []);
    if (differ(given) || !given[0]?.verdict) return [];
    const reasons = [...new Set(given.flatMap((one) => one.reasons))];
    const significant = given.some((one) => one.significant);
    return [{ stage: key, verdict: given[0].verdict, text: finalText(given[0]), reasons, significant }];
  });
  const review = { verdicts, comment: "" };
  return { ...reviewWork({ stages, revision: 0, review, draft: dispute.draft }), submitted: false };
}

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
