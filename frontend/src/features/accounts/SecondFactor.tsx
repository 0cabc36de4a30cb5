import { Button, Code, CopyButton, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../../api/client";
import { type Fields, Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { CodeInput, CurrentPassword } from "./signIn";

/** From the QR code to the recovery codes. */
export function AddSecondFactor({ onDone }: { onDone(): void }) {
  const [recovery, setRecovery] = useState<string[]>();
  const offer = useQuery({
    queryKey: ["second factor secret"],
    queryFn: () => call(() => api.POST("/api/v1/account/second-factor/secret/")),
    staleTime: "static",
    gcTime: 0,
  });
  const add = async (secret: string, field: Fields): Promise<void> => {
    const body = { secret, code: field("code"), current: field("current") };
    setRecovery((await call(() => api.POST("/api/v1/account/second-factor/", { body }))).recovery_codes);
  };
  if (recovery)
    return (
      <Stack>
        <Text size="sm">
          Your second factor is on. Save these recovery codes somewhere other than your phone. If you lose the
          phone, each code lets you sign in once. They are not shown again.
        </Text>
        <Code block fz="sm" ta="center" style={{ columns: 2 }}>
          {recovery.join("\n")}
        </Code>
        <Group grow>
          {window.isSecureContext && (
            <CopyButton value={recovery.join("\n")}>
              {({ copied, copy }) => (
                <Button variant="default" onClick={copy}>
                  {copied ? "Copied" : "Copy"}
                </Button>
              )}
            </CopyButton>
          )}
          <Button onClick={onDone}>I have saved them</Button>
        </Group>
      </Stack>
    );
  return (
    <Loaded query={offer}>
      {({ secret, qr_code }) => (
        <Form action="Turn it on" onSubmit={(field) => add(secret, field)}>
          <Group wrap="nowrap" align="start">
            <img
              src={`data:image/svg+xml,${encodeURIComponent(qr_code)}`}
              alt="QR code for an authenticator app"
              width={168}
              height={168}
              style={{ background: "white", borderRadius: 8 }}
            />
            <Stack gap="xs">
              <Text size="sm">Scan this with an authenticator app, or type in the key.</Text>
              <Code>{secret.replace(/.{4}(?!$)/g, "$& ")}</Code>
            </Stack>
          </Group>
          <CodeInput description="The six digits that the app then shows" />
          <CurrentPassword label="Your password" />
        </Form>
      )}
    </Loaded>
  );
}
