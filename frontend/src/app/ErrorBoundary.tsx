import { Button, Container } from "@mantine/core";
import { Component, type ReactNode } from "react";
import { EmptyState } from "../ui/EmptyState";

/** Most often a part of the UI could not be fetched, after an upgrade or with the connection down. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { crashed: boolean }> {
  state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  render() {
    if (!this.state.crashed) return this.props.children;
    return (
      <Container py={96}>
        <EmptyState
          title="This page could not be shown"
          hint="Your work has been kept. Reload the page to continue."
        >
          <Button onClick={() => location.reload()}>Reload</Button>
        </EmptyState>
      </Container>
    );
  }
}
