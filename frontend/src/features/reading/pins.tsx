/** Pinning a phrase to a place in the scan, and going back to it. */

import { notifications } from "@mantine/notifications";
import { useEffect, useRef } from "react";
import { contains, lengthOf, nearestIndex, type Place, placeOf } from "../../domain/geometry";
import { offsetInText } from "../../domain/lineEnds";
import type { Pin } from "../../domain/pins";
import * as rules from "../../domain/reviewRules";
import { changesBetween, follow } from "../../domain/textDiff";
import { KeyButton } from "../../keymap/KeyButton";
import { useSelector } from "../../ui/useStore";
import type { Mark } from "../../viewer/Marks";
import { millimetres } from "../../viewer/tools/measurements";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { goThere } from "../../viewer/visits";
import { type Note, selectedSpan } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";
import type { ReviewEditor } from "./useReviewEditor";

export const samePlace = (one: Place, other: Place): boolean =>
  one.scan === other.scan && one.kind === other.kind && String(one.points) === String(other.points);

/** The places pinned in a trace, numbered in reading order. Two phrases on one place share its number. */
export function marksOf(work: rules.ReviewState): (Mark & { place: Place })[] {
  const pins = work.stages.flatMap((stage) => stage.pins);
  const places = pins.filter((pin, at) => pins.findIndex((other) => samePlace(pin, other)) === at);
  return places.map((place, at) => ({ place: placeOf(place), number: at + 1 }));
}

function selectedPhrase(editor: ReviewEditor): { at: number; start: number; end: number } {
  const { at } = editor.cursor;
  const field = document.querySelector<HTMLTextAreaElement>(".editor textarea");
  const stage = editor.work.stages[at] as rules.StageState;
  const text = rules.finalText(stage);
  if (field && field.selectionStart < field.selectionEnd) {
    // Until it is an edit, what is in the field need not be the text that the pin is counted in.
    const [start, end] = [field.selectionStart, field.selectionEnd].map((one) =>
      offsetInText(stage.typed, one),
    );
    const { start: from, end: to } = follow(
      { start: start ?? 0, end: end ?? 0 },
      changesBetween(stage.typed, text),
      text,
    );
    if (from < to) return { at, start: from, end: to };
  }
  for (const card of document.querySelectorAll<HTMLElement>("[data-stage]")) {
    const span = selectedSpan(card);
    if (span) return { at: Number(card.dataset.stage), ...span };
  }
  return { at, start: text.length, end: text.length };
}

function replacePin({ work, apply }: ReviewEditor, at: number, pin: Pin | null, ...others: Pin[]): void {
  const pins = [...(work.stages[at]?.pins ?? []).filter((other) => other !== pin), ...others];
  apply(rules.changeStage(work, at, { pins: pins.sort((one, other) => one.end - other.end) }));
}

export const refuse = (message: string): void => void notifications.show({ color: "yellow", message });

/** A pin whose phrase was edited away holds the review back until the reader has seen to it. */
export function LostPins({ at, editor }: { at: number; editor: ReviewEditor }) {
  const move = (pin: Pin): void => {
    const { at: selectedIn, start, end } = selectedPhrase(editor);
    if (selectedIn === at && start < end) replacePin(editor, at, pin, { ...placeOf(pin), start, end });
    else refuse("First select the words in this stage that the pin belongs to.");
  };
  return editor.work.stages[at]?.pins.map(
    (pin) =>
      pin.lost && (
        <p key={`${pin.lost} ${pin.points}`} className="remark" role="status">
          <span>⚠ The pinned phrase “{shortened(pin.lost[0])}” is no longer in the text.</span>
          <span>
            <KeyButton className="outlined" onClick={() => move(pin)}>
              Pin the selected words instead
            </KeyButton>{" "}
            <KeyButton className="outlined" onClick={() => replacePin(editor, at, pin)}>
              Remove this pin
            </KeyButton>
          </span>
        </p>
      ),
  );
}

const shortened = (phrase: string): string => (phrase.length > 28 ? `${phrase.slice(0, 27)}…` : phrase);

export function usePinning(view: ViewerStore, editor: ReviewEditor) {
  const pinning = useSelector(view, (state) => !!state.pinRequest);
  const latest = useRef(editor);
  useEffect(() => {
    latest.current = editor;
  });
  useEffect(() => () => view.requestPin(null), [view]);
  // The earlier pins name a slice, which is known only once the scan's geometry has arrived.
  useSelector(view, (state) => state.imageSet ?? (state.indices && view.scan?.content));

  // The phrase is read when the place is given, so it may be selected before or after the key.
  const take = (place: Place): void => {
    const { at, start, end } = selectedPhrase(latest.current);
    if (isOutside(view, place)) {
      view.requestPin(take);
      return;
    }
    if ((latest.current.work.stages[at]?.pins.length ?? 0) >= rules.PIN_LIMIT)
      refuse(`A stage may have ${rules.PIN_LIMIT} pins. Remove one first.`);
    else replacePin(latest.current, at, null, { ...placeOf(place), start, end });
    if (latest.current.cursor.mode !== "editing") getSelection()?.removeAllRanges();
  };

  const marks = marksOf(editor.work);
  const notesOn = (at: number): Note[] => {
    const pins = editor.work.stages[at]?.pins ?? [];
    return pins.map((pin) => {
      const chip = (
        <PinChip
          key={`${pin.start} ${pin.points}`}
          view={view}
          place={pin}
          number={marks.find(({ place }) => samePlace(place, pin))?.number}
          onRemove={() => replacePin(editor, at, pin)}
        />
      );
      return { start: pin.start, end: pin.end, chip };
    });
  };
  return { pinning, toggle: () => view.requestPin(pinning ? null : take), notesOn };
}

/** If it is, the reader is told. */
export function isOutside({ scan }: ViewerStore, place: Place): boolean {
  const outside =
    scan?.id === place.scan &&
    scan.content === place.content &&
    !place.points.every((point) => contains(scan, point));
  if (outside) refuse("That place is outside the scan, so it cannot be pinned.");
  return outside;
}

interface ChipProps {
  view: ViewerStore;
  place: Place;
  number?: Mark["number"];
  onRemove?(): void;
}

export function PinChip({ view, place, number, onRemove }: ChipProps) {
  // It names a slice, which is known only once the scan's geometry has arrived.
  useSelector(view, (state) => state.imageSet ?? (state.indices && view.scan?.content));
  return (
    <span className="pin">
      <button
        type="button"
        title="Show it in the scan"
        onMouseDown={keepSelection}
        onClick={() => visit(view, place)}
      >
        {number && (
          <>
            <span className="pin-number">{number}</span>{" "}
          </>
        )}
        {describe(view, place)}
      </button>
      {onRemove && (
        <button type="button" aria-label="Remove the pin" onMouseDown={keepSelection} onClick={onRemove}>
          ×
        </button>
      )}
    </span>
  );
}

const keepSelection = (event: { preventDefault(): void }): void => event.preventDefault();

/** Shows a place, and uses it again if a phrase is waiting for one. */
function visit(view: ViewerStore, place: Place): void {
  goThere(view, view.state.link, place);
  if (view.state.pinRequest) view.finishMeasurement(place);
}

function describe({ scan, state }: ViewerStore, place: Place): string {
  if (place.plane === "figure") {
    const [x = 0, y = 0, at] = place.points[0] ?? [];
    const title = state.imageSet?.[1] && state.imageSet.find(({ number }) => number === at)?.title;
    return `${title ? `${title} · ` : ""}${Math.round(x)}, ${Math.round(y)} px`;
  }
  const size = place.kind === "length" ? ` · ${millimetres(lengthOf(place))}` : "";
  if (scan?.id !== place.scan)
    return `${scan?.reconstructions.find(({ id }) => id === place.scan)?.name ?? "pin"}${size}`;
  if (scan.content !== place.content) return "placed before the scan changed";
  const picture = nearestIndex(scan, place.plane, place.points[0] ?? []) + 1;
  return `${place.plane === "axial" ? "slice" : place.plane} ${picture}${size}`;
}

export function PinBar({
  view,
  pinning,
  earlier,
}: {
  view: ViewerStore;
  pinning: boolean;
  earlier: Assignment["earlier_pins"];
}) {
  if (!pinning && !earlier.length) return null;
  return (
    <div className="pin-bar" data-pinning={pinning}>
      {pinning && (
        <div role="status">
          Select a phrase, then click its place in the{" "}
          {view.state.imageSet ? "picture" : "scan or measure it"}.
          <KeyButton command="leave" onClick={() => view.requestPin(null)}>
            Cancel
          </KeyButton>
        </div>
      )}
      {earlier.length > 0 && (
        <div>
          <span className="dim">{pinning ? "Or use a pin again:" : "Your pins on this scan:"}</span>
          {earlier.map((pin) => (
            <span key={`${pin.scan} ${pin.points}`} className="pin">
              <button
                type="button"
                title={pin.phrase}
                onMouseDown={keepSelection}
                onClick={() => visit(view, pin)}
              >
                {pin.phrase && `“${shortened(pin.phrase)}” `}
                {describe(view, pin)}
              </button>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
