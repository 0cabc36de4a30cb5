import type { ReactNode } from "react";

interface Props {
  label: string;
  value: number;
  onChange(value: number): void;
  children: ReactNode;
}

/** A native select, because that also works in the second window. It drops the focus so that shortcuts work again. */
export function ToolbarSelect({ label, value, onChange, children }: Props) {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={({ currentTarget }) => {
        onChange(Number(currentTarget.value));
        currentTarget.blur();
      }}
    >
      {children}
    </select>
  );
}
