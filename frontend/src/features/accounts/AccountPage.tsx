import { Button, Code, Modal, SimpleGrid, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useReducer, useState } from "react";
import { api, byId, call } from "../../api/client";
import { when } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { type Fields, Form } from "../../ui/Form";
import { ErrorAlert } from "../../ui/Loaded";
import { SecretField } from "../../ui/SecretField";
import { Page, Section } from "../layout/Page";
import { AddSecondFactor } from "./SecondFactor";
import { useMe } from "./SignedIn";
import { CurrentPassword, NewPassword, newPassword } from "./signIn";

export function AccountPage() {
  const me = useMe();
  const [changes, changed] = useReducer((count: number) => count + 1, 0);
  const change = async (field: Fields): Promise<void> => {
    const body = { current: field("current"), password: newPassword(field) };
    await call(() => api.POST("/api/v1/account/password/", { body }));
    notifications.show({
      color: "green",
      message: "Your password is changed. Other browsers are signed out.",
    });
    changed();
  };
  return (
    <Page title={me.username} about={`Exports identify you as ${me.pseudonym}, not by your username.`}>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing={64}>
        {me.has_password && (
          <Stack gap="xl">
            <Section title="Password">
              <Form key={changes} action="Change password" onSubmit={change}>
                <CurrentPassword />
                <NewPassword />
              </Form>
            </Section>
            <SecondFactor />
          </Stack>
        )}
        <Tokens />
      </SimpleGrid>
    </Page>
  );
}

function SecondFactor() {
  const on = useMe().has_second_factor;
  const reload = (): void => location.reload();
  const remove = (field: Fields) =>
    call(() =>
      api.POST("/api/v1/account/second-factor/remove/", { body: { current: field("current") } }),
    ).then(reload);
  const [open, setOpen] = useState(false);
  return (
    <Section
      title="Second factor"
      actions={
        <Button variant="default" size="xs" onClick={() => setOpen(true)}>
          {on ? "Remove it" : "Add a second factor"}
        </Button>
      }
    >
      <Text size="sm" c="dimmed">
        {on
          ? "It is on. When you sign in, you also enter a code from your authenticator app."
          : "With a second factor, you sign in with your password and a code from an app on your phone."}
      </Text>
      <Modal
        opened={open}
        onClose={reload}
        title={on ? "Remove your second factor" : "Add a second factor"}
        closeOnClickOutside={false}
        closeOnEscape={false}
      >
        {on ? (
          <Form action="Remove" onSubmit={remove}>
            <CurrentPassword label="Your password" />
          </Form>
        ) : (
          <AddSecondFactor onDone={reload} />
        )}
      </Modal>
    </Section>
  );
}

function Tokens() {
  const { data: tokens = [], error } = useQuery({
    queryKey: ["tokens"],
    queryFn: () => call(() => api.GET("/api/v1/tokens/")),
  });
  const make = useMutation({ mutationFn: () => call(() => api.POST("/api/v1/tokens/")) });
  const revoke = useMutation({
    mutationFn: (id: number) => call(() => api.DELETE("/api/v1/tokens/{id}/", byId(id))),
    onSuccess: () => make.reset(),
  });
  return (
    <Section
      title="API tokens"
      actions={
        <Button variant="default" size="xs" onClick={() => make.mutate()}>
          Make a token
        </Button>
      }
    >
      <Text size="sm" c="dimmed">
        A script that sends <Code>Authorization: Token …</Code> acts as you. A token is shown only once. It
        keeps working after you change your password or second factor.
      </Text>
      <ErrorAlert error={error} />
      {make.data && <SecretField label="New token" value={make.data.token} />}
      {tokens.length > 0 && (
        <DataTable
          rows={tokens}
          columns={{
            Token: ({ hint }) => <Code>{hint}…</Code>,
            Made: (token) => when(token.created_at),
            _revoke: ({ id }) => (
              <Button variant="subtle" color="red" size="compact-sm" onClick={() => revoke.mutate(id)}>
                Revoke
              </Button>
            ),
          }}
        />
      )}
    </Section>
  );
}
