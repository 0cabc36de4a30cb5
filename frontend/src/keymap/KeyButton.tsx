import type { ComponentProps } from "react";
import { useSelector } from "../ui/useStore";
import { type Binding, CHOICE_KEYS, type Command, KEYMAP, written } from "./keymap";
import { choosing } from "./useKeys";
import "./keys.css";

interface Props extends ComponentProps<"button"> {
  command?: Command | Pick<Binding, "label" | "keys">;
  /** The key to show, when it is not a command's. False shows none. */
  hint?: string | false;
  pressed?: boolean;
}

/** A button that shows its key. A click does not move the focus, so the keys and any selection stay put. */
export function KeyButton({ command, hint, pressed, className = "", children, ...rest }: Props) {
  const binding = typeof command === "string" ? KEYMAP[command] : command;
  const ownKey = binding?.keys[0] ?? "";
  const keys = hint ?? ownKey;
  const taken = useSelector(choosing, ({ now }) => now && CHOICE_KEYS.includes(ownKey));
  return (
    <button
      type="button"
      className={`key-button ${className}`}
      aria-pressed={pressed}
      title={binding && !taken ? `${binding.label} (${written(ownKey)})` : undefined}
      onMouseDown={(event) => event.preventDefault()}
      {...rest}
    >
      {children}
      {keys && (
        <kbd aria-hidden style={taken ? { visibility: "hidden" } : undefined}>
          {written(keys)}
        </kbd>
      )}
    </button>
  );
}
