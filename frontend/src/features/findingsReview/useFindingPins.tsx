/** Pinning a finding to a place in the scan. */

import { useEffect, useRef } from "react";
import {
  changeEntry,
  type Entry,
  entryOf,
  FINDING_PIN_LIMIT,
  type FindingsWork,
} from "../../domain/findingsWork";
import { type Place, placeOf } from "../../domain/geometry";
import { useSelector } from "../../ui/useStore";
import type { Mark } from "../../viewer/Marks";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { isOutside, PinChip, refuse } from "../reading/pins";
import type { FindingsEditor } from "./useFindingsEditor";

export const findingMarks = ({ entries }: FindingsWork): Mark[] =>
  entries.flatMap(({ pins }) => pins).map((place, at) => ({ place, number: at + 1 }));

export type FindingPinning = ReturnType<typeof useFindingPins>;

export function useFindingPins(view: ViewerStore, editor: FindingsEditor) {
  const active = useSelector(view, (state) => !!state.pinRequest);
  const latest = useRef(editor);
  useEffect(() => {
    latest.current = editor;
  });
  useEffect(() => () => view.requestPin(null), [view]);

  const take = (place: Place): void => {
    const { work, cursor, apply } = latest.current;
    const entry = entryOf(work, cursor.key);
    if (isOutside(view, place)) view.requestPin(take);
    else if (entry && entry.pins.length >= FINDING_PIN_LIMIT)
      refuse(`A finding may have ${FINDING_PIN_LIMIT} pins. Remove one first.`);
    else if (entry) apply(changeEntry(work, entry.key, { pins: [...entry.pins, placeOf(place)] }));
  };
  const marks = findingMarks(editor.work);
  const chipsOf = ({ key, pins }: Entry) =>
    pins.map((pin) => (
      <PinChip
        key={String(pin.points)}
        view={view}
        place={pin}
        number={marks.find(({ place }) => place === pin)?.number}
        onRemove={() =>
          editor.apply(changeEntry(editor.work, key, { pins: pins.filter((one) => one !== pin) }))
        }
      />
    ));
  return { active, chipsOf, toggle: () => view.requestPin(active || !editor.cursor.key ? null : take) };
}
