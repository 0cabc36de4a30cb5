import { Button, Container } from "@mantine/core";
import { Component, type ReactNode } from "react";
import { Empty } from "../ui/EmptyState";

/** Most often a part of the UI could not be fetched, after an upgrade or with the connection down. */
export class Crash extends Component<{ children: ReactNode }, { crashed: boolean }> {
  state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  render() {
    if (!this.state.crashed) return this.props.children;
    return (
      <Container py={96}>
        <Empty title="This page could not be shown" hint="Your work is kept. Reload to carry on.">
          <Button onClick={() => location.reload()}>Reload</Button>
        </Empty>
      </Container>
    );
  }
}
