import * as rules from "../../domain/reviewRules";
import { sameText } from "../../domain/textDiff";
import { JUDGED } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { describe } from "../reading/pins";
import { StageText } from "../traces/StageText";
import { ReasonChips } from "../traces/TraceBody";

/** Makes a reader's verdict the adjudicator's own. */
export function take(
  work: rules.ReviewState,
  at: number,
  readerVerdict: rules.StageState,
): rules.ReviewState {
  const { typed, reasons, significant, verdict } = readerVerdict;
  return rules.judge(rules.changeStage(work, at, { typed, reasons, significant }), at, verdict ?? "accept");
}

export const differ = ([first, ...others]: readonly rules.StageState[]): boolean =>
  others.some(
    (one) =>
      first && (one.verdict !== first.verdict || !sameText(rules.finalText(one), rules.finalText(first))),
  );

interface Props {
  view: ViewerStore;
  readerVerdicts: readonly rules.StageState[];
  onTake(readerVerdict: rules.StageState): void;
}

/** What each reader said of one stage. */
export function ReaderVerdicts({ view, readerVerdicts, onTake }: Props) {
  if (readerVerdicts.every(({ verdict, pins }) => verdict === "accept" && !pins.length)) {
    return (
      <div className="stage-verdict" data-verdict="accept">
        <b>Every reader accepted it</b>
      </div>
    );
  }
  return readerVerdicts.map((readerVerdict, at) => {
    const reader = `Reader ${String.fromCharCode(65 + at)}`;
    const notes = readerVerdict.pins.map((pin) => ({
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
      <fieldset
        key={reader}
        aria-label={reader}
        className="stage-verdict"
        data-verdict={readerVerdict.verdict}
      >
        <div className="chips">
          <b>
            {reader} {JUDGED[readerVerdict.verdict ?? "accept"]} it
          </b>
          <ReasonChips reasons={readerVerdict.reasons} significant={readerVerdict.significant} />
          <span className="spacer" />
          <KeyButton command="pick" hint={false} className="outlined" onClick={() => onTake(readerVerdict)}>
            Use this verdict
          </KeyButton>
        </div>
        <StageText
          text={rules.finalText(readerVerdict)}
          original={readerVerdict.original}
          notes={notes}
          changedLinesOnly
        />
      </fieldset>
    );
  });
}
