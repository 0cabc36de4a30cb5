/** The pages that need no login: signing in, and setting a password from a one-time link. */

import {
  Alert,
  Anchor,
  Button,
  Center,
  Code,
  Divider,
  Group,
  Paper,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation } from "react-router";
import { ApiError, api, callOnce } from "../../api/client";
import { type Fields, Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";

export function SignInLayout({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100vh" p="md">
      <title>{`${title} · CORTEX Review`}</title>
      <Stack w={380} gap="lg">
        <Group justify="center" gap="sm">
          <img src="/static/icon.svg" alt="" width={36} height={36} />
          <Title order={1} size="h2">
            CORTEX Review
          </Title>
        </Group>
        <Paper withBorder p="lg" bg="var(--card)">
          <Stack>
            <Text fw={600}>{title}</Text>
            {children}
          </Stack>
        </Paper>
        <Text size="sm" c="dimmed" ta="center">
          For research, not for patient care.
        </Text>
      </Stack>
    </Center>
  );
}

export function SignInForm({ username, onDone }: { username?: string; onDone(): void }) {
  const [asksCode, setAsksCode] = useState(false);
  const provider = useQuery({
    queryKey: ["sign-in options"],
    queryFn: () => callOnce(() => api.GET("/api/v1/session/options/")),
    staleTime: "static",
  }).data?.provider;
  const signIn = async (field: Fields): Promise<void> => {
    // Renews the CSRF cookie, which may have expired with the login.
    await api.GET("/api/v1/session/").catch(() => {});
    const body = { username: field("username"), password: field("password"), code: field("code") };
    try {
      await callOnce(() => api.POST("/api/v1/session/", { body }));
      onDone();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "needs_code")) throw error;
      setAsksCode(true);
    }
  };
  const next = username
    ? location.pathname + location.search
    : new URLSearchParams(location.search).get("next");
  return (
    <Form action="Sign in" onSubmit={signIn}>
      {provider && (
        <>
          <Button
            component="a"
            variant="default"
            href={`/sign-on/?${new URLSearchParams({ next: next ?? "/" })}`}
          >
            Continue with {provider}
          </Button>
          <Divider label="or" />
        </>
      )}
      <TextInput
        name="username"
        label="Username"
        autoComplete="username"
        autoCapitalize="none"
        defaultValue={username}
        readOnly={!!username}
        autoFocus={!username}
        required
        withAsterisk={false}
      />
      <PasswordInput
        name="password"
        label="Password"
        autoComplete="current-password"
        data-autofocus
        required
        withAsterisk={false}
      />
      {asksCode && <CodeInput description="From your authenticator app, or a recovery code" autoFocus />}
    </Form>
  );
}

export function CodeInput(more: { description: string; autoFocus?: boolean }) {
  return (
    <TextInput
      name="code"
      label="Code"
      inputMode="numeric"
      autoComplete="one-time-code"
      required
      withAsterisk={false}
      {...more}
    />
  );
}

export function CurrentPassword({ label = "Current password" }: { label?: string }) {
  return (
    <PasswordInput
      name="current"
      label={label}
      autoComplete="current-password"
      required
      withAsterisk={false}
    />
  );
}

const REFUSALS = new Map([
  [
    "failed",
    "The identity provider did not sign you in. Try again, or use your password. The admin's log says why.",
  ],
  [
    "unknown",
    "That account does not match anyone on this site. Ask an admin, who can see the reason in the log.",
  ],
  ["second_factor", "You have a second factor here, so sign in with your password and a code."],
]);

export function SignInPage() {
  const { error } = useQuery({
    queryKey: ["session"],
    queryFn: () => callOnce(() => api.GET("/api/v1/session/")),
  });
  const refusal = REFUSALS.get(new URLSearchParams(location.search).get("refused") ?? "");
  const goOn = (): void => {
    // A link resolves any text without throwing, and has no origin if it is no address.
    const onward = document.createElement("a");
    onward.href = new URLSearchParams(location.search).get("next") || "/";
    location.assign(onward.origin === location.origin ? onward.href : "/");
  };
  return (
    <SignInLayout title="Sign in">
      {error instanceof ApiError && error.code === "needs_admin" && (
        <Alert title="There is no admin yet">
          Open the link that <Code>serve</Code> printed when it started, or run{" "}
          <Code>cortex-review add_user NAME --role admin</Code> to get a new link.
        </Alert>
      )}
      {new URLSearchParams(location.search).has("saved") && (
        <Alert color="green" title="Your new password is saved">
          Sign in with it, and then enter a code from your authenticator app.
        </Alert>
      )}
      {refusal && <Alert color="red">{refusal}</Alert>}
      <SignInForm onDone={goOn} />
      <Text size="xs" c="dimmed">
        If you have forgotten your password, an admin can send you a link to set a new one.
      </Text>
    </SignInLayout>
  );
}

export function NewPassword({ autoFocus }: { autoFocus?: boolean }) {
  const shared = { autoComplete: "new-password", required: true, withAsterisk: false };
  return (
    <>
      <PasswordInput
        name="password"
        label="New password"
        description="At least 10 characters"
        autoFocus={autoFocus}
        {...shared}
      />
      <PasswordInput name="repeated" label="Repeat it" {...shared} />
    </>
  );
}

export function newPassword(field: Fields): string {
  if (field("password") !== field("repeated")) throw new Error("The two passwords differ.");
  return field("password");
}

export function WelcomePage() {
  const secret = useLocation().hash.slice(1) || "none";
  const invitation = useQuery({
    queryKey: ["invitation", secret],
    queryFn: () => callOnce(() => api.POST("/api/v1/invitations/check/", { body: { secret } })),
    staleTime: "static",
  });
  const accept = async (field: Fields): Promise<void> => {
    const body = { secret, username: field("username"), password: newPassword(field) };
    const me = await callOnce(() => api.POST("/api/v1/invitations/accept/", { body }));
    location.replace(me.has_second_factor ? "/sign-in?saved" : "/");
  };
  const first = invitation.data?.username === null;
  return (
    <SignInLayout title={first ? "Create the admin" : "Choose your password"}>
      <Loaded query={invitation}>
        {({ username }) => (
          <Form action={first ? "Create and sign in" : "Save and sign in"} onSubmit={accept}>
            <TextInput
              name="username"
              label="Username"
              autoComplete="username"
              defaultValue={username ?? ""}
              readOnly={!first}
              autoFocus={first}
              required
              withAsterisk={false}
            />
            <NewPassword autoFocus={!first} />
          </Form>
        )}
      </Loaded>
      {invitation.error && <Anchor href="/sign-in">Sign in</Anchor>}
    </SignInLayout>
  );
}
