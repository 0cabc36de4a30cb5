import type { ComponentProps } from "react";
import { useSelector } from "../ui/useStore";
import { CHOICE_KEYS, type Command, KEYMAP, written } from "./keymap";
import { choosing } from "./useKeys";
import "./keys.css";

interface Props extends ComponentProps<"button"> {
  command?: Command;
  /** The key to show, when it is not a command's. False shows none. */
  hint?: string | false;
  pressed?: boolean;
}

/** A button that shows its key. A click does not move the focus, so the keys and any selection stay put. */
export function KeyButton({ command, hint, pressed, className = "", children, ...rest }: Props) {
  const keys = hint ?? (command && KEYMAP[command].keys[0]);
  const taken = useSelector(
    choosing,
    ({ now }) => now && !!command && CHOICE_KEYS.includes(KEYMAP[command].keys[0]),
  );
  return (
    <button
      type="button"
      className={`key-button ${className}`}
      aria-pressed={pressed}
      title={command && !taken ? `${KEYMAP[command].label} (${written(KEYMAP[command].keys[0])})` : undefined}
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
