import { Badge } from "@mantine/core";
import { capitalised } from "../domain/vocabulary";

const COLOURS = {
  green: ["verified", "ready", "done", "accepted", "active", "agreed", "settled"],
  red: ["rejected", "failed"],
  yellow: ["edited", "changed", "missing", "needs_metadata", "invited"],
  grape: ["disputed"],
  blue: ["running", "preparing"],
  teal: ["found"],
  cyan: ["unread"],
};

export const colourOf = (status: string): string =>
  Object.entries(COLOURS).find(([, statuses]) => statuses.includes(status))?.[0] ?? "gray";
export const nameOf = (status: string): string => capitalised(status.replaceAll("_", " "));

export function Status({ is }: { is: string }) {
  return <Badge color={colourOf(is)}>{is === "changed" ? "Changes not yet submitted" : nameOf(is)}</Badge>;
}
