import { Button } from "@mantine/core";
import { Link } from "react-router";
import { Page } from "../features/layout/Page";
import { EmptyState } from "../ui/EmptyState";

export function NotFound() {
  return (
    <Page title="Not found">
      <EmptyState title="This page does not exist, or only admins can open it">
        <Button component={Link} to="/">
          Go to the home page
        </Button>
      </EmptyState>
    </Page>
  );
}
