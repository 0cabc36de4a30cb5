import * as rules from "../../domain/reviewRules";
import { sameText } from "../../domain/textDiff";
import { JUDGED } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import type { View } from "../../viewer/ViewerStore";
import { describe } from "../reading/pins";
import { StageText } from "../traces/StageText";
import { ReasonChips } from "../traces/TraceBody";

/** Makes a reader's verdict the adjudicator's own. */
export function take(work: rules.Work, at: number, opinion: rules.StageWork): rules.Work {
  const { typed, reasons, significant, verdict } = opinion;
  return rules.judge(rules.changeStage(work, at, { typed, reasons, significant }), at, verdict ?? "accept");
}

export const differ = ([first, ...others]: readonly rules.StageWork[]): boolean =>
  others.some(
    (one) =>
      first && (one.verdict !== first.verdict || !sameText(rules.finalText(one), rules.finalText(first))),
  );

interface Props {
  view: View;
  opinions: readonly rules.StageWork[];
  onTake(opinion: rules.StageWork): void;
}

/** What each reader said of one stage. */
export function Opinions({ view, opinions, onTake }: Props) {
  if (opinions.every(({ verdict, pins }) => verdict === "accept" && !pins.length)) {
    return (
      <div className="given" data-verdict="accept">
        <b>Every reader accepted it</b>
      </div>
    );
  }
  return opinions.map((opinion, at) => {
    const reader = `Reader ${String.fromCharCode(65 + at)}`;
    const notes = opinion.pins.map((pin) => ({
      ...pin,
      chip: (
        <span key={`${pin.start} ${pin.points}`} className="pin">
          <button type="button" title="Show it in the scan" onClick={() => view.restore(pin)}>
            {describe(view, pin)}
          </button>
        </span>
      ),
    }));
    return (
      <fieldset key={reader} aria-label={reader} className="given" data-verdict={opinion.verdict}>
        <div className="chips">
          <b>
            {reader} {JUDGED[opinion.verdict ?? "accept"]} it
          </b>
          <ReasonChips reasons={opinion.reasons} significant={opinion.significant} />
          <span className="spacer" />
          <KeyButton command="pick" hint={false} className="outlined" onClick={() => onTake(opinion)}>
            Take this
          </KeyButton>
        </div>
        <StageText
          text={rules.finalText(opinion)}
          original={opinion.original}
          notes={notes}
          changedLinesOnly
        />
      </fieldset>
    );
  });
}
