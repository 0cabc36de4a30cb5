import { Container, Group, Menu, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, NavLink } from "react-router";
import { useMe, useSignOut } from "../accounts/SignedIn";
import "./page.css";

const PAGES = {
  admin: [
    "Batches",
    "Disputes",
    "Traces",
    "Findings",
    "Checks",
    "Runs",
    "Scans",
    "People",
    "Jobs",
    "Log",
    "Queue",
  ],
  adjudicator: ["Queue", "Disputes"],
  reviewer: ["Queue"],
};

export function TopBar({ title, children }: { title: string; children?: ReactNode }) {
  const me = useMe();
  const signOut = useSignOut();
  return (
    <header className="top-bar">
      <title>{`${title} · CORTEX Review`}</title>
      <Link to="/" className="brand">
        CORTEX Review
      </Link>
      {children ?? (
        <nav className="spacer">
          {PAGES[me.role].map((page) => (
            <NavLink key={page} to={`/${page.toLowerCase()}`}>
              {page}
            </NavLink>
          ))}
        </nav>
      )}
      <Menu position="bottom-end" transitionProps={{ duration: 0 }} returnFocus={false}>
        <Menu.Target>
          <button type="button" className="key-button">
            {me.username}
          </button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component={Link} to="/account">
            Sign-in and tokens
          </Menu.Item>
          <Menu.Item component="a" href="/api/v1/docs/">
            API reference
          </Menu.Item>
          <Menu.Item onClick={signOut}>Sign out</Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </header>
  );
}

interface Props {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Props) {
  return (
    <>
      <TopBar title={title} />
      <Container component="main" size={1200} py="xl">
        <Stack gap="lg">
          <Group justify="space-between" align="start" wrap="nowrap">
            <div style={{ overflowWrap: "anywhere" }}>
              <Title order={1} size="h2">
                {title}
              </Title>
              {about && <Text c="dimmed">{about}</Text>}
            </div>
            <Group gap="xs" wrap="nowrap" flex="none">
              {actions}
            </Group>
          </Group>
          {children}
        </Stack>
      </Container>
    </>
  );
}

export function Section({ title, actions, children }: Omit<Props, "about">) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <Group justify="space-between">
        <Title order={2} size="h4">
          {title}
        </Title>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}
