import { type ReactNode, useState } from "react";
import { count, number } from "../../domain/vocabulary";
import { StageText } from "../traces/StageText";
import { type Said, type Wording, wordingsOf } from "./rows";

const FIRST_WORDINGS = 4;
const FIRST_SOURCES = 3;

interface Props {
  sentences: readonly Said[];
  /** Names the trace that a sentence is from, as a link if the page can open it. */
  source?(said: Said): ReactNode;
  /** How many to show, if the caller decides that. */
  limit?: number;
}

export function Wordings({ sentences, source, limit }: Props) {
  const [all, setAll] = useState(false);
  const wordings = wordingsOf(sentences);
  // The button takes as much room as one more wording would.
  const long = !limit && wordings.length > FIRST_WORDINGS + 1;
  return (
    <>
      <ul className="wordings">
        {wordings.slice(0, long && !all ? FIRST_WORDINGS : limit).map((wording) => (
          <WordingItem key={wording.text} {...wording} source={source} />
        ))}
      </ul>
      {long && (
        <button type="button" className="key-button outlined" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `All ${count(wordings.length, "wording")}`}
        </button>
      )}
    </>
  );
}

function WordingItem({ text, heading, highlights, sources, source }: Wording & Pick<Props, "source">) {
  const [all, setAll] = useState(false);
  const more = source ? sources.length - FIRST_SOURCES : 0;
  return (
    <li>
      <StageText text={text} highlights={highlights} />
      <div className="wording-sources">
        {sources.length > 1 && <b>{count(sources.length, "trace")}</b>}
        {heading && <span>Under “{heading}”</span>}
        {source &&
          sources
            .slice(0, all ? undefined : FIRST_SOURCES)
            .map((said) => <span key={said.record}>{source(said)}</span>)}
        {more > 0 && (
          <button type="button" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `${number(more)} more`}
          </button>
        )}
      </div>
    </li>
  );
}
