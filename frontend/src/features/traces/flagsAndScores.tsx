import type { Schemas } from "../../api/client";
import { CHECKS } from "../../domain/vocabulary";

/** An omission has a place in its stage, but the words there are not at fault. */
export const withWordsAtFault = (flags: readonly Schemas["Flag"][]): Schemas["Flag"][] =>
  flags.filter(({ check }) => check !== "omission");

/** What the rule checks say of one stage. */
export function Flags({ flags, stage }: { flags: readonly Schemas["Flag"][]; stage: string }) {
  return flags.map(
    (flag) =>
      flag.stage === stage && (
        <p key={`${flag.check} ${flag.start} ${flag.message}`} className="flag">
          <b>⚑ {CHECKS[flag.check]}.</b> {flag.message}
        </p>
      ),
  );
}

/** What models made of the trace. An admin also gets each reply. */
export function Scores({
  scores,
}: {
  scores: readonly (Schemas["Score"] & Partial<Schemas["ExplainedScore"]>)[];
}) {
  return scores.map(({ judge, values, passes, high, reply }) => (
    <aside key={judge} className="scores" aria-label="A model's scores">
      <div className="chips">
        <span className="dim">{judge}:</span>
        {Object.entries(values ?? {}).map(([key, value]) => (
          <span key={key} className="chip">
            {key} {value}/{high}
          </span>
        ))}
        {!passes && <span className="chip significant">{values ? "Below its threshold" : reply?.error}</span>}
      </div>
      {reply?.warning && <p className="flag">{reply.warning}</p>}
      {reply?.text && (
        <details>
          <summary className="dim">
            {reply.returned_model ? `The reply of ${reply.returned_model}` : "Its reply"}, to prompt{" "}
            {reply.prompt_version}
          </summary>
          <pre>{reply.text}</pre>
        </details>
      )}
    </aside>
  ));
}
