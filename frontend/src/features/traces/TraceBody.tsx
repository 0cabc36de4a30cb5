import { type ComponentProps, createContext, Fragment, type ReactNode, use } from "react";
import type { Schemas } from "../../api/client";
import { inUnitsOf } from "../../domain/codePoints";
import { REASONS, type Reason, taskTypeName } from "../../domain/vocabulary";
import { Flags, withWordsAtFault } from "./flagsAndScores";
import { StageNote } from "./StageNote";
import { type Highlight, StageText } from "./StageText";

interface Props {
  trace: Schemas["Trace"];
  /** Draws a stage. By default it is shown as it was imported. */
  stage?(stage: Schemas["Stage"], at: number): ReactNode;
}

/** A trace in reading order: each question, then its stages with any text that lies outside their tags. */
export function TraceBody({ trace, stage: draw = (stage) => <PlainStage stage={stage} /> }: Props) {
  return (
    <Stages value={trace.stages}>
      {trace.stages.map((stage, at) => {
        const question = stage.turn !== trace.stages[at - 1]?.turn && trace.questions[stage.turn];
        const kind = stage.turn ? `Follow-up ${stage.turn}` : taskTypeName(trace.task_type);
        return (
          <Fragment key={stage.key}>
            {question && <Question question={question} kind={kind} />}
            <Outside text={stage.before} />
            {draw(stage, at)}
            <Outside text={stage.after} />
          </Fragment>
        );
      })}
      <Outside text={trace.closing} />
    </Stages>
  );
}

export function Question({ question, kind }: { question: Schemas["Question"]; kind: string }) {
  return (
    <header className="question">
      <div className="dim">
        {kind}
        {question.history && ` · History: ${question.history}`}
      </div>
      <h2>{question.prompt}</h2>
      {question.options.length > 0 && (
        <ul aria-label="Options">
          {question.options.map(({ letter, text }) => (
            <li key={letter}>
              ({letter}) {text}
            </li>
          ))}
        </ul>
      )}
    </header>
  );
}

function Outside({ text }: { text: string }) {
  if (!text) return null;
  return (
    <aside className="outside">
      <small>This text is outside the stages, and is exported unchanged</small>
      <StageText text={text} />
    </aside>
  );
}

const Stages = createContext<Schemas["Stage"][]>([]);

interface PlainStageProps extends Pick<ComponentProps<typeof StageText>, "onClick"> {
  stage: Schemas["Stage"];
  /** The whole trace's. This stage's are listed, and their words are underlined. */
  flags?: readonly Schemas["Flag"][];
  highlights?: readonly Highlight[];
  children?: ReactNode;
}

export function PlainStage({ stage, flags = [], highlights = [], onClick, children }: PlainStageProps) {
  const stages = use(Stages);
  const flagged = withWordsAtFault(flags)
    .filter((flag) => flag.stage === stage.key)
    .map(({ start, end }) => ({ start, end, kind: "flagged" }))
    .map(inUnitsOf(stage.text));
  return (
    <section className="stage" aria-label={stage.title}>
      <header>
        <h3>{stage.title}</h3>
      </header>
      <StageNote stages={stages} at={stages.findIndex(({ key }) => key === stage.key)} />
      <StageText text={stage.text} highlights={[...flagged, ...highlights]} onClick={onClick} />
      <Flags flags={flags} stage={stage.key} />
      {children}
    </section>
  );
}

export function ReasonChips({ reasons, significant }: { reasons: readonly Reason[]; significant: boolean }) {
  return (
    <>
      {reasons.map((reason) => (
        <span key={reason} className="chip">
          {REASONS[reason]}
        </span>
      ))}
      {significant && <span className="chip significant">Clinically significant</span>}
    </>
  );
}
