import type { Schemas } from "../../api/client";
import { JUDGED } from "../../domain/vocabulary";
import { StageText } from "./StageText";
import { ReasonChips } from "./TraceBody";

interface Props {
  by: string;
  verdicts: readonly Schemas["Ruling"][];
  stage: Schemas["Stage"];
  without_scan?: boolean;
  verdicts_seen?: boolean;
  overruled?: readonly Schemas["Contradiction"][] | null;
}

/** Someone's verdict on a stage, shown under it. */
export function StageVerdict({ by, verdicts, stage, without_scan, verdicts_seen, overruled }: Props) {
  const given = verdicts.find((verdict) => verdict.stage === stage.key);
  if (!given) return null;
  return (
    <div className="stage-verdict" data-verdict={given.verdict}>
      <div className="chips">
        <b>
          {by} {JUDGED[given.verdict]} it{without_scan && ", from the text alone"}
          {verdicts_seen && ", having seen other readers' verdicts"}
        </b>
        <ReasonChips reasons={given.reasons ?? []} significant={!!given.significant} />
      </div>
      {given.text && <StageText text={given.text} original={stage.text} changedLinesOnly />}
      {overruled?.map(
        (one) =>
          one.stage === stage.key && (
            <p key={one.text} className="flag">
              <b>
                Submitted despite a warning about <q>{one.text}</q>
              </b>{" "}
              {one.message}
            </p>
          ),
      )}
    </div>
  );
}
