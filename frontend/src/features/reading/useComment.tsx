import { Textarea } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { storableText } from "../../domain/storableText";
import { KeyButton } from "../../keymap/KeyButton";
import { useKeys } from "../../keymap/useKeys";

const COMMENT_LIMIT = 10_000;

/** A comment for the admin: its field, which is shown once it is wanted, and the button that opens that. */
export function useComment(comment: string, onChange: (comment: string) => void) {
  const [commenting, setCommenting] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  const start = (): void => {
    setCommenting(true);
    box.current?.focus();
  };
  useEffect(() => {
    if (commenting) box.current?.focus();
  }, [commenting]);
  useKeys({ comment: start, leave: () => document.activeElement === box.current && box.current?.blur() });
  const field = (commenting || comment) && (
    <Textarea
      ref={box}
      aria-label="Comment"
      placeholder="A comment for the admin"
      autosize
      maxRows={5}
      maxLength={COMMENT_LIMIT}
      spellCheck={false}
      value={comment}
      onChange={({ target }) => onChange(storableText(target.value))}
      // Only a key puts an empty box away: on a click, the buttons would move from under the pointer.
      onKeyDown={({ key }) => key === "Escape" && setTimeout(() => setCommenting(false))}
    />
  );
  const button = (
    <KeyButton command="comment" className="quiet" onClick={start}>
      Comment
    </KeyButton>
  );
  return { field, button };
}
