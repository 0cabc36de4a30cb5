import { Anchor } from "@mantine/core";
import { notifications } from "@mantine/notifications";

/** Tells someone who has left a trace that their work on it needs them. */
export function callBackTo(page: string, why: string, action: string): void {
  if (location.pathname === page) return;
  notifications.show({
    id: page,
    color: "yellow",
    autoClose: false,
    message: (
      <>
        {why}{" "}
        <Anchor href={page} inherit>
          {action}
        </Anchor>
      </>
    ),
  });
}
