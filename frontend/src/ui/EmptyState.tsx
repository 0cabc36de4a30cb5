import { Paper, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** An empty page says what to do next. */
export function EmptyState({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <Paper withBorder p={48}>
      <Stack align="center" gap="sm" ta="center">
        <Text fw={600} size="lg">
          {title}
        </Text>
        {hint && (
          <Text c="dimmed" maw={540}>
            {hint}
          </Text>
        )}
        {children}
      </Stack>
    </Paper>
  );
}
