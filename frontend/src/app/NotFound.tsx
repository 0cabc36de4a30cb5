import { Button } from "@mantine/core";
import { Link } from "react-router";
import { Page } from "../features/layout/Page";
import { EmptyState } from "../ui/EmptyState";

export function NotFound() {
  return (
    <Page title="Not found">
      <EmptyState title="There is no such page, or it is for admins">
        <Button component={Link} to="/">
          Go to the start
        </Button>
      </EmptyState>
    </Page>
  );
}
