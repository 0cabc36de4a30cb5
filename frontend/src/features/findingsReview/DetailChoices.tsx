import { useEffect, useRef, useState } from "react";
import type { Schemas } from "../../api/client";
import * as rules from "../../domain/findingsWork";
import { lengthOf } from "../../domain/geometry";
import { capitalised } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS } from "../../keymap/keymap";
import { useKeys } from "../../keymap/useKeys";
import { useSelector } from "../../ui/useStore";
import { ruler } from "../../viewer/tools/ruler";
import type { ViewerStore } from "../../viewer/ViewerStore";
import type { Row } from "../findings/rows";
import { withChanges } from "./answerWords";
import type { FindingsEditor } from "./useFindingsEditor";

const SIDES = { right: "Right", left: "Left", bilateral: "Both" } as const;
const LOBES = ["upper", "middle", "lower"] as const;
const [DEGREE, NUMBER, SIZE, RULER] = [6, 7, 8, 9];
const LARGEST_MM = 1000;

interface Props {
  entry: rules.Entry;
  row?: Row;
  about?: Schemas["FindingName"];
  editor: FindingsEditor;
  view: ViewerStore;
}

const after = <T,>(choices: readonly T[], now: unknown, back: boolean): T | undefined =>
  choices.at((choices.indexOf(now as T) + (back ? -1 : 1)) % choices.length);

/** The side, lobe, degree, number and size of a finding, as choices. */
export function DetailChoices({ entry, row, about, editor, view }: Props) {
  const now = withChanges(entry, row);
  const [sided, lobed] = [about?.extent !== "single", !!about?.in_lung && about.extent !== "single"];
  const set = (change: rules.Details, typingIn: string | null = null): void =>
    editor.apply(rules.setDetails(editor.work, editor.rows, entry.key, change), typingIn);
  const setSide = (side: keyof typeof SIDES): void => set({ side: side === now.side ? "" : side });
  const setLobe = (lobe: rules.Lobe, more: boolean): void => {
    const has = (one: rules.Lobe): boolean => !!now.lobes?.includes(one);
    set({
      lobes: LOBES.filter((one) =>
        one === lobe ? !has(one) || (!more && now.lobes?.length !== 1) : more && has(one),
      ),
    });
  };

  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const measured = useSelector(view, ({ measurements }) => {
    const last = measurements.findLast(({ kind }) => kind === "length");
    const length = last ? lengthOf(last) : 0;
    return Number(length.toFixed(length < 10 ? 1 : 0));
  });
  const taken = useRef(measured);
  // A measurement that is made while the choices are open is meant for this finding.
  useEffect(() => {
    if (measured && measured !== taken.current) set({ size_mm: measured }, "ruler");
    taken.current = measured;
  });
  const type = (text: string): void => {
    const size = Number(text.replace(",", "."));
    if (!/^\d{0,4}([.,]\d?)?$/.test(text) || size > LARGEST_MM) return;
    setTyped(text);
    set({ size_mm: size || null }, "size");
  };

  useKeys({
    choose(position, more) {
      const [side, lobe] = [Object.keys(SIDES)[position], LOBES[position - 3]];
      if (side && sided) setSide(side as keyof typeof SIDES);
      else if (lobe && lobed) setLobe(lobe, more);
      else if (position === DEGREE) set({ degree: after(rules.DEGREES, now.degree, more) });
      else if (position === NUMBER) set({ number: after(rules.NUMBERS, now.number, more) });
      else if (position === SIZE) field.current?.select();
      else if (position === RULER && measured) set({ size_mm: measured });
    },
  });
  const words = (name: "degree" | "number", values: readonly string[], position: number) => (
    <fieldset aria-label={capitalised(name)}>
      <span>
        {capitalised(name)} <kbd aria-hidden>{CHOICE_KEYS[position]}</kbd>
      </span>
      <div>
        {values.map((value) => (
          <KeyButton
            key={value}
            pressed={now[name] === value}
            onClick={() => set({ [name]: entry.details[name] === value ? null : value })}
          >
            {value}
          </KeyButton>
        ))}
      </div>
    </fieldset>
  );
  return (
    <div className="detail-choices">
      {sided && (
        <fieldset aria-label="Side">
          <span>Side</span>
          <div>
            {Object.entries(SIDES).map(([side, label], at) => (
              <KeyButton
                key={side}
                hint={CHOICE_KEYS[at]}
                pressed={now.side === side}
                onClick={() => setSide(side as keyof typeof SIDES)}
              >
                {label}
              </KeyButton>
            ))}
          </div>
        </fieldset>
      )}
      {lobed && (
        <fieldset aria-label="Lobe">
          <span title="Hold Shift to choose several">Lobe</span>
          <div>
            {LOBES.map((lobe, at) => (
              <KeyButton
                key={lobe}
                hint={CHOICE_KEYS[3 + at]}
                pressed={!!now.lobes?.includes(lobe)}
                onClick={() => setLobe(lobe, true)}
              >
                {capitalised(lobe)}
              </KeyButton>
            ))}
          </div>
        </fieldset>
      )}
      {words("degree", rules.DEGREES, DEGREE)}
      {words("number", rules.NUMBERS, NUMBER)}
      <fieldset aria-label="Size">
        <span>
          Size <kbd aria-hidden>{CHOICE_KEYS[SIZE]}</kbd>
        </span>
        <div>
          <input
            ref={field}
            aria-label="Size in mm"
            inputMode="decimal"
            value={typed ?? now.size_mm ?? ""}
            onChange={({ target }) => type(target.value)}
            onBlur={() => setTyped(null)}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
              event.preventDefault();
              editor.finish();
            }}
          />
          <span className="dim">mm</span>
          {row?.sizes.slice(1).map(({ mm }) => (
            <KeyButton key={mm} pressed={now.size_mm === mm} onClick={() => set({ size_mm: mm })}>
              {mm} mm
            </KeyButton>
          ))}
          {measured > 0 && measured !== now.size_mm ? (
            <KeyButton hint={CHOICE_KEYS[RULER]} onClick={() => set({ size_mm: measured })}>
              Use {measured} mm from the ruler
            </KeyButton>
          ) : (
            <KeyButton hint={ruler.actions?.[0]?.keys[0]} onClick={() => view.toggleTool(ruler)}>
              Measure
            </KeyButton>
          )}
          <span className="spacer" />
          <KeyButton command="confirm" className="outlined" onClick={editor.finish}>
            Done
          </KeyButton>
        </div>
      </fieldset>
    </div>
  );
}
