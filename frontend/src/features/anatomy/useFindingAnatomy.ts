/** Where each row of a list of findings lies, and whether its pins bear it out. */

import { useEffect } from "react";
import { askedFor, type Link, misplacement, otherSize, regionsOf } from "../../domain/anatomy";
import { type Details, type Entry, entryOf, setDetails } from "../../domain/findingsWork";
import { centreOf } from "../../domain/geometry";
import { useKeys } from "../../keymap/useKeys";
import { useAnatomy } from "../../viewer/useAnatomy";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { goThere } from "../../viewer/visits";
import { detailWords, withChanges } from "../findingsReview/answerWords";
import type { FindingsEditor } from "../findingsReview/useFindingsEditor";
import { type ShownFault, takeFirst } from "./PinFaults";
import { useFindingLinks } from "./useLinks";
import "./anatomy.css";

export type FindingAnatomy = ReturnType<typeof useFindingAnatomy>;

export function useFindingAnatomy(view: ViewerStore, editor: FindingsEditor) {
  const { work, rows, cursor } = editor;
  const { anatomy } = useAnatomy(view);
  const rowOf = (entry: Entry) => rows.find(({ key }) => key === entry.key);
  const detailsOf = (entry: Entry): Details =>
    withChanges(entry.answer === "correct" || entry.added ? entry : { ...entry, details: {} }, rowOf(entry));
  const placed = (entry: Entry) => {
    const { side, lobes } = detailsOf(entry);
    return { finding: rowOf(entry)?.finding ?? entry.added?.finding ?? "", side, lobes };
  };
  const lookUp = useFindingLinks(work.entries.map(placed));
  const linkOf = (entry?: Entry): Link | null => (entry ? lookUp(placed(entry)) : null);
  const go = (entry?: Entry): void => goThere(view, linkOf(entry), entry?.pins[0]);
  const hasPlace = (entry: Entry): boolean => {
    const link = linkOf(entry);
    return entry.pins.length > 0 || (!!link && regionsOf(link, anatomy).length > 0);
  };

  const faultsOf = (entry?: Entry): ShownFault[] => {
    const link = linkOf(entry);
    if (!entry || entry.answer === "not_there" || rowOf(entry)?.status === "absent") return [];
    const offer = (details: Details) => ({
      words: detailWords(details),
      take: () => editor.apply(setDetails(work, rows, entry.key, details)),
    });
    const faults: ShownFault[] = [];
    // A row may be of several lesions, so one pin that bears it out is enough.
    const here = entry.pins.filter((pin) => pin.content === view.scan?.content);
    const astray = here.map((pin) => link && anatomy && misplacement(link, centreOf(pin), anatomy));
    if (link && astray[0] && astray.every(Boolean)) {
      const message = `The row says “${askedFor(link).replace(" pleura", "")}”, but the pin is ${astray[0].where}.`;
      faults.push({ message, offer: astray[0].correction && offer(astray[0].correction) });
    }
    const { size_mm: size } = detailsOf(entry);
    const listed =
      size === rowOf(entry)?.size_mm ? rowOf(entry)?.sizes.filter((one) => !one.disputed) : undefined;
    const sizes = listed?.flatMap(({ dimensions }) => dimensions) ?? (size ? [size] : []);
    const measured = entry.pins.filter(({ kind }) => kind === "length").map((pin) => otherSize(pin, sizes));
    if (measured[0] && measured.every(Boolean)) {
      const message = `The row says ${size} mm, but the ruler says ${measured[0]} mm.`;
      faults.push({ message, offer: offer({ size_mm: measured[0] }) });
    }
    return faults;
  };

  const current = entryOf(work, cursor.key);
  const link = linkOf(current);
  useEffect(() => {
    view.set({ link, ...(view.state.visit?.link !== link && { visit: null }) });
  }, [view, link]);
  useEffect(() => () => view.set({ link: null, visit: null }), [view]);
  useKeys({ goThere: () => go(current), takePinCorrection: () => takeFirst(faultsOf(current)) });
  return { linkOf, hasPlace, go, faultsOf };
}
