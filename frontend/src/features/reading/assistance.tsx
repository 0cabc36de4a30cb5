/** Highlights on a stage (what is settled, in conflict or flagged), and the corrections offered with it. */

import { type Offer, offersOn, placed, takeOffers } from "../../domain/readOnce";
import { finalText, type ReviewState, type StageState } from "../../domain/reviewRules";
import { overlaps, type Span } from "../../domain/textDiff";
import { KeyButton } from "../../keymap/KeyButton";
import { withWordsAtFault } from "../traces/flagsAndScores";
import type { Highlight } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";
import { type HeldTrace, ProposedText } from "./useHeldTrace";
import type { ReviewEditor } from "./useReviewEditor";

export function assistanceOn(
  { read_once: earlier, flags }: Assignment,
  editor: ReviewEditor,
  held: HeldTrace,
) {
  const { work, cursor } = editor;
  const clear = <T extends Span>(spans: T[], of: readonly Span[] = []): T[] =>
    spans.filter((span) => !of.some((other) => overlaps(span, other)));
  // What the reader says of the image now outranks what they did in an earlier trace.
  const offers = work.stages.map((stage, at) =>
    clear(offersOn(earlier?.offers ?? [], stage), held.stages[at]?.proposals),
  );
  const takeEarlier = (at: number): void => {
    if (offers[at]?.length) editor.amend(takeOffers(work, at, offers[at]), at);
  };
  const proposes = (at: number): boolean => !!held.stages[at]?.proposals.length;
  const hasAny = (at: number): boolean => proposes(at) || !!offers[at]?.length;
  const next = hasAny(cursor.at) ? cursor.at : offers.findIndex((_, at) => hasAny(at));
  const highlightsOn = (at: number): Highlight[] => {
    const stage = work.stages[at] as StageState;
    const { agreed = [], conflicts = [] } = held.stages[at] ?? {};
    const [flagged, offered] = [placed(withWordsAtFault(flags), stage), offers[at] ?? []];
    const settled = clear(
      [...placed(earlier?.accepted ?? [], stage), ...agreed],
      [...flagged, ...conflicts, ...offered],
    );
    const kinds = {
      settled,
      flagged,
      offered,
      conflicting: conflicts,
      chosen: [held.chosenIn(at) ?? []].flat(),
    };
    return Object.entries(kinds).flatMap(([kind, spans]) =>
      spans.map(({ start, end }) => ({ start, end, kind })),
    );
  };
  const offersFor = (at: number) =>
    !!offers[at]?.length && (
      <Offers
        stage={work.stages[at] as StageState}
        offers={offers[at]}
        keyed={at === next && !proposes(at)}
        onTake={() => takeEarlier(at)}
      />
    );
  const under = (at: number) => held.under(at, at === next);
  const take = (): void => (proposes(next) ? held.take(next) : takeEarlier(next));
  const takeAndGoOn = (): void => {
    take();
    if (next >= 0) editor.goOnIfFinished(next);
  };
  return { highlightsOn, offersFor, under, take, takeAndGoOn };
}

/** Marks each stage that had grey or marked words, or an offered correction, as assisted. */
export function withAssistance(work: ReviewState, { read_once: earlier, findings }: Assignment): ReviewState {
  const helps = [
    ["findings", [...(findings?.agreed ?? []), ...(findings?.conflicts ?? [])]],
    ["marks", [...(earlier?.accepted ?? []), ...(earlier?.offers ?? [])]],
  ] as const;
  const stages = work.stages.map((stage) => {
    const [help] = helps.find(([, spans]) => spans.some((span) => span.stage === stage.key)) ?? [];
    return help && !stage.assisted ? { ...stage, assisted: help } : stage;
  });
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
      {[...distinct.values()].map(({ start, end, replacement }) => (
        <ProposedText key={start} was={text.slice(start, end)} now={replacement} />
      ))}
    </div>
  );
}
