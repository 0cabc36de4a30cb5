import { Button } from "@mantine/core";
import { Link } from "react-router";
import { Page } from "../features/layout/Page";
import { Empty } from "../ui/EmptyState";

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page, or it is for admins">
        <Button component={Link} to="/">
          Go to the start
        </Button>
      </Empty>
    </Page>
  );
}
