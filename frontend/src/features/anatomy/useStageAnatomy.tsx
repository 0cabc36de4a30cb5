/** The anatomy that a trace's stages name: links to it, checks of their pins, and what has not been seen. */

import { type MouseEvent, useEffect, useRef } from "react";
import { type Link, type LinkedSentence, pinFaults, regionsOf } from "../../domain/anatomy";
import type { Place } from "../../domain/geometry";
import { changeStage, finalText, type StageState, type } from "../../domain/reviewRules";
import { overlaps, type Span } from "../../domain/textDiff";
import { useKeys } from "../../keymap/useKeys";
import { useSelector } from "../../ui/useStore";
import { useAnatomy } from "../../viewer/useAnatomy";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { goBack, goThere } from "../../viewer/visits";
import type { ReviewEditor } from "../reading/useReviewEditor";
import type { Highlight } from "../traces/StageText";
import { NotShown } from "./NotShown";
import { PinFaults, type ShownFault, takeFirst } from "./PinFaults";
import { useTextLinks } from "./useLinks";
import "./anatomy.css";

type Pin = Place & Span;

/** Makes the anatomy in some texts into links. `pinsIn` gives the reader's own pins in a text. */
export function useLinkedTexts(
  view: ViewerStore,
  texts: readonly string[],
  { enabled = true, pinsIn = (_: number): readonly Pin[] => [] } = {},
) {
  const { anatomy } = useAnatomy(view);
  const hasVolume = useSelector(view, (state) => !!state.volume);
  const visited = useSelector(view, (state) => state.visit?.link);
  const known = useTextLinks(texts, enabled && hasVolume);
  const sentencesIn = (at: number): LinkedSentence[] => known?.get(texts[at] ?? "") ?? [];
  const linksIn = (at: number): Link[] => sentencesIn(at).flatMap(({ links }) => links);
  /** A pin in a sentence with several links stands only for the one that it is on. */
  const pinFor = (at: number, link: Link): Pin | undefined => {
    const sentence = sentencesIn(at).find(({ links }) => links.includes(link));
    return pinsIn(at).find((pin) => overlaps(pin, sentence?.links.length === 1 ? sentence : link));
  };
  const usableIn = (at: number): Link[] =>
    linksIn(at).filter((link) => regionsOf(link, anatomy).length || pinFor(at, link));
  const go = (at: number, link: Link): void => goThere(view, link, pinFor(at, link));
  const highlightsOn = (at: number): Highlight[] =>
    usableIn(at).map((link) => ({
      start: link.start,
      end: link.end,
      kind: link === visited ? "anatomy visited" : "anatomy",
    }));
  const onClick = (at: number, { target, detail }: MouseEvent): void => {
    const offset = Number((target as Element).closest<HTMLElement>(".anatomy")?.dataset.at);
    const link = usableIn(at).find(({ start, end }) => start <= offset && offset < end);
    if (!link || view.state.pinRequest) return;
    // A double click selects a word, so it undoes what its first click did.
    if (detail === 2) goBack(view);
    else if (detail < 2 && getSelection()?.isCollapsed) go(at, link);
  };
  useEffect(() => () => view.set({ link: null, visit: null }), [view]);
  return { anatomy, sentencesIn, linksIn, usableIn, go, highlightsOn, onClick };
}

export type StageAnatomy = ReturnType<typeof useStageAnatomy>;

interface Options {
  /** The pins of the reader's findings, where the stage mentions them. */
  findingPins?(at: number): readonly Pin[];
  /** Whether to note what an accepted observation names that has not been on screen. */
  notesUnseen?: boolean;
}

export function useStageAnatomy(view: ViewerStore, editor: ReviewEditor, options: Options = {}) {
  const { work, cursor } = editor;
  const texts = work.stages.map(finalText);
  const linked = useLinkedTexts(view, texts, {
    enabled: cursor.mode !== "editing",
    pinsIn: (at) => [...(work.stages[at]?.pins ?? []), ...(options.findingPins?.(at) ?? [])],
  });
  const last = useRef<Link>(null);
  /** Goes through the current stage's links, or the whole trace's if it has none. */
  const goToNext = (): void => {
    const of = (at: number) => linked.usableIn(at).map((link) => ({ at, link }));
    const own = of(cursor.at).length ? of(cursor.at) : texts.flatMap((_, at) => of(at));
    const next = own[(own.findIndex(({ link }) => link === last.current) + 1) % own.length];
    last.current = next?.link ?? null;
    if (next) linked.go(next.at, next.link);
  };
  const faultsIn = (at: number): ShownFault[] => {
    const [stage, text = ""] = [work.stages[at] as StageState, texts[at]];
    const pins = stage.verdict === "reject" ? [] : stage.pins.filter((pin) => pin.plane !== "figure");
    const faults = pins.flatMap((pin) =>
      pinFaults(
        pin,
        text,
        linked.sentencesIn(at),
        pin.content === view.scan?.content ? linked.anatomy : null,
      ),
    );
    return [...new Map(faults.map((one) => [one.message, one])).values()].map(
      ({ start, end, message, reason, replacement }) => {
        const take = (): void => {
          const typed = type(work, at, text.slice(0, start) + replacement + text.slice(end));
          editor.amend(changeStage(typed, at, { reasons: [...new Set([...stage.reasons, reason])] }), at);
        };
        return { message, offer: replacement ? { words: replacement, take } : undefined };
      },
    );
  };
  const faults = texts.map((_, at) => faultsIn(at));
  const keyed = faults[cursor.at]?.length ? cursor.at : faults.findIndex((own) => own.length);
  useKeys({ goThere: goToNext, takePinCorrection: () => takeFirst(faults[keyed] ?? []) });
  const under = (at: number) => {
    const { key, verdict } = work.stages[at] as StageState;
    const confirmed = options.notesUnseen && key.startsWith("observation") && verdict && verdict !== "reject";
    return (
      <>
        <PinFaults faults={faults[at] ?? []} keyed={at === keyed} />
        {confirmed && <NotShown view={view} links={linked.linksIn(at)} />}
      </>
    );
  };
  return { highlightsOn: linked.highlightsOn, onClick: linked.onClick, under };
}
