import type { Schemas } from "../../api/client";
import { finalText } from "../../domain/reviewRules";
import { stageName } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import type { ReviewEditor } from "./useReviewEditor";

interface Props {
  found: readonly Schemas["Contradiction"][];
  editor: ReviewEditor;
  /** Absent once the work has changed, since it then has to be checked again. */
  overrule?(): void;
  title?: string;
  onEdit?(): void;
}

/** Why the server asked before it took a correction. Each sentence stays listed until it is changed. */
export function Contradictions({ found, editor, overrule, title, onEdit }: Props) {
  const { stages } = editor.work;
  const left = found.flatMap((one) => {
    const at = stages.findIndex((stage) => stage.key === one.stage && finalText(stage).includes(one.text));
    return at < 0 ? [] : { ...one, at };
  });
  if (!left.length) return null;
  return (
    <section className="contradictions" role="alert" aria-label="Contradictions">
      <b>
        {title ??
          (overrule
            ? "Not submitted yet: the trace seems to contradict itself or your findings."
            : "These will be checked again when you submit.")}
      </b>
      <ul>
        {left.map(({ stage, text, message, at }) => (
          <li key={`${stage} ${text}`}>
            <span>
              {stageName(stage)}: <q>{text}</q>
              <br />
              <span className="dim">{message}</span>
            </span>
            <KeyButton
              aria-label={`Edit ${stageName(stage)}`}
              onClick={() => {
                onEdit?.();
                editor.edit(at);
              }}
            >
              Edit
            </KeyButton>
          </li>
        ))}
      </ul>
      {overrule && (
        <KeyButton command="overrule" onClick={overrule}>
          Submit anyway
        </KeyButton>
      )}
    </section>
  );
}
