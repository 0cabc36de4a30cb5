import { TextInput } from "@mantine/core";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { Schemas } from "../../api/client";
import type { SentAddition } from "../../domain/findingsWork";
import { storableText } from "../../domain/storableText";
import { capitalised } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import type { Row } from "../findings/rows";

type Known = Schemas["FindingName"];
const OFFERED = 6;
const TEXT_LIMIT = 1000;

/** British and American spellings find each other. */
const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replace(/[ao]e/g, "e")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * The findings with a word that starts with each word typed. With nothing typed it is all of them, by organ,
 * for someone who uses only the mouse. Those that a normal row denied come first.
 */
function suggested(known: readonly Known[], typed: string, instead?: Row): Known[] {
  const wanted = wordsOf(typed);
  const fits = (text: string): boolean =>
    wanted.every((start) => wordsOf(text).some((word) => word.startsWith(start.replace(/s$/, ""))));
  const rank = ({ name, organ }: Known): number =>
    -4 * Number(name === instead?.finding) - 2 * Number(fits(name)) - Number(organ === instead?.organ);
  return known
    .filter(({ name, organ }) => fits(`${name} ${organ}`))
    .sort(
      (one, other) => rank(one) - rank(other) || (wanted.length ? 0 : one.organ.localeCompare(other.organ)),
    )
    .slice(0, wanted.length ? OFFERED : undefined);
}

interface Props {
  known: readonly Known[];
  /** The normal row that the reader has just denied. */
  instead?: Row;
  onAdd(added: SentAddition | null): void;
}

export function AddFinding({ known, instead, onAdd }: Props) {
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState(instead ? 0 : -1);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => void list.current?.children[at]?.scrollIntoView({ block: "nearest" }), [at]);
  const text = storableText(typed).trim();
  const choices: SentAddition[] = [
    ...suggested(known, typed, instead).map(({ name }) => ({ finding: name })),
    ...(text ? [{ text }] : []),
  ];
  const onKeyDown = (event: KeyboardEvent): void => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing || (!by && event.key !== "Enter")) return;
    event.preventDefault();
    if (by) setAt((at + by + choices.length) % (choices.length || 1));
    else onAdd(choices[at] ?? null);
  };
  return (
    <section className="add-finding" aria-label="Add a finding">
      <div ref={list}>
        {choices.map((choice, position) => (
          <KeyButton
            key={choice.finding ?? ""}
            hint={position === at ? "Enter" : false}
            tabIndex={position ? -1 : 0}
            pressed={position === at}
            onClick={() => onAdd(choice)}
          >
            <span className="spacer">
              {choice.finding ? capitalised(choice.finding) : `Add “${choice.text}” as free text`}
            </span>
            <span className="dim" aria-hidden>
              {known.find(({ name }) => name === choice.finding)?.organ}
            </span>
          </KeyButton>
        ))}
      </div>
      <div>
        <TextInput
          label={
            instead ? `You disagree with “${instead.title}”. What is there?` : "What did the traces miss?"
          }
          placeholder="Type a few letters, or describe it"
          flex={1}
          autoFocus
          autoComplete="off"
          spellCheck={false}
          maxLength={TEXT_LIMIT}
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            setAt(target.value.trim() ? 0 : -1);
          }}
          onKeyDown={onKeyDown}
        />
        <KeyButton command="leave" className="outlined" onClick={() => onAdd(null)}>
          {instead ? "Add nothing" : "Cancel"}
        </KeyButton>
      </div>
    </section>
  );
}
