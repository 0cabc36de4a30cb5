import { Button, CopyButton, Group, TextInput } from "@mantine/core";

/** A link or a token that is shown once. */
export function SecretField({ label, value }: { label: string; value: string }) {
  return (
    <Group gap="xs">
      <TextInput
        aria-label={label}
        value={value}
        readOnly
        flex={1}
        onFocus={(event) => event.target.select()}
      />
      {window.isSecureContext && (
        <CopyButton value={value}>
          {({ copied, copy }) => (
            <Button variant="light" onClick={copy}>
              {copied ? "Copied" : "Copy"}
            </Button>
          )}
        </CopyButton>
      )}
    </Group>
  );
}
