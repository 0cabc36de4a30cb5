import * as rules from "../../domain/reviewRules";
import { sameText } from "../../domain/textDiff";
import { JUDGED } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { PinChip } from "../reading/pins";
import { StageText } from "../traces/StageText";
import { ReasonChips } from "../traces/TraceBody";

/** Makes a reader's verdict the adjudicator's own. Later verdicts that this reader also gave still stand. */
export function take(work: rules.ReviewState, at: number, reader: rules.ReviewState): rules.ReviewState {
  const { typed, reasons, significant, verdict } = reader.stages[at] as rules.StageState;
  const taken = rules.judge(
    rules.changeStage(work, at, { typed, reasons, significant }),
    at,
    verdict ?? "accept",
  );
  return reader.stages.reduce((sofar, theirs, later) => {
    const own = sofar.stages[later] as rules.StageState;
    const stands = later > at && own.verdict && !differ([own, theirs]);
    const sameBasis = sofar.stages
      .slice(0, later)
      .every((one, index) => !one.verdict || !differ([one, reader.stages[index] ?? one]));
    return stands && sameBasis ? rules.judge(sofar, later, own.verdict as rules.Verdict) : sofar;
  }, taken);
}

export const differ = ([first, ...others]: readonly rules.StageState[]): boolean =>
  others.some(
    (one) =>
      first && (one.verdict !== first.verdict || !sameText(rules.finalText(one), rules.finalText(first))),
  );

interface Props {
  view: ViewerStore;
  readerVerdicts: readonly rules.StageState[];
  /** The last is not a reader's own, but stands for one who was not given the trace. */
  lastIsUnread: boolean;
  onTake(reader: number): void;
}

/** What each reader said of one stage. */
export function ReaderVerdicts({ view, readerVerdicts, lastIsUnread, onTake }: Props) {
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
      chip: <PinChip key={`${pin.start} ${pin.points}`} view={view} place={pin} />,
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
            {lastIsUnread && at === readerVerdicts.length - 1
              ? `${reader} was not given this trace, since it fits their findings`
              : `${reader} ${JUDGED[readerVerdict.verdict ?? "accept"]} it`}
          </b>
          <ReasonChips reasons={readerVerdict.reasons} significant={readerVerdict.significant} />
          <span className="spacer" />
          <KeyButton command="pick" hint={false} className="outlined" onClick={() => onTake(at)}>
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
