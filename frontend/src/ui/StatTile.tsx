import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** One statistic and its caption. */
export function StatTile({
  value,
  warns,
  children,
}: {
  value: string;
  warns?: boolean;
  children: ReactNode;
}) {
  return (
    <Paper withBorder p="sm" bg="var(--card)">
      <Text fz={24} fw={600} lh={1.3} c={warns ? "yellow.5" : undefined}>
        {value}
      </Text>
      <Text size="sm" c="dimmed">
        {children}
      </Text>
    </Paper>
  );
}
