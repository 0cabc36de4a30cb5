import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";
import { type Bounds, numberHint, parseNumber } from "../domain/parseNumber";

export interface NumberFieldProps
  extends Bounds,
    Omit<TextInputProps, keyof Bounds | "value" | "defaultValue" | "onChange"> {
  value?: number | null;
  defaultValue?: number | null;
  /** With null once it is empty. It is not called for text that is no allowed number. */
  onChange?(value: number | null): void;
}

/** Keeps what is typed, and holds its form back if that is wrong. Dropping a key would turn 2.5 into 25. */
export function NumberField({
  whole,
  min,
  max,
  name,
  value,
  defaultValue,
  onChange,
  ...input
}: NumberFieldProps) {
  const bounds = { whole, min, max };
  const [text, setText] = useState(String(value ?? defaultValue ?? ""));
  const [given, setGiven] = useState(value);
  const read = parseNumber(text, bounds);
  if (value !== given) {
    setGiven(value);
    if ((value ?? null) !== read) setText(String(value ?? ""));
  }
  const fault = text.trim() && read === null ? numberHint(bounds) : "";
  return (
    <>
      <TextInput
        {...input}
        ref={(field) => field?.setCustomValidity(fault)}
        inputMode={whole ? "numeric" : "decimal"}
        autoComplete="off"
        value={text}
        error={input.label ? fault : !!fault}
        onChange={({ target }) => {
          const typed = target.value.trim();
          const number = parseNumber(typed, bounds);
          setText(typed);
          if (number !== null || !typed) onChange?.(number);
        }}
      />
      {name && <input type="hidden" name={name} value={read ?? ""} />}
    </>
  );
}
