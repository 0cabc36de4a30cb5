import { Anchor, Modal, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect } from "react";
import { ApiError, api, callOnce, login, type Schemas } from "../../api/client";
import { QueryStatus } from "../../ui/Loaded";
import { useStore } from "../../ui/useStore";
import { AddSecondFactor } from "./SecondFactor";
import { SignInForm, SignInLayout } from "./signIn";

const MeContext = createContext<Schemas["Me"] | null>(null);

export const useMe = (): Schemas["Me"] => use(MeContext) as Schemas["Me"];

const CHECK_MS = 30_000;

/** Tells the server that the user is active, even if only scrolling, and finds out if their login has expired. */
async function checkLogin(): Promise<void> {
  const answer = await api.GET("/api/v1/session/").catch(() => null);
  if (answer?.response.status === 401) login.set({ expired: true });
}

export function useSignOut(): () => void {
  const signOut = useMutation({
    mutationFn: () => callOnce(() => api.DELETE("/api/v1/session/")),
    onSettled: (_data, error) => {
      if (!error || ("status" in error && error.status === 401)) location.assign("/sign-in");
    },
  });
  return () => signOut.mutate();
}

/** An expired login is renewed over the page, so that nothing on it is lost. */
export function SignedIn({ children }: { children: ReactNode }) {
  const { expired } = useStore(login);
  const signOut = useSignOut();
  const query = useQuery({
    queryKey: ["me"],
    queryFn: () => callOnce(() => api.GET("/api/v1/session/")),
    staleTime: "static",
  });
  useEffect(() => {
    const timer = setInterval(checkLogin, CHECK_MS);
    return () => clearInterval(timer);
  }, []);
  const { data: me, error } = query;
  if (!me) {
    if (error instanceof ApiError && error.status === 401) location.assign("/sign-in");
    else if (query.errorUpdateCount)
      return (
        <SignInLayout title="This page cannot be opened">
          <QueryStatus query={query} />
        </SignInLayout>
      );
    return null;
  }
  if (me.owes_second_factor)
    return (
      <SignInLayout title="This site needs a second factor">
        <AddSecondFactor onDone={() => location.reload()} />
        <Anchor component="button" size="sm" onClick={signOut}>
          Sign out
        </Anchor>
      </SignInLayout>
    );
  return (
    <MeContext value={me}>
      {children}
      <Modal
        opened={expired}
        onClose={() => {}}
        withCloseButton={false}
        title="Your login has expired"
        zIndex={1000}
        overlayProps={{ style: { background: "var(--page)" } }}
      >
        <Text size="sm" c="dimmed" mb="md">
          Your work is kept. Sign in again to carry on, or{" "}
          <Anchor href="/sign-in" inherit>
            sign in as someone else
          </Anchor>
          .
        </Text>
        <SignInForm username={me.username} onDone={() => login.set({ expired: false })} />
      </Modal>
    </MeContext>
  );
}
