/** Highlights on a stage (statements already accepted, and flags), and the earlier corrections offered with it. */

import { type Offer, offersOn, placed, takeOffers } from "../../domain/readOnce";
import { finalText, type ReviewState, type StageState } from "../../domain/reviewRules";
import { KeyButton } from "../../keymap/KeyButton";
import { withWordsAtFault } from "../traces/flagsAndScores";
import { type Highlight, StageText } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";
import type { ReviewEditor } from "./useReviewEditor";

export function assistanceOn({ read_once: earlier, flags }: Assignment, editor: ReviewEditor) {
  const { work, cursor } = editor;
  const offers = work.stages.map((stage) => offersOn(earlier?.offers ?? [], stage));
  const take = (at: number): void => {
    if (offers[at]?.length) editor.amend(takeOffers(work, at, offers[at]), at);
  };
  const next = offers[cursor.at]?.length ? cursor.at : offers.findIndex((own) => own.length);
  const highlightsOn = (at: number): Highlight[] => {
    const stage = work.stages[at] as StageState;
    const flagged = placed(withWordsAtFault(flags), stage);
    const settled = placed(earlier?.accepted ?? [], stage).filter(
      ({ start, end }) => !flagged.some((flag) => flag.start < end && start < flag.end),
    );
    const kinds = { settled, flagged, offered: offers[at] ?? [] };
    return Object.entries(kinds).flatMap(([kind, spans]) =>
      spans.map(({ start, end }) => ({ start, end, kind })),
    );
  };
  const offersFor = (at: number) =>
    !!offers[at]?.length && (
      <Offers
        stage={work.stages[at] as StageState}
        offers={offers[at]}
        keyed={at === next}
        onTake={() => take(at)}
      />
    );
  return { highlightsOn, offersFor, take: () => take(next) };
}

/** Marks each stage that had greyed-out statements or an offered correction as assisted. */
export function withAssistance(work: ReviewState, earlier: Assignment["read_once"]): ReviewState {
  const marked = new Set(
    [...(earlier?.accepted ?? []), ...(earlier?.offers ?? [])].map(({ stage }) => stage),
  );
  const stages = work.stages.map((stage) =>
    marked.has(stage.key) && !stage.assisted ? { ...stage, assisted: "marks" as const } : stage,
  );
  return { ...work, stages };
}

function Offers({
  stage,
  offers,
  keyed,
  onTake,
}: {
  stage: StageState;
  offers: Offer[];
  keyed: boolean;
  onTake(): void;
}) {
  const text = finalText(stage);
  // A trace that loops has the same one many times.
  const distinct = new Map(
    offers.map((one) => [`${text.slice(one.start, one.end)}\n${one.replacement}`, one]),
  );
  return (
    <div className="stage-verdict" data-verdict="edit">
      <div className="chips">
        <b>
          {stage.verdict === "accept"
            ? "⚠ Accepted without your correction"
            : "You corrected this in another trace"}
        </b>
        <span className="spacer" />
        <KeyButton command="takeOffer" hint={keyed ? undefined : false} className="outlined" onClick={onTake}>
          Correct it here too
        </KeyButton>
      </div>
      {[...distinct.values()].map(({ start, end, replacement }) =>
        replacement ? (
          <StageText key={start} text={replacement} original={text.slice(start, end)} />
        ) : (
          <div key={start} className="stage-text">
            <div className="line">
              <del>{text.slice(start, end)}</del>
            </div>
          </div>
        ),
      )}
    </div>
  );
}
