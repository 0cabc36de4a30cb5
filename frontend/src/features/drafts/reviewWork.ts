/** How the draft store treats work on a trace, whether a reader's or an adjudicator's. */

import {
  initialReview,
  isReviewOf,
  type ReviewState,
  sameReview,
  submissionKey,
  withRevealedStages,
} from "../../domain/reviewRules";
import type { ServerState } from "./DraftStore";

export interface TraceOnServer extends Pick<ServerState, "revision" | "draft"> {
  stages: readonly { key: string; text: string }[];
  review: Parameters<typeof initialReview>[1];
}

const kinds = ({ stages }: ReviewState): string => stages.map(({ verdict }) => verdict).join();

export const reviewWork = ({ stages, review, revision, draft }: TraceOnServer): ServerState => ({
  revision,
  draft,
  start: initialReview(stages, review),
  submitted: !!review,
  rules: {
    fits: (work) => isReviewOf(work, stages),
    key: submissionKey,
    same: sameReview,
    completed: (work) => withRevealedStages(work, stages),
    // When the verdicts of a submitted review change, its rubric scores are asked for again.
    amended: (was, now) =>
      now.scores === was.scores && kinds(now) !== kinds(was) ? { ...now, scores: undefined } : now,
  },
});
