import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { codesOf, SKIP_REASONS, type SkipReason } from "../../domain/vocabulary";
import { KeyButton } from "../../keymap/KeyButton";
import { CHOICE_KEYS, KEYMAP } from "../../keymap/keymap";
import { useKeys } from "../../keymap/useKeys";

const LOSSES = {
  draft: {
    title: "Discard your work on this trace?",
    text: "Skipping the trace discards the verdicts, edits and pins that you have made on it.",
    keep: "Keep my work",
    lose: "Discard it and skip",
  },
  review: {
    title: "Withdraw your review?",
    text: "You have already submitted a review of this trace. If you skip the trace, that review no longer counts.",
    keep: "Keep my review",
    lose: "Withdraw it and skip",
  },
};

interface Props {
  noun?: "trace" | "examination";
  /** What passing the trace on would take away. */
  loses: keyof typeof LOSSES | null;
  onSkip(reason: SkipReason): void;
  onClose(): void;
}

export function SkipDialog({ noun = "trace", loses, onSkip, onClose }: Props) {
  const [reason, setReason] = useState<SkipReason>();
  const [asking, setAsking] = useState(false);
  const skip = (): void => reason && onSkip(reason);
  const goOn = (): void => reason && (loses ? setAsking(true) : skip());
  const loss = asking && loses && LOSSES[loses];
  // The confirmation does not use Enter, so that it cannot be confirmed out of habit.
  useKeys(
    loss
      ? { skip }
      : {
          choose: (position) => setReason(codesOf(SKIP_REASONS)[position] ?? reason),
          confirm: goOn,
          submit: goOn,
        },
    { inDialog: true },
  );
  return (
    <Modal
      opened
      onClose={onClose}
      title={loss ? loss.title : `Why can't you judge this ${noun}?`}
      size={460}
    >
      <Stack gap={4} className="choices" tabIndex={-1} data-autofocus>
        {loss ? (
          <>
            <Text size="sm">{loss.text}</Text>
            <Group mt="sm" gap="xs" justify="end">
              <Button variant="default" onClick={onClose} rightSection={<kbd aria-hidden>Esc</kbd>}>
                {loss.keep}
              </Button>
              <Button color="red" onClick={skip} rightSection={<kbd aria-hidden>{KEYMAP.skip.keys[0]}</kbd>}>
                {loss.lose}
              </Button>
            </Group>
          </>
        ) : (
          <>
            {codesOf(SKIP_REASONS).map((code, position) => (
              <KeyButton
                key={code}
                hint={CHOICE_KEYS[position]}
                pressed={code === reason}
                onClick={() => setReason(code)}
              >
                {SKIP_REASONS[code]}
              </KeyButton>
            ))}
            <Text size="sm" c="dimmed" my="xs">
              This is not a rejection. The {noun} goes to another reader, and the admin sees your reason and
              comment.
            </Text>
            <Button disabled={!reason} onClick={goOn} rightSection={<kbd aria-hidden>↵</kbd>}>
              Skip this {noun}
            </Button>
          </>
        )}
      </Stack>
    </Modal>
  );
}
